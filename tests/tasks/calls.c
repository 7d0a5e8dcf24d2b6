// Macrotasks in C: declarations, heap arrays, recursion, and pointers that must keep their order.
// RUN: %verdicts
// RUN: %compare
// RUN: %compare -O0 -std=c99
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double march(int n, double *x) {
  for (int i = 1; i < n; i++)
    x[i] = x[i] / 2 + sqrt(fabs(x[i - 1]));
  return n > 0 ? x[n - 1] : 0;
}

static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static long collatz(long n) {
  long steps = 0;
  while (n > 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    steps++;
  }
  return steps;
}

double declarations(int n, double *a, double *b) {
  // CHECK: :[[@LINE+5]]: scheduled
  // CHECK-NEXT: 1. call of 'march' {{.*}} starts at once
  // CHECK-NEXT: 2. block {{.*}} starts after 1 ('first')
  // CHECK-NEXT: 3. call of 'march' {{.*}} starts at once
  // CHECK: test: 'a' and 'b' do not overlap
  double first = march(n, a);
  int sign = first > 2, twice = 2 * sign;
  double second = march(n, b);
  return first * twice + second + sizeof sign;
}

long unknown_costs(int n) {
  long steps, value;
  // CHECK: :[[@LINE+4]]: scheduled
  // CHECK-NEXT: 1. call of 'fib' {{.*}} starts at once
  // CHECK-NEXT: 2. call of 'collatz' {{.*}} starts at once
  // CHECK-NEXT: dynamic schedule, distributed
  value = fib(n % 20);
  steps = collatz(n);
  return value - steps;
}

double through_pointer(int n, double *a) {
  double total = 0, *where;
  // CHECK-NOT: scheduled
  march(n, a);
  where = &total;
  for (int i = 0; i < n; i++)
    *where = *where / 2 + a[i];
  for (int i = 0; i < n; i++)
    total = total / 3 + i;
  return total;
}

void with_parallel_loop(int n, double *a, double *b, double *c) {
  // CHECK: :[[@LINE+5]]: scheduled
  // CHECK-NEXT: 1. call of 'march' {{.*}} starts at once
  // CHECK-NEXT: 2. branch {{.*}} starts at once
  // CHECK-NEXT: 3. loop {{.*}} starts if 2 holds
  // CHECK-NEXT: 4. loop {{.*}} starts if 2 holds, and after 3
  march(n, a);
  if (n > 2) {
    for (int i = 0; i < n; i++)
      b[i] = sqrt(c[i] + i);
    for (int i = 0; i < n; i++) {
      if (b[i] > 30)
        break;
      printf("%d", (int)b[i] % 10);
    }
  }
}

int main(void) {
  const int sizes[] = {0, 1, 3, 2000};
  double *a = calloc(2000, sizeof *a), *b = calloc(2000, sizeof *b), *c = calloc(2000, sizeof *c);
  for (int k = 0; k < 8; k++) {
    const int n = sizes[k % 4];
    a[0] = k;
    printf("%a\n", declarations(n, a, k < 4 ? b : a));
    printf("%ld\n", unknown_costs(n + 17));
    printf("%a\n", through_pointer(n, a));
    with_parallel_loop(n, a, b, c);
    printf(" %a %a\n", a[n / 2], b[n / 2]);
  }
}
