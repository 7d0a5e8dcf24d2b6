// `top = top > x ? top : x` forgets all that came before a NaN, and so must the chunks.
// RUN: %verdicts
// RUN: %compare
#include <stdio.h>

static double x[1000];

static double search(void) {
  double top = -1;
  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK-NEXT: 'top' is a reduction
  for (int i = 0; i < 1000; i++)
    top = top > x[i] ? top : x[i];
  return top;
}

int main(int argc, char **argv) {
  (void)argv;
  const double zero = argc - 1;
  for (int i = 0; i < 1000; i++)
    x[i] = 2000 - i + i * 7 % 13;
  printf("%g\n", search());
  x[600] = zero / zero;
  printf("%g\n", search());
  x[999] = x[600];
  printf("%d\n", search() != search());
  return 0;
}
