// A parallel loop stores nothing in a scalar that it does not assign: another task may be doing so.
// RUN: quern explain --min-work=20000 %s | FileCheck %s
// RUN: %S/../loops/Inputs/compare %t %s --min-work=20000
// RUN: %S/../loops/Inputs/compare %t %s --min-work=20000 --lockstep=off
#include <stdio.h>

#define N 12000
static double A[N], B[N], C[N], D[N];
static long hits, steps;
static double last;

static void march(double *a, double *b, int counts) {
  for (int t = 0; t < 3000; t++) {
    for (int i = 0; i < N; i++) {
      b[i] = a[i] / 2 + 1;
      if (counts)
        hits++;
    }
    for (int i = 0; i < N; i++) {
      a[i] = b[N - 1 - i] / 2 + a[i] / 4;
      if (counts)
        last = t;
    }
  }
}

static void count(double *a, double *b, int counts) {
  for (int t = 0; t < 3000; t++) {
    for (int i = 0; i < N / 2; i++)
      b[i] = a[i] / 2 + 1;
    for (int i = 0; i < N / 2; i++)
      a[i] = b[N / 2 - 1 - i] / 2 + a[i] / 4;
    if (counts)
      steps++;
  }
}

int main(void) {
  // CHECK: :[[@LINE+1]]: scheduled
  march(A, B, 1);
  march(C, D, 0);
  count(A, B, 1);
  count(C, D, 0);
  printf("%ld %ld %g %g %g\n", hits, steps, last, A[1], C[1]);
}
