// A chain runs through a convergence test where a sample of its rows rules the exit out.
// RUN: %verdicts
// RUN: %compare
// RUN: %sized -O2
// RUN: %S/../loops/Inputs/compare %t %s -ffp-contract=off
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void relax(int n, double small) {
  double(*u)[n + 2] = malloc(sizeof(double) * (n + 2) * (n + 2));
  double(*v)[n + 2] = malloc(sizeof(double) * (n + 2) * (n + 2));
  for (int j = 0; j < n + 2; j++)
    for (int i = 0; i < n + 2; i++)
      u[j][i] = (7 * i + 3 * j) % 11 / 40.0 + (i == 1 && j == 1);
  int step;
  for (step = 0; step < 30; step++) {
    // CHECK: :[[@LINE+3]]: chained
    // CHECK-DAG: 'v' is contracted
    // CHECK-DAG: a sample of its rows rules out the exit
    double change = 0;
    const int shift = 3;
    for (int j = 1; j <= n; j++)
      for (int i = 1; i <= n; i++) {
        v[j][i] = (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1] + 4 * u[j][i]) / 8;
        if (fabs(v[j][i] - u[j][i]) > change)
          change = fabs(v[j][i] - u[j][i]);
      }
    printf("%d %a\n", step, change);
    if (change / n < small && step > 1)
      break;
    for (int j = 1; j <= n; j++)
      for (int i = 1; i <= n; i++)
        u[j][i] = v[j][i];
    fprintf(stdout, "%d\n", shift);
    fflush(stdout);
  }
  printf("%d %a %a\n", step, u[1][1], u[n / 2][n]);
  free(u);
  free(v);
}

// A NaN outside the sample would end this loop.
// CHECK-NOT: a sample
static void floored(int n) {
  static double u[130][130], r[130][130];
  u[1][1] = NAN;
  int step;
  for (step = 0; step < 5; step++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) {
        r[j][i] = 1 - u[j][i];
        sum += r[j][i] * r[j][i];
      }
    if (fmax(sum, 1e-30) < 1e-3)
      break;
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        u[j][i] += r[j][i] / 2;
  }
  double zero = -0.0;
  for (int i = 0; i < n; i++)
    zero += 0 * u[n - 1][i];
  printf("%d %g\n", step, zero);
}

int main(void) {
  floored(130);
  const int sizes[] = {1, 5, 23, 130, 610};
  for (int i = 0; i < 5; i++)
    relax(sizes[i], 0.01 / sizes[i]);
}
