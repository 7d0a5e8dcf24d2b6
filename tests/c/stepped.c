// Loops that are counted by a pointer, or by a variable that their test changes.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"

#include <stddef.h>

double a[400], b[400];

static void copy(double *d, const double *s, int n) {
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (n-- > 0)
    *d++ = *s++ + 1;
  printf("%d %td %g\n", n, d - a, *s);
}

static void scale(double *d, size_t n) {
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (n--)
    *d++ *= 1.5;
  printf("%zu %td\n", n, d - a);
}

static void add(double *d, int n) {
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (n--)
    *d++ += n;
  printf("%d %td\n", n, d - a);
}

static void backwards(double *first, double *end) {
  double *p = end;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (p > first)
    *--p += 2;
  printf("%td\n", p - a);
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (p = first; p != end; ++p)
    *p -= 1;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (p = end; p != first; p--)
    p[-1] *= 0.5;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (first != end)
    *first++ += 3;
  printf("%td %td\n", p - a, first - a);
}

static void down(unsigned n) {
  unsigned i;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (i = n; i-- > 0;)
    a[i] += i;
  printf("%u\n", i);
  int k = (int)n;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (--k >= 0)
    a[k] -= 2 * k;
  printf("%d\n", k);
  k = 0;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  do {
    a[k] += 7;
    k += 3;
  } while (k < (int)n);
  printf("%d\n", k);
  i = n + 1;
  double *p = a;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  do
    *p++ += 1;
  while (--i);
  printf("%u %td\n", i, p - a);
  p = a;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (i = -n; i != 7; i++)
    *p++ += i > 100 ? i % 13 : -1.0;
  printf("%u %td\n", i, p - a);
}

static void refused(int n) {
  double *p = a;
  int k = n;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (k-- > 0) {
    p[1] += p[0] / 2;
    p++;
  }
  k = n;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (k-- > 0)
    if (a[k] > 50)
      k--;
  printf("%d\n", k);
  k = n;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (k-- > 0) {
    if (a[k] > 300)
      break;
    a[k] += 1;
  }
  printf("%d\n", k);
  unsigned char small = 5;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (small++)
    a[small] += 1;
  k = 0;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (k++ < n)
    b[k] = n--;
  printf("%d %d\n", k, n);
}

static int left;
static void skip(void) { left -= left > 3; }

static void unrolled(double *to, int count) {
  int n = (count + 1) / 2;
  switch (count % 2) {
  case 0:
    do {
      *to++ += 1;
    case 1:
      *to++ += 2;
    } while (--n > 0);
  }
}

static void hidden(int n) {
  left = n;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (left-- > 0) {
    a[left] += 1;
    skip();
  }
  int k = n, *alias = &k;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (k-- > 0) {
    a[k] += 1;
    *alias -= k % 2;
  }
  int j = 0;
  left = n;
  // CHECK-DAG: :[[@LINE+1]]: sequential
  while (j++ < left) {
    a[j] += 1;
    skip();
  }
  double *p = a;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  while (n--) {
    if (*p++ > 20)
      continue;
    p[-1] += 4;
  }
  printf("%d %d %d %d %td\n", left, k, j, n, p - a);
  for (int row = 0; row < 10; row++)
    unrolled(b + 20 * row, 1 + row);
}

int main(void) {
  static const int sizes[] = {300, 0, 1, 77};
  for (int i = 0; i < 400; i++)
    b[i] = i % 17;
  for (int pass = 0; pass < 4; pass++) {
    const int n = sizes[pass];
    copy(a, b, n - 1);
    copy(a + 1, a, n);
    scale(a + 2, n);
    add(a, n);
    backwards(a + 5, a + 5 + n);
    down(n);
    refused(n);
    hidden(n);
    SHOW(a);
    SHOW(b);
  }
  return 0;
}
