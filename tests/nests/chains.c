// Chains in C, with neighbours that wrap round by their subscripts.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O3
#include "Inputs/arrays.h"

static void ring(int n, int steps) {
  double *u = filled(n), *v = filled(n);
  // CHECK: :[[@LINE+2]]: chained
  // CHECK: one seam joins the two ends
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      v[i] += (u[i == n - 1 ? 0 : i + 1] - u[i]) / 4;
    for (int i = 0; i < n; i++)
      u[i] += (v[i] - v[i == 0 ? n - 1 : i - 1]) / 4;
  }
  show(u, n * sizeof(double));

  // CHECK: :[[@LINE+1]]: chained
  for (int i = 1; i < n; i++)
    v[i] = u[i] - u[i - 1];
  for (int i = 0; i < n - 1; i++)
    u[i] += v[i + 1];
  show(u, n * sizeof(double));

  // A declaration must stay in its scope.
  // CHECK-NOT: chained
  for (int i = 0; i < n; i++)
    v[i] = u[i] / 2;
  int half;
  for (int i = 0; i < n; i++)
    u[i] += v[i];
  half = n / 2;
  show(u, half * sizeof(double));

  // Each element needs the one halfway round.
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < half; i++)
      v[i] = u[i] + u[i + half];
    for (int i = 0; i < n; i++)
      u[i] = v[i] / 2;
  }
  show(u, n * sizeof(double));
  // CHECK: loops:
}

int main(void) {
  const int sizes[] = {0, 1, 2, 9, 31, 100, 300001};
  for (int size = 0; size < 7; size++)
    for (int steps = 0; steps < 12; steps += 1 + steps)
      ring(sizes[size], steps);
}
