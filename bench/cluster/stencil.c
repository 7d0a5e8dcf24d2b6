/* Heat in a cube, by a stencil of seven points. Reads the side and the number of steps. */
#include "timer.h"

#include <stdlib.h>

static void start(int n, double u[n][n][n]) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        u[k][j][i] = (i + (3 * j) + (7 * k)) % 16;
}

static void relax(int n, double to[n][n][n], double from[n][n][n]) {
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        to[k][j][i] = (0.4 * from[k][j][i]) +
                      (0.1 * (from[k][j][i - 1] + from[k][j][i + 1] + from[k][j - 1][i] +
                              from[k][j + 1][i] + from[k - 1][j][i] + from[k + 1][j][i]));
}

static double energy(int n, double u[n][n][n]) {
  double sum = 0;
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        sum += u[k][j][i] * u[k][j][i];
  return sum;
}

int main(void) {
  const int n = number();
  const int steps = number();
  void *u = malloc(sizeof(double[n][n][n]));
  void *v = malloc(sizeof(double[n][n][n]));
  start(n, u);
  start(n, v);
  double began = 0;
  double result = 0;
  for (int step = -WARM_UP; step < steps; step += 2) {
    relax(n, v, u);
    relax(n, u, v);
    if (step + 2 == 0 || step + 2 >= steps)
      result = energy(n, u);
    if (step + 2 == 0)
      began = seconds();
  }
  report(result, began);
  free(u);
  free(v);
}
