// Time loops in lockstep, and chains that pass constants.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O3
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double elapsed;

static double relax(int n, const double *from, double *to) {
  double top = 0;
  for (int i = 1; i <= n; i++) {
    to[i] = 0.49 * (from[i - 1] + from[i + 1]);
    top = fmax(top, fabs(to[i] - from[i]));
  }
  return top;
}

static void swaps(int n, double *a, double *b) {
  // CHECK: lockstep.c:[[@LINE+2]]:
  // CHECK: in lockstep
  for (int step = 0; step < 601; step++) {
    int large = 0;
    for (int i = 1; i <= n; i++) {
      b[i] = (a[i - 1] + a[i + 1]) / 3 + i % 4;
      large += b[i] > 5;
    }
    elapsed += large;
    double *old = a;
    a = b;
    b = old;
  }
  printf("%a %a %a\n", a[n / 2], b[n], elapsed);
}

static void converges(int n, double *a, double *b, int most) {
  int step;
  // CHECK: lockstep.c:[[@LINE+2]]: sequential
  // CHECK-NEXT: in lockstep
  for (step = 0; step < most; step += 2) {
    double change = 0;
    for (int i = 1; i <= n; i++)
      b[i] = 0.49 * (a[i - 1] + a[i + 1]);
    for (int i = n; i >= 1; i--) {
      if (fabs(b[i] - a[i]) > change)
        change = fabs(b[i] - a[i]);
      a[i] = b[i];
    }
    if (change < 1e-4)
      break;
  }
  printf("%d %a %a\n", step, a[n / 2], relax(n, a, b));
}

static void constants(int n, double *a, double *b, double span) {
  // CHECK: lockstep.c:[[@LINE+1]]: chained: the statements from here to line [[@LINE+5]]
  for (int i = 0; i <= n; i++)
    b[i] = a[i + 1] - a[i];
  const double half = span / 2, third = span / 3;
  int const two = 2;
  for (int i = 1; i <= n; i++)
    a[i] += half * (b[i] - b[i - 1]) / two;
  printf("%a %a %d\n", a[n / 2], third, two);
}

int main(void) {
  const int sizes[] = {0, 1, 5, 40, 2500};
  for (int size = 0; size < 5; size++) {
    const int n = sizes[size];
    double *a = calloc(n + 2, sizeof *a), *b = calloc(n + 2, sizeof *b);
    for (int i = 0; i < n + 2; i++)
      a[i] = i % 9;
    constants(n, a, b, 0.1);
    swaps(n, a, b);
    converges(n, a, b, 7);
    converges(n, a, b, 4000);
    free(a);
    free(b);
  }
  return 0;
}
