// Structures, pointers, variable-length arrays, and work arrays that memset clears.
// RUN: %verdicts
// RUN: %compare
// RUN: %compare -O3
#include "Inputs/show.h"
#include <stdlib.h>
#include <string.h>

enum { N = 67, M = 9 };
struct point {
  char tag;
  double x[3];
  struct {
    float mass;
  } body;
};
struct grid {
  int width;
  double *cells;
};
struct point points[N], copies[N];
double table[N][M], sums[N];
static const int weights[] = {3, 1, 4, 1, 5};

static void scale(int n, int m, double a[n][m], double factor) {
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = a[i][j] * factor + weights[j % 5];
}

static void fill(struct grid *grid, int height) {
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < height; i++)
    for (int j = 0; j < grid->width; j++)
      grid->cells[i * grid->width + j] += i - j;
}

static void accumulate(double *sum, const struct point *point) { *sum += point->x[1]; }

static double last(int n) {
  double values[n];
  for (int k = 0; k < n; k++)
    values[k] = k;
  return values[n - 1];
}

static double grown(int n) {
  n += 100;
  double values[n];
  for (int k = 0; k < n; k++)
    values[k] = k;
  return values[n - 1];
}

int main(int argc, char **argv) {
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3; k++)
      points[i].x[k] = i + k;
    (points + i)->body.mass = i / 3.0;
  }
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++)
    copies[i] = points[N - 1 - i];
  SHOW(copies);

  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    struct point local = {.x = {1, i}};
    double sum = local.x[2];
    accumulate(&sum, &local);
    accumulate(&sum, &copies[i]);
    sums[i] = sum;
  }
  SHOW(sums);

  double work[M];
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    memset(work, 0, sizeof work);
    work[i % M] = i;
    memcpy(table[i], work, M * sizeof(double));
  }
  scale(N, M, table, 1.5);
  fill(&(struct grid){M, table[0]}, N);
  SHOW(table);

  int n = N;
  if (argc > 5)
    n = 3;
  double square[n][n];
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      square[i][j] = i * j;
  SHOW(square);
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    double row[n];
    for (int j = 0; j < n; j++)
      row[j] = i + j;
    table[i][0] = row[n / 2] + last(i + 1);
  }
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    table[i][1] = grown(i);
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++) {
    double row[i + 1];
    for (int j = 0; j <= i; j++)
      row[j] = j;
    sums[i] = row[i / 2] + sizeof row;
  }
  SHOW(sums);

  double **rows = malloc(N * sizeof *rows);
  for (int i = 0; i < N; i++)
    rows[i] = table[i / 2];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      rows[i][j] = rows[i][j] / 2 + i;
  SHOW(table);
}
