// Each rank gets its own rows of a matrix, and the part of the vector that they name. The matrix
// changes its pattern now and then, in sequential code and on the ranks.
// RUN: %verdicts
// RUN: %compare
// RUN: %compare --min-work=50
#include <stdio.h>
#include <stdlib.h>

enum { N = 30000, MOST = 7 };
static long near[N][3];
static unsigned long place[N][2];

static void assemble(int reach, int *row, int *column, unsigned long *value) {
  row[0] = 0;
  for (int i = 0; i < N; i++) {
    row[i + 1] = row[i] + (i + reach) % MOST;
#pragma quern sequential
    for (int k = row[i]; k < row[i + 1]; k++) {
      column[k] = (N + i + (k % 5 - 2) * reach) % N;
      value[k] = k % 11;
    }
  }
}

static void multiply(const int *row, const int *column, const unsigned long *value,
                     const unsigned long *x, unsigned long *y) {
  // CHECK: sparse.c:[[@LINE+3]]: distributed
  // CHECK-DAG: ranks: 'value': {{.*}} that its own subscripts lead to
  // CHECK-DAG: ranks: 'x': {{.*}} that its own subscripts lead to
  for (int i = 0; i < N; i++) {
    unsigned long sum = i;
    for (int k = row[i]; k < row[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

int main(void) {
  int *row = malloc(sizeof(int[N + 1])), *column = malloc(sizeof(int[N * MOST]));
  unsigned long *value = malloc(sizeof(long[N * MOST]));
  unsigned long *x = calloc(N, sizeof(long)), *y = calloc(N, sizeof(long));
  for (int step = 0; step < 40; step++) {
    if (step % 10 == 0) {
      assemble(1 + step * step, row, column, value);
      for (int i = 0; i < N; i++)
        for (int k = 0; k < 3; k++)
          near[i][k] = (i + k * (step + 1) * 50) % N;
    }
    // The first is outside the pages that can stay on other ranks.
    if (step % 10 == 4)
      column[0] = N / 2 + step;
    if (step % 10 == 7)
      column[row[N / 3]] = N - step;
    multiply(row, column, value, x, y);
    for (int i = 0; i < N; i++)
      place[i][i % 2] = y[i] >> 3;
    // CHECK: sparse.c:[[@LINE+2]]: distributed
    // CHECK: ranks: 'place': {{.*}} that its own subscripts lead to
    for (int i = 0; i < N; i++) {
      x[i] = y[i];
      for (int k = 0; k < 3; k++)
        x[i] += place[near[i][k]][0] * 3 - place[N - 1 - near[i][k]][1];
    }
    unsigned long digest = 0;
    for (int i = 0; i < N; i++)
      digest += x[i] * (i + 1);
    printf("%lu\n", digest);
  }
}
