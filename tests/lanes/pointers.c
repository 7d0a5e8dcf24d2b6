// Pointers into private memory lead to the lane's own copy.
// RUN: %verdicts
// RUN: %compare -O3 -march=native
// RUN: %compare --target=dsm
#include "../nests/Inputs/arrays.h"

struct pair {
  double value, slope;
};

static void solve(int n, const double *a, double *x, double *work, double *norm) {
  work[0] = a[0];
  for (int i = 1; i < n; i++) {
    work[i] = a[i] / (2 + work[i - 1]);
    x[i] -= work[i] * x[i - 1];
  }
  *norm = work[n - 1];
}

static void advance(struct pair *p, double by) {
  p->value += by * p->slope;
  p->slope -= by * p->value;
}

static void lines(int n, int m) {
  double *a = filled(n * m), *x = filled(n * m), *work = filled(2 * n);

  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK-NEXT: 'j' at line [[@LINE+1]] runs in 4 lanes, through 'solve'
  for (int j = 0; j < m; j++) {
    double norm;
    solve(n, a + j * n, x + j * n, work + 1, &norm);
    x[j * n] = norm;
  }
  show(work, 2 * n * sizeof *work);

  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK-NEXT: 'j' at line [[@LINE+1]] runs in 4 lanes, through 'advance'
  for (int j = 0; j < m; j++) {
    struct pair p;
    p.value = p.slope = x[j * n];
    for (int i = j * n; i < j * n + n; i++) {
      advance(&p, a[i]);
      x[i] = p.value;
    }
  }

  // The two names are for the same memory, so a load must see the store before it.
  double *same = n > 0 ? x : a;
  for (int j = 0; j < m; j++) {
    x[j] = a[j] * 3;
    same[j] += x[j] / 2;
    x[j] *= same[j];
  }

  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK: 'j' at line [[@LINE+1]] cannot run in lanes: it has private memory that holds values of several types
  for (int j = 0; j < m; j++) {
    struct {
      int count;
      double sum;
    } tally;
    tally.count = tally.sum = 0;
    for (int i = 0; i < n; i++)
      tally.count++, tally.sum += a[j * n + i];
    x[j] += tally.sum / tally.count;
  }
  double **starts = malloc(m * sizeof *starts);
  static double table[50][4];
  for (int j = 0; j < m; j++)
    starts[j] = table[j / 2];
  printf("%d\n", starts[m / 2] == table[m / 4]);
  show(x, n * m * sizeof *x);
}

int main(void) {
  for (int m = 3; m < 50; m = 2 * m + 2)
    lines(m % 7 + 2, m);
}
