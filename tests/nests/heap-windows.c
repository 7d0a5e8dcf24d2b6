// Temporaries on the heap, and chains that run across the lines of their arrays.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O3
#include "Inputs/arrays.h"

#include <math.h>
#include <time.h>

static double *pivot, *change;

// The recurrences run along j in both directions, so the chain follows i.
static void relax(int n, int m, double *u) {
  double spent = 0;
  char line[40];
  pivot = malloc(sizeof(double) * n * m);
  change = malloc(sizeof(double) * n * m);
  for (int t = 0; t < 4; t++) {
    double top = 0;
    // CHECK: :[[@LINE+4]]: chained
    // CHECK-DAG: 'pivot' is contracted to the few elements of each line
    // CHECK-DAG: 'change' is contracted to the few elements of each line
    // CHECK-DAG: each tile folds its own terms of 'top'
    for (int j = 0; j < m; j++)
      for (int i = 1; i < n - 1; i++) {
        change[j * n + i] = u[j * n + i - 1] - u[j * n + i + 1];
        pivot[j * n + i] = 2 + u[j * n + i];
        if (fabs(change[j * n + i]) > top)
          top = fabs(change[j * n + i]);
      }
    clock_t start = clock();
    printf("%a\n", top);
    for (int j = 1; j < m; j++)
      for (int i = 1; i < n - 1; i++)
        change[j * n + i] -= change[(j - 1) * n + i] / pivot[j * n + i];
    for (int j = m - 2; j >= 0; j--)
      for (int i = 1; i < n - 1; i++)
        change[j * n + i] += change[(j + 1) * n + i] / pivot[j * n + i];
    spent += clock() - start;
    for (int j = 0; j < m; j++)
      for (int i = 2; i < n - 1; i++)
        u[j * n + i] += (change[j * n + i] + change[j * n + i - 1]) / 16;
  }
  snprintf(line, sizeof line, "%g", spent);
  free(pivot);
  free(change);
}

static void rows(int n, int m, double *u) {
  double *f = malloc(sizeof(double) * n * m);
  for (int t = 0; t < 3; t++) {
    // CHECK: :[[@LINE+2]]: chained
    // CHECK: 'f' is contracted to the few rows
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        f[j * n + i] = u[j * n + i] / 2;
    for (int j = 1; j < m; j++)
      for (int i = 0; i < n; i++)
        u[j * n + i] = f[j * n + i] + f[(j - 1) * n + i] / 2;
    printf("%a\n", u[0]);
  }
  free(f);
}

// The values in f are read afterwards: by another name, by the library, and after a swap.
static void kept(int n, double *u) {
  double *f = calloc(n, sizeof(double)), *alias = f;
  // CHECK: :[[@LINE+2]]: chained
  // CHECK-NOT: contracted
  for (int i = 0; i < n; i++)
    f[i] = u[i] / 2;
  for (int i = 1; i < n; i++)
    u[i] = f[i] + f[i - 1] / 2;
  printf("%a\n", alias[n / 3]);
}

static void lent(int n, double *u) {
  double *f = calloc(n, sizeof(double));
  // CHECK: :[[@LINE+2]]: chained
  // CHECK-NOT: contracted
  for (int i = 0; i < n; i++)
    f[i] = u[i] / 2;
  for (int i = 1; i < n; i++)
    u[i] = f[i] + f[i - 1] / 2;
  printf("%d\n", memcmp(u + n / 2, f + n / 2, n / 2 * sizeof(double)) > 0);
}

static void swapped(int n, double *u) {
  double *f = calloc(n, sizeof(double)), *old = calloc(n, sizeof(double));
  for (int t = 0; t < 3 || u[0] > 9; t++) {
    // CHECK: :[[@LINE+2]]: chained
    // CHECK-NOT: contracted
    for (int i = 0; i < n; i++)
      f[i] = u[i] / 2 + old[i] / 4;
    for (int i = 1; i < n; i++)
      u[i] = f[i] + f[i - 1] / 2;
    double *other = f;
    f = old;
    old = other;
  }
}

// A later step reads what only an earlier one has written.
static void shrinking(int n, double *u) {
  double *f = calloc(n, sizeof(double));
  for (int filled = n; filled > n / 4; filled /= 2) {
    // CHECK: :[[@LINE+2]]: chained
    // CHECK-NOT: contracted
    for (int i = 0; i < filled; i++)
      f[i] = u[i] / 2;
    for (int i = 0; i < n; i++)
      u[i] = f[i] + 0.1;
  }
  // CHECK: loops:
}

int main(void) {
  const int sizes[][2] = {{1, 1}, {3, 2}, {9, 5}, {40, 3}, {101, 30}, {900, 500}};
  for (int size = 0; size < 6; size++) {
    const int n = sizes[size][0], m = sizes[size][1];
    double *u = filled(n * m);
    relax(n, m, u);
    show(u, sizeof(double) * n * m);
    rows(m, n, u);
    show(u, sizeof(double) * n * m);
    kept(n * m, u);
    lent(n * m, u);
    swapped(n * m, u);
    show(u, sizeof(double) * n * m);
    shrinking(n * m, u);
    show(u, sizeof(double) * n * m);
  }
}
