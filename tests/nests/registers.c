// Register tiles on each type and layout that C programs have.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O3 -march=native
#include "Inputs/arrays.h"

static void flat(size_t n, const double *a, const double *b, double *c) {
  // CHECK: line [[@LINE+5]] keeps 6 'j' by 3 'i' in registers along 'k'
  for (size_t i = 0; i < n; i++) {
    double *row = c + i * n;
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < n; j++)
        row[j] += a[i * n + k] * b[k * n + j];
  }
}

static void rows(int n, float **a, float **c) {
  // CHECK: line [[@LINE+4]] keeps 12 'j' by 3 'i'
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

static void paths(int n, int a[n][n], int c[3][n][n], int count) {
  // CHECK: line [[@LINE+5]] keeps
  for (int p = 0; p < count; p++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[p][i][j] = c[p][i][j] < a[i][k] + p + a[k][j] ? c[p][i][j] : a[i][k] + p + a[k][j];
}

// Each term is rounded to float on its own.
static void mixed(int n, const double *a, float *c) {
  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK-NOT: in registers
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

int main(void) {
  const int sizes[] = {0, 1, 7, 13, 49, 97, 258};
  // CHECK: :[[@LINE+1]]: sequential
  for (int size = 0; size < 7; size++) {
    const int n = sizes[size];
    double *a = filled(n * n), *b = filled(n * n), *c = filled(n * n);
    flat(n, a, b, c);
    show(c, sizeof(double) * n * n);
    // The test of overlap must send this one to the original loop.
    flat(n < 13 ? n : 13, a, b, a);
    show(a, sizeof(double) * n * n);

    float *singles = calloc(2 * n * n + 1, sizeof(float)), **table = malloc((2 * n + 1) * sizeof(float *));
    int *integers = malloc((4 * n * n + 1) * sizeof(int));
    for (int i = 0; i < 2 * n; i++)
      table[i] = singles + i * n;
    for (int i = 0; i < n * n; i++)
      singles[i] = b[i];
    for (int i = 0; i < 4 * n * n; i++)
      integers[i] = i * 37 % 1001;
    rows(n, table, table + n);
    mixed(n, b, singles);
    show(singles, sizeof(float) * 2 * n * n);
    if (n > 0)
      paths(n, (void *)integers, (void *)(integers + n * n), 1 + size % 3);
    show(integers, sizeof(int) * 4 * n * n);
  }
}
