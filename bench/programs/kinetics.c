/* Stiff reactions in each cell of a grid, by a linearly implicit step with a small dense solve. */
#include <stdio.h>
#include <stdlib.h>

enum { Species = 8, Cells = 20000 };

/* Species i and the next one react, and give the one after those. */
static void linearize(const double *y, double heat, double h, double m[Species][Species],
                      double *f) {
  for (int i = 0; i < Species; i++) {
    f[i] = 0;
    for (int j = 0; j < Species; j++)
      m[i][j] = i == j;
  }
  for (int i = 0; i < Species; i++) {
    const int j = (i + 1) % Species, k = (i + 2) % Species;
    const double rate = h * (i + 1) * heat / (1 + heat), flow = rate * y[i] * y[j];
    f[i] -= flow, f[j] -= flow, f[k] += 2 * flow;
    m[i][i] += rate * y[j], m[j][i] += rate * y[j], m[k][i] -= 2 * rate * y[j];
    m[i][j] += rate * y[i], m[j][j] += rate * y[i], m[k][j] -= 2 * rate * y[i];
  }
}

static void solve(int n, double m[][Species], double *x) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      const double factor = m[i][k] / m[k][k];
      for (int j = k + 1; j < n; j++)
        m[i][j] -= factor * m[k][j];
      x[i] -= factor * x[k];
    }
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++)
      x[i] -= m[i][j] * x[j];
    x[i] /= m[i][i];
  }
}

int main(void) {
  double (*y)[Species] = malloc(Cells * sizeof *y), *heat = malloc(Cells * sizeof *heat);
  for (int cell = 0; cell < Cells; cell++) {
    heat[cell] = 1 + cell % 13;
    for (int i = 0; i < Species; i++)
      y[cell][i] = 0.1 + 0.01 * ((cell + 3 * i) % 29);
  }
  for (int step = 0; step < 400; step++)
    for (int cell = 0; cell < Cells; cell++) {
      double m[Species][Species], change[Species];
      linearize(y[cell], heat[cell], 0.01, m, change);
      solve(Species, m, change);
      for (int i = 0; i < Species; i++) {
        y[cell][i] += change[i];
        if (y[cell][i] < 0)
          y[cell][i] = 0;
      }
    }
  printf("%.10f %.10f\n", y[7][0], y[Cells - 1][Species - 1]);
}
