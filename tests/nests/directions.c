// Sweeps whose direction is known only at run time.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/arrays.h"

static void sweep(int n, double a[n + 2][n + 2], int way) {
  const int first = way > 0 ? 1 : n, past = way > 0 ? n + 1 : 0;
  // CHECK: :[[@LINE+1]]: pipelined
  for (int i = first; i != past; i += way)
    for (int j = first; j != past; j += way)
      a[i][j] = (a[i - way][j] + a[i][j - way]) / 2 + a[i][j] / 8;
}

static int stride(double *a, int from, int to, int step) {
  int i;
  // CHECK: :[[@LINE+1]]: parallelized
  for (i = from; i != to; i -= step)
    a[i] += i;
  return i;
}

// It may leave before it misses its bound.
static int search(const double *a, int to, int step) {
  int i;
  // CHECK: :[[@LINE+1]]: sequential
  for (i = 0; i != to; i += step)
    if (i > 40 || a[i] > 1e9)
      break;
  return i;
}

int main(void) {
  const int sizes[] = {0, 1, 2, 9, 65};
  for (int size = 0; size < 5; size++) {
    const int n = sizes[size];
    double *a = filled((n + 2) * (n + 2));
    for (int way = -1; way <= 1; way += 2)
      sweep(n, (void *)a, way);
    printf("%d ", stride(a, 3 * n, 0, 3));
    printf("%d ", stride(a, 1, 1 + 2 * n, -2));
    printf("%d\n", stride(a, n, n, 0));
    if (n == 65)
      printf("%d\n", search(a, 10, 3));
    show(a, sizeof(double) * (n + 2) * (n + 2));
  }
}
