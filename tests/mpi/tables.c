// Subscripts from a constant table, and a lookup that only the size of its block bounds.
// RUN: %compare
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 8, N = 2000 };
static const int order[ROWS] = {7, 5, 6, 4, 0, 2, 1, 3};
static double x[ROWS][N], y[ROWS][N];

// Its own launcher also runs on the followers.
static void look_up(int n, const double *table, const double *keys, double *values) {
  for (int i = 0; i < n; i++)
    values[i] = table[(int)keys[i]];
}

int main(int count, char **words) {
  unsigned seed = 1;
  for (int j = 0; j < ROWS; j++)
    for (int i = 0; i < N; i++)
      x[j][i] = (seed = seed * 75 % 65537) % N;
  for (int j = 0; j < ROWS; j++)
    for (int i = 0; i < N; i++)
      y[j][i] = x[order[j]][i];
  for (int j = 0; j < ROWS; j++)
    for (int i = 0; i < N; i++)
      x[order[j]][i] = y[j][N - 1 - i];

  // Followers are left with other data where the table's block will start.
  double *before = malloc(sizeof(double[6 * N]));
  for (int i = 0; i < 6 * N; i++)
    before[i] = seed = seed * 75 % 65537;
  for (int j = 0; j < N; j++) {
    double sum = 0;
    for (int i = 0; i < 6 * N; i++)
      sum += before[i];
    y[j % ROWS][j] = sum;
  }
  printf("%g\n", y[7][N - 1]);
  free(before);
  void *volatile first = malloc(9000);
  double *table = malloc(sizeof(double[N]));
  for (int i = 0; i < N; i++)
    table[i] = 3 * i;
  look_up(N - count, table, x[0], y[0]);
  for (int j = 0; j < ROWS; j++)
    look_up(N - count, table, x[j], y[j]);
  for (int j = 0; j < ROWS; j++)
    printf("%g %g\n", x[j][5], y[j][N - 2]);
}
