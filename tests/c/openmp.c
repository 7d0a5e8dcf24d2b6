// The user's own constructs stay as they are, and the loops between them run in parallel.
// RUN: %verdicts -fopenmp
// RUN: %compare -fopenmp
// RUN: %compare
#include "Inputs/show.h"

enum { N = 500 };
int a[N], own = 3;
#pragma omp threadprivate(own)

static void orphan(int i) {
#pragma omp critical
  a[0] += i;
}

int main(void) {
  int sum = 0, shift = 1;
#pragma omp parallel for reduction(+ : sum) lastprivate(shift)
  for (int i = 0; i < N; i++)
    sum += a[i] = shift = i % 7;
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++)
    a[i] += sum + shift;
  own = 5;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    a[i] += own;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    orphan(i);
  SHOW(a);
}
