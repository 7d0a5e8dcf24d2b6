// Inner loops over many pointers are marked free of dependences, unless they have one.
// RUN: %compare -O3 -ffp-contract=off
// RUN: rm -rf %t.out && quern translate --localize=off -O3 %s -o %t.out
// RUN: grep -A3 '^ *#pragma GCC ivdep' %t.out/vectors.c | FileCheck %s --implicit-check-not='/ 2'
#include <stdio.h>
#include <stdlib.h>

void spread(int n, double *a, double *b, double *c, double *d, double *e) {
  for (int j = 1; j < n - 1; j++) {
    // CHECK: [(j - 1) * n + i] +
    for (int i = 1; i < n; i++) {
      a[j * n + i] = d[(j - 1) * n + i] + e[j * n + i - 1];
      b[j * n + i] = d[(j + 1) * n + i] - e[(j + 1) * n + i];
      c[j * n + i] = d[j * n + i] * e[(j - 1) * n + i];
    }
    for (int i = 1; i < n; i++) {
      a[j * n + i] += b[j * n + i - 1] / 2 + d[(j - 1) * n + i];
      b[j * n + i] += c[j * n + i - 1] / 2 + e[(j + 1) * n + i];
      c[j * n + i] += a[j * n + i - 1] / 4 + d[j * n + i];
    }
  }
}

int main(int argc, char **argv) {
  const int n = 40 + argc, cells = n * n;
  double *pool = malloc(5 * cells * sizeof(double));
  // In the second round, `e` is `a`.
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 5 * cells; i++)
      pool[i] = i % 17 / 16.0;
    spread(n, pool, pool + cells, pool + 2 * cells, pool + 3 * cells,
           round == 0 ? pool + 4 * cells : pool);
    for (int i = 0; i < 3 * cells; i += 97)
      printf("%a\n", pool[i]);
  }
  free(pool);
}
