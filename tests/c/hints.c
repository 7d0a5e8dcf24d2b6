// RUN: %verdicts
// RUN: %compare
#include <stdio.h>
enum { N = 1013 };
int a[N], b[N];

int main(void) {
  // CHECK: hints.c:[[@LINE+2]]: parallelized
#pragma quern independent
  for (int i = 0; i < N; i++)
    a[i * i % N * i % N] = i;
  // CHECK: hints.c:[[@LINE+2]]: sequential: its hint says so
#pragma quern sequential
  for (int i = 0; i < N; i++)
    b[i] = a[i] + 1;
  printf("%d %d %d\n", b[1], b[8], b[N - 1]);
}
