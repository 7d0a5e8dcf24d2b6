// Nests at the edges of C: indices that wrap, and statements that share a place.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/arrays.h"

// With j at 0, the bound of k is below the least unsigned value.
void triangle(unsigned n, double a[n][n]) {
  for (unsigned j = 0; j + 1 < n; j++)
    for (unsigned k = 0; k < j; k++)
      a[j + 1][k + 1] = (a[j][k + 1] + a[j + 1][k]) / 2;
}

void factor(unsigned n, double a[n][n]) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      for (unsigned k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j] / 64;
}

void downward(size_t n, double a[n + 1][n + 1]) {
  for (size_t j = n; j-- > 0;)
    for (size_t i = n; i-- > 0;)
      a[j][i] = (a[j + 1][i] + a[j][i + 1]) / 2;
  // CHECK: :[[@LINE+1]]: pipelined
  for (unsigned j = n; j > 0; j--)
    for (unsigned i = n; i > 0; i--)
      a[j - 1][i - 1] = (a[j][i - 1] + a[j - 1][i]) / 2;
}

void narrow(int n, double a[256][256]) {
  for (unsigned char j = 1; j < 255; j++)
    for (unsigned char i = 1; i < 255; i++)
      a[j][i] = (a[j - 1][i + 1] + a[j][i - 1]) / 2;
  for (signed char j = -127; j < 127; j++)
    for (signed char i = 126; i > -128; i--)
      a[i + 128][j + 128] = (a[i + 129][j + 128] + a[i + 128][j + 127]) / 2;
}

void emptyLoop(unsigned n, unsigned m, double *u, double *v) {
  // CHECK: :[[@LINE+1]]: chained
  for (unsigned i = 0; i < n; i++)
    v[i] = u[i] + u[i + 1];
  for (unsigned i = 0; i < m; i++)
    u[i] = v[i] / 2;
}

void underIf(int n, int flag, double *u, double *v) {
  if (flag)
    for (int i = 0; i < n; i++)
      v[i] = u[i] + u[i + 1];
  for (int i = 0; i < n; i++)
    u[i] = v[i] / 2;
  switch (flag) {
  case 0:
    for (int i = 0; i < n; i++)
      v[i] = u[i] + u[i + 1];
  case 1:
    for (int i = 0; i < n; i++)
      u[i] = v[i] / 2;
    for (int i = 0; i < n; i++)
      v[i] = u[i] / 3;
  }
}

#define SCALE(to, from)                                                                            \
  for (int i = 0; i < n; i++)                                                                      \
  to[i] = from[i + 1] / 2
#define BOTH                                                                                       \
  SCALE(u, v);                                                                                     \
  u[0] += 1

void byMacros(int n, double *u, double *v) {
  SCALE(v, u);
  BOTH;
}

static void scale(int n, double *to, double *from) { SCALE(to, from); }

void byCommas(int n, double *u, double *v) {
  for (int t = 0; t < n; t += 20, puts("step"))
    scale(n, u, v), scale(n, v, u);
  scale(n, u, v);
  scale(n, v, u), n /= 2;
  scale(n, u, v);
}

static double *current, *next;
static void relax(int n) { SCALE(next, current); }

void swapped(unsigned first, unsigned steps, int n, double *u, double *v) {
  for (unsigned t = first; t < steps; t++) {
    SCALE(v, u);
    double *other = u;
    u = v;
    v = other;
  }
  u[0] = 5;
  current = u, next = v;
  for (unsigned t = steps; t > first; t--) {
    relax(n);
    double *other = current;
    current = next;
    next = other;
  }
  current[1] = 6;
}

int main(void) {
  for (int n = 1; n < 70; n += 17) {
    double *a = filled(256 * 256), *v = a + 1000;
#define TRY(call) (call, show(a, 256 * 256 * sizeof(double)))
    TRY(triangle(n, (void *)a));
    TRY(factor(n, (void *)a));
    TRY(downward(n, (void *)a));
    TRY(narrow(n, (void *)a));
    TRY(emptyLoop(n, n % 2 * n, a, v));
    TRY(underIf(n, n % 2, a, v));
    TRY(byMacros(n, a, v));
    TRY(byCommas(n, a, v));
    for (int steps = 0; steps < 6; steps++)
      TRY(swapped(n % 2, steps, n, a, v));
  }
}
