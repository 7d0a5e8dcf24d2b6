// Rows behind pointers are distributed if they are evenly spaced, and are right however they lie.
// RUN: %verdicts
// RUN: %compare
// RUN: cd %t && mpicc.openmpi -shared -fPIC %S/Inputs/meter.c -o meter.so
// With one block, rank 1 sends its edge in each of 200 sweeps, and not its 600 kB.
// RUN: %ranks 2 -x LD_PRELOAD=$PWD/meter.so ./parallel block && count 2 < meter
// RUN: awk '$1 < 200 * 4000 || $1 > 200 * 60000 { exit 1 }' meter
#include <stdio.h>
#include <stdlib.h>

enum { N = 301, M = 503 };
enum Layout { Block, Apart, Reversed, Ragged };

static long **make(enum Layout layout) {
  long **rows = malloc(N * sizeof *rows), *all = calloc(N + 1, M * sizeof(long));
  for (int i = 0; i < N; i++)
    rows[i] = layout == Apart      ? calloc(M, sizeof(long))
              : layout == Reversed ? all + (N - 1 - i) * M
                                   : all + i * M + (layout == Ragged && i > 200);
  return rows;
}

static void sweep(long **from, long **to, int n, int m) {
  // CHECK: rows.c:[[@LINE+2]]: distributed
  // CHECK: ranks: it stays on rank 0 unless the rows behind its pointers are evenly spaced
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      to[i][j] = (from[i - 1][j] + 2 * from[i + 1][j] + from[i][j - 1] + from[0][j] + i * j) % 1009;
}

static void product(long **a, long **b, long **c, int n) {
  // CHECK: rows.c:[[@LINE+1]]: distributed
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

static void columns(long **a, int n, int m) {
  // CHECK: rows.c:[[@LINE+1]]: distributed
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = (a[i][j] + 3 * a[i - 1][j]) % 1013;
}

static void relax(long **a, int n, int m) {
  // CHECK: rows.c:[[@LINE+1]]: distributed
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i][j] = (a[i][j] + a[i - 1][j] + 2 * a[i][j - 1]) % 997;
}

static void show(long **a) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      hash = hash * 131 + a[i][j];
  printf("%lu\n", hash);
}

int main(int count, char **words) {
  for (enum Layout layout = Block; layout <= (count > 1 ? Block : Ragged); layout++) {
    long **a = make(layout), **b = make(layout), **c = make(Block);
    for (int step = 0; step < (count > 1 ? 100 : 3); step++) {
      sweep(a, b, N, M);
      sweep(b, a, N, M);
    }
    product(a, b, c, 70);
    columns(a + 5, N - 9, M);
    relax(b, N, M - 2);
    long *const third = a[3];
    a[3] = a[250];
    a[250] = third;
    sweep(a, b, N, M);
    sweep(b, c, 3, M);
    show(a);
    show(b);
    show(c);
  }
}
