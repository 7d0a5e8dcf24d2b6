// Variables of all types that are declared inside a nest, and that strips or phases must widen.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/arrays.h"
#include <complex.h>
#include <stdbool.h>

struct pair {
  double low, high;
};

void pointers(int n, double a[n][n], double b[n][n]) {
  // CHECK: 'i' runs in strips of 8 inside 'j' at line [[@LINE+6]]
  for (int i = 0; i < n; i++) {
    double *row = a[i];
    const double *const other = b[i];
    double (*whole)[n] = &a[i];
    double last = 0;
    for (int j = 0; j < n; j++)
      row[j] = last = last / 2 + other[j] + (*whole)[j];
  }
}

void types(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    const unsigned char shift = i * 7;
    bool odd = false;
    double complex z = I;
    long double wide = 0;
    register double last = 0;
    for (int j = 0; j < n; j++) {
      odd = !odd;
      z = z / 2 + a[j][i];
      wide = wide / 3 + creal(z);
      a[j][i] = last = last / 2 + (odd ? wide : shift);
    }
  }
}

void aggregates(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    struct pair p = {0, 1};
    for (int j = 0; j < n; j++) {
      p.low = p.low / 2 + a[j][i];
      a[j][i] = p.low + p.high;
    }
  }
  for (int i = 1; i < n; i++) {
    double weights[2] = {0.5, 1.0 / i};
    for (int j = 1; j < n; j++)
      a[i][j] = weights[0] * a[i - 1][j] + weights[1] * a[i][j - 1] / 2;
  }
  for (int i = 1; i < n; i++) {
    double work[n];
    for (int j = 0; j < n; j++)
      work[j] = a[i - 1][j] / 2;
    for (int j = 1; j < n; j++)
      a[i][j] = work[j] + a[i][j - 1] / 2;
  }
}

void walking(int n, double *a, double *b, double *c) {
  for (int i = 0; i < n; i++) {
    double *p = a + i;
    for (int j = 0; j < n; j++, p += n)
      *p = *p / 2 + b[j * n + i];
  }
  for (double *row = a + n; row < a + n * n; row += n)
    for (double *p = row + 1; p < row + n; p++)
      *p = (p[-1] + p[-n]) / 2;
  for (int i = 0; i < n; i++) {
    double *target = c + i * n;
    for (int k = 0; k < n; k++) {
      const double *from = b + k * n, factor = a[i * n + k];
      for (int j = 0; j < n; j++)
        target[j] += factor * from[j];
    }
  }
}

void tables(int n, double **a, double **b, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j] / 64;
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      c[i][j] = (c[i - 1][j] + c[i][j - 1]) / 2;
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      c[i][j] += c[i - 1][j] / 4;
}

void phases(int n, double *a, double *b) {
  unsigned state = 1;
  // CHECK: :[[@LINE+1]]: split
  for (int i = 0; i < n; i++) {
    state = state * 69069 + 1;
    const double *from = b + state % n;
    const bool high = state >> 31;
    const short small = state >> 9;
    a[i] = high ? *from : small;
  }
}

int main(void) {
  for (int n = 1; n < 70; n += 17) {
    double *a = filled(3 * n * n), *b = a + n * n, *c = b + n * n, *rows[3 * n];
#define TRY(call) (call, show(a, 3 * n * n * sizeof(double)))
    TRY(pointers(n, (void *)a, (void *)b));
    TRY(types(n, (void *)a));
    TRY(aggregates(n, (void *)a));
    TRY(walking(n, a, b, c));
    for (int repeats = 1; repeats < 3; repeats++) {
      for (int i = 0; i < 3 * n; i++)
        rows[i] = a + i / repeats * n;
      TRY(tables(n, rows, rows + n, rows + 2 * n));
    }
    TRY(phases(n, a, b));
  }
}
