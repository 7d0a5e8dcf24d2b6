// Each form of loop runs as often as in C, and leaves its index as C does.
// RUN: %verdicts
// RUN: %compare
// RUN: %compare -O0
#include "Inputs/show.h"

#define EACH(i, n) for (i = 0; i < (n); ++i)

int a[400];

__attribute__((noinline)) void forms(int n, size_t size, int step) {
  int i, j;
  unsigned u;
  size_t z;
  // CHECK: :[[@LINE+1]]: parallel
  EACH(i, n) a[i] += i;
  printf("%d\n", i);
  // CHECK: :[[@LINE+1]]: parallel
  for (i = n - 1; 0 <= i; i -= 3)
    a[i] += 2;
  printf("%d\n", i);
  // CHECK: :[[@LINE+1]]: parallel
  for (z = 0; z != size; z++)
    a[z] += 3;
  printf("%zu\n", z);
  // CHECK: :[[@LINE+1]]: parallel
  for (u = size; u > 0; u--)
    a[u] += 4;
  printf("%u\n", u);
  // CHECK: :[[@LINE+1]]: parallel
  for (i = 0, j = 1; i < n; i++, j += 2)
    a[j] += i;
  printf("%d %d\n", i, j);
  for (i = 1; i <= n; i += step)
    a[i] += 5;
  printf("%d\n", i);
  for (int k = 0, end = n / 2; k < end; k++)
    a[k] += end;
  i = 2;
  // CHECK: :[[@LINE+1]]: parallel
  while (i < n) {
    a[i] += 6;
    i++;
  }
  printf("%d\n", i);
  int *p;
  for (p = a + 1; p < a + n; p += 2)
    *p += 7;
  printf("%td\n", p - a);
  for (int *q = a; q != a + size; ++q)
    *q += 8;
  if (n > 3)
#pragma GCC unroll 2
    for (i = 0; i < n; i++)
      if (i % 2)
        a[i] += 9;
      else
        a[i] -= 1;
  else
    a[0]++;
  SHOW(a);
}

/// A start of -1 is above every unsigned bound.
__attribute__((noinline)) void wrapped(size_t size) {
  for (size_t row = 0; row < 3; row++) {
    size_t z;
    int i;
    for (size_t k = row - 1; k < size; k++)
      a[k + 1] += 1;
    for (z = row - 1; z < size; z++)
      a[z + 1] += 2;
    for (i = row - 1; i < size; i++)
      a[i + 1] += 3;
    printf("%zu %d\n", z, i);
  }
  SHOW(a);
}

__attribute__((noinline)) void changing(int n) {
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < n; i++)
    a[i] += n--;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < n; i++)
    i += a[i] & 1, a[i]++;
  for (int i = 0, kept; i < n; i++) {
    if (i % 7 == 0)
      kept = i;
    a[i] += kept;
  }
  a[50] = 100;
  for (int i = 0; i < a[50]; i++)
    a[i] = 60;
  SHOW(a);
}

int main(void) {
  forms(0, 0, -1);
  forms(1, 1, 1);
  forms(157, 157, 7);
  wrapped(100);
  changing(150);
}
