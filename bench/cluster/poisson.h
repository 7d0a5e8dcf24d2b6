/* Rows `first` to before `end` of the matrix of Poisson's equation on an n x n x n grid, with 27
 * points, as compressed rows. */
#pragma once

static void assemble(int n, int first, int end, int *row, int *column, double *value) {
  int count = 0;
  for (int point = first; point < end; point++) {
    row[point - first] = count;
    for (int near = 0; near < 27; near++) {
      const int i = (point % n) + (near % 3) - 1;
      const int j = (point / n % n) + (near / 3 % 3) - 1;
      const int k = (point / n / n) + (near / 9) - 1;
      if (i < 0 || i >= n || j < 0 || j >= n || k < 0 || k >= n)
        continue;
      column[count] = (((k * n) + j) * n) + i;
      value[count++] = near == 13 ? 26 : -1;
    }
  }
  row[end - first] = count;
}
