/* Conjugate gradients on a sparse matrix. Reads the side of its grid and the number of steps. */
#include "poisson.h"
#include "timer.h"

int main(void) {
  const int n = number();
  const int steps = number();
  const int size = n * n * n;
  int *row = malloc(sizeof(int) * (size + 1));
  int *column = malloc(sizeof(int) * size * 27);
  double *value = malloc(sizeof(double) * size * 27);
  double *x = malloc(sizeof(double) * size);
  double *r = malloc(sizeof(double) * size);
  double *p = malloc(sizeof(double) * size);
  double *q = malloc(sizeof(double) * size);
  assemble(n, 0, size, row, column, value);
  double rho = 0;
  for (int i = 0; i < size; i++) {
    x[i] = 0;
    p[i] = r[i] = 1 + (i % 7);
    rho += r[i] * r[i];
  }
  double began = 0;
  for (int step = -WARM_UP; step < steps; step++) {
    if (step == 0)
      began = seconds();
    for (int i = 0; i < size; i++) {
      double sum = 0;
      for (int k = row[i]; k < row[i + 1]; k++)
        sum += value[k] * p[column[k]];
      q[i] = sum;
    }
    double curvature = 0;
    for (int i = 0; i < size; i++)
      curvature += p[i] * q[i];
    const double alpha = rho / curvature;
    double next = 0;
    for (int i = 0; i < size; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    const double beta = next / rho;
    rho = next;
    for (int i = 0; i < size; i++)
      p[i] = r[i] + (beta * p[i]);
  }
  report(rho, began);
  void *blocks[] = {row, column, value, x, r, p, q};
  for (int i = 0; i < 7; i++)
    free(blocks[i]);
}
