/* Heat conduction with a varying conductivity, by alternating directions. Each line of the grid is
 * a tridiagonal system. */
#include <stdio.h>
#include <stdlib.h>

/* Overwrites the right-hand side `d` with the solution. */
static void solve(int n, const double *a, const double *b, const double *c, double *d,
                  double *work) {
  double pivot = b[0];
  d[0] /= pivot;
  for (int i = 1; i < n; i++) {
    work[i] = c[i - 1] / pivot;
    pivot = b[i] - a[i] * work[i];
    d[i] = (d[i] - a[i] * d[i - 1]) / pivot;
  }
  for (int i = n - 2; i >= 0; i--)
    d[i] -= work[i + 1] * d[i + 1];
}

/* Solves along the rows, and leaves the result transposed. */
static void sweep(int n, const double *k, const double *from, double *to) {
  double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), *c = malloc(n * sizeof *c);
  double *d = malloc(n * sizeof *d), *work = malloc(n * sizeof *work);
  for (int j = 1; j < n - 1; j++) {
    for (int i = 0; i < n; i++) {
      const int at = j * n + i;
      a[i] = c[i] = -k[at];
      b[i] = 1 + 2 * k[at];
      d[i] = from[at] + k[at] * (from[at - n] - 2 * from[at] + from[at + n]);
    }
    solve(n, a, b, c, d, work);
    for (int i = 0; i < n; i++)
      to[i * n + j] = d[i];
  }
  free(a), free(b), free(c), free(d), free(work);
}

int main(void) {
  const int n = 500, steps = 200;
  double *k = malloc(n * n * sizeof *k), *u = malloc(n * n * sizeof *u);
  double *half = calloc(n * n, sizeof *half);
  for (int at = 0; at < n * n; at++) {
    k[at] = 0.2 + 0.01 * (at % 17);
    u[at] = at % 101;
  }
  for (int step = 0; step < steps; step++) {
    sweep(n, k, u, half);
    sweep(n, k, half, u);
  }
  printf("%.9f\n", u[n * n / 2 + n / 2]);
}
