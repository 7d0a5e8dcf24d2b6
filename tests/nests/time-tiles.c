// Several time steps run on one part of a grid before the next.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O3
#include "Inputs/arrays.h"

#define AT(i, j) ((i) * n + (j))

static void relax(int n, const double *from, double *to) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[AT(i, j)] = (from[AT(i - 1, j)] + from[AT(i + 1, j)] + from[AT(i, j - 1)] + from[AT(i, j + 1)]) / 4;
}

static void stencils(int n, int steps) {
  const size_t bytes = sizeof(double) * n * n;
  double *a = filled(n * n), *b = filled(n * n);

  // CHECK: :[[@LINE+3]]: pipelined
  // CHECK-NEXT: tiles of (t, 2*t + i - 1, 2*t + j - 1) at
  // CHECK-NEXT: tiles of (t, 2*t + i, 2*t + j) at
  for (int t = 0; t < steps; t++) {
    relax(n, a, b);
    relax(n, b, a);
  }
  show(a, bytes);

  // CHECK: :[[@LINE+2]]: pipelined
  // CHECK-NEXT: even and odd iterations each name their own buffers
  for (int t = 0; t < steps; t++) {
    relax(n, a, b);
    double *old = a;
    a = b;
    b = old;
  }
  show(a, bytes);
  show(b, bytes);

  // CHECK: :[[@LINE+2]]: pipelined
  // CHECK-NEXT: tiles of (t, t + i, 2*t + i + j) at
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[AT(i, j)] = (a[AT(i - 1, j + 1)] + a[AT(i, j - 1)] + a[AT(i + 1, j + 1)] + a[AT(i, j)]) / 4;
  show(a, bytes);

  // Red and black, with a boundary that has fewer loops.
  // CHECK: :[[@LINE+1]]: pipelined
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      a[AT(0, j)] = t;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + t) % 2; j < n - 1; j += 2)
        a[AT(i, j)] = (a[AT(i - 1, j)] + a[AT(i + 1, j)] + a[AT(i, j - 1)] + a[AT(i, j + 1)]) / 4;
  }
  show(a, bytes);

  double *both = filled(2 * n);
  int now = 0;
  // CHECK: :[[@LINE+1]]: pipelined
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      both[2 * i + 1 - now] = (both[2 * (i - 1) + now] + both[2 * (i + 1) + now]) / 2;
    now = 1 - now;
  }
  show(both + now, sizeof(double) * n);

  // Three buffers take three steps to come back.
  double *c = filled(n * n);
  // CHECK: :[[@LINE+1]]: sequential
  for (int t = 0; t < steps; t++) {
    relax(n, a, b);
    double *old = a;
    a = b;
    b = c;
    c = old;
  }
  show(a, bytes);

  // Every element needs what the whole of the step before gave.
  double top = 1;
  // CHECK: :[[@LINE+1]]: sequential
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      a[i] /= top;
    for (int i = 0; i < n; i++)
      top += a[i];
  }
  show(a, bytes);
}

int main(void) {
  const int sizes[] = {0, 1, 3, 4, 10, 33, 401}, steps[] = {0, 1, 2, 9, 40};
  for (int size = 0; size < 7; size++)
    for (int count = 0; count < 5; count++)
      stencils(sizes[size], steps[count]);
}
