// Random numbers are drawn in their order, and what is done with them runs in parallel.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/arrays.h"

static double uniform(void) { return rand() / (RAND_MAX + 1.0); }

static double mixed(double x, double y) {
  for (int k = 0; k < 40; k++)
    x = y + x * (1 - x);
  return x;
}

int main(void) {
  double *a = filled(100);
  // CHECK: :[[@LINE+1]]: split
  for (int i = 0; i < 100; i++) {
    const double x = uniform(), y = drand48();
    a[i] = mixed(x, y / 4);
  }
  show(a, 800);

  // The compiler may make either call first.
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < 100; i++) {
    const double x = (rand() % 9 - rand() % 7) / 16.0;
    a[i] = mixed(x * x, 0.1);
  }
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < 100; i++) {
    const double x = uniform() / (2 + uniform());
    a[i] += mixed(x, 0.1);
  }
  show(a, 800);
}
