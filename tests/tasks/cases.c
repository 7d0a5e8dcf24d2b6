// A switch is one macrotask.
// RUN: %verdicts
// RUN: %compare
#include <math.h>
#include <stdio.h>

static double a[200], b[200];

static void march(double *x) {
  for (int i = 1; i < 200; i++)
    x[i] = sin(x[i - 1]) + x[199 - i] / 2 + 1;
}

int main(void) {
  for (int k = 0; k < 4; k++) {
    // CHECK: :[[@LINE+1]]: scheduled
    march(a);
    switch (k) {
    case 1:
      b[0] += 1;
    case 2:
      march(b);
      break;
    default:
      b[0] = k;
    }
  }
  printf("%a %a\n", a[3], b[3]);
}
