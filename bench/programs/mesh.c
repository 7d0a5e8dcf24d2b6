/* Generates a mesh that fits a boundary, by line relaxation of the elliptic grid equations.
   Reads n, the most sweeps and a tolerance. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n, most, sweep;
  double tolerance;
  if (scanf("%d %d %lf", &n, &most, &tolerance) != 3)
    return 1;
  const size_t bytes = sizeof(double) * n * n;
  double(*x)[n] = malloc(bytes), (*y)[n] = malloc(bytes);
  double(*cx)[n] = malloc(bytes), (*cy)[n] = malloc(bytes);
  double(*off)[n] = malloc(bytes), (*diag)[n] = malloc(bytes), (*pivot)[n] = malloc(bytes);
#pragma omp parallel for
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const double s = (double)i / (n - 1), t = (double)j / (n - 1);
      x[j][i] = s + 0.2 * s * (1 - s) * t;
      y[j][i] = t * t * (1 + 0.5 * s * (1 - s)) + 0.3 * t;
    }

  for (sweep = 0; sweep < most; sweep++) {
    double bigx = 0, bigy = 0;
#pragma omp parallel for
    for (int j = 1; j < n - 1; j++)
#pragma omp simd
      for (int i = 1; i < n - 1; i++) {
        const double xi = x[j][i + 1] - x[j][i - 1], yi = y[j][i + 1] - y[j][i - 1];
        const double xj = x[j + 1][i] - x[j - 1][i], yj = y[j + 1][i] - y[j - 1][i];
        const double a = (xj * xj + yj * yj) / 4, b = (xi * xi + yi * yi) / 4;
        const double c = (xi * xj + yi * yj) / 8;
        off[j][i] = -b;
        diag[j][i] = 2 * b + a * (2 / 0.98);
        cx[j][i] = a * (x[j][i + 1] - 2 * x[j][i] + x[j][i - 1]) +
                   b * (x[j + 1][i] - 2 * x[j][i] + x[j - 1][i]) -
                   c * (x[j + 1][i + 1] - x[j - 1][i + 1] - x[j + 1][i - 1] + x[j - 1][i - 1]);
        cy[j][i] = a * (y[j][i + 1] - 2 * y[j][i] + y[j][i - 1]) +
                   b * (y[j + 1][i] - 2 * y[j][i] + y[j - 1][i]) -
                   c * (y[j + 1][i + 1] - y[j - 1][i + 1] - y[j + 1][i - 1] + y[j - 1][i - 1]);
      }
#pragma omp parallel for reduction(max : bigx, bigy)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        if (fabs(cx[j][i]) > bigx)
          bigx = fabs(cx[j][i]);
        if (fabs(cy[j][i]) > bigy)
          bigy = fabs(cy[j][i]);
      }
    if (sweep % 10 == 0)
      printf("%6d %.7e %.7e\n", sweep, bigx, bigy);

#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
      for (int i = 1; i < n - 1; i++)
        pivot[1][i] = 1 / diag[1][i];
      for (int j = 2; j < n - 1; j++)
#pragma omp for simd schedule(static) nowait
        for (int i = 1; i < n - 1; i++) {
          const double r = off[j][i] * pivot[j - 1][i];
          pivot[j][i] = 1 / (diag[j][i] - off[j - 1][i] * r);
          cx[j][i] -= cx[j - 1][i] * r;
          cy[j][i] -= cy[j - 1][i] * r;
        }
#pragma omp for schedule(static) nowait
      for (int i = 1; i < n - 1; i++) {
        cx[n - 2][i] *= pivot[n - 2][i];
        cy[n - 2][i] *= pivot[n - 2][i];
      }
      for (int j = n - 3; j >= 1; j--)
#pragma omp for simd schedule(static) nowait
        for (int i = 1; i < n - 1; i++) {
          cx[j][i] = (cx[j][i] - off[j][i] * cx[j + 1][i]) * pivot[j][i];
          cy[j][i] = (cy[j][i] - off[j][i] * cy[j + 1][i]) * pivot[j][i];
        }
    }

#pragma omp parallel for
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        x[j][i] += cx[j][i];
        y[j][i] += cy[j][i];
      }
    if (bigx < tolerance && bigy < tolerance)
      break;
  }
  printf("%6d %.7e %.7e\n", sweep, x[n / 2][n / 3], y[n / 2][n / 3]);
  free(x), free(y), free(cx), free(cy), free(off), free(diag), free(pivot);
  return 0;
}
