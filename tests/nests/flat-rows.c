// An array that is indexed by hand, with rows of a constant length, is contracted like any other.
// RUN: %verdicts
// RUN: %compare -O2
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 33

void step(int m, double *u, double *flux) {
  // CHECK: :[[@LINE+2]]: chained
  // CHECK: 'flux' is contracted
  for (int j = 0; j <= m; j++)
    for (int i = 0; i < LENGTH; i++)
      flux[j * LENGTH + i] = u[j * LENGTH + i] * u[j * LENGTH + i] / 8;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < LENGTH; i++)
      u[j * LENGTH + i] += flux[(j + 1) * LENGTH + i] - flux[j * LENGTH + i];
}

// Each row runs into the next.
void overrun(int m, double *u, double *flux) {
  for (int j = 0; j <= m; j++)
    for (int i = 0; i <= LENGTH; i++)
      flux[j * LENGTH + i] = u[j * LENGTH + i] / (j + 2);
  for (int j = 0; j < m; j++)
    for (int i = 0; i < LENGTH; i++)
      u[j * LENGTH + i] += flux[j * LENGTH + i + 1];
}

int main(int argc, char **argv) {
  double *u = malloc(100 * LENGTH * sizeof(double)), *flux = malloc(100 * LENGTH * sizeof(double));
  double *spare = malloc(100 * LENGTH * sizeof(double));
  for (int k = 0; k < 100 * LENGTH; k++)
    u[k] = k % 13 / 13.0;
  for (int m = argc; m < 98; m += 24) {
    step(m, u, flux);
    overrun(m, u, spare);
    for (int k = 0; k < 100 * LENGTH; k += 41)
      printf("%a\n", u[k]);
  }
  free(u);
  free(flux);
  free(spare);
}
