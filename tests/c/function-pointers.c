// A call through a pointer is a call of one of the functions that the pointer may hold.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"
#include <math.h>

enum { N = 300 };
typedef double (*Function)(double);
typedef struct {
  void (*step)(double *, int);
  int times;
} Method;

double y[N], scale = 3, work[4], last;
long seen[N];

static double square(double x) { return scale * x * x; }
static double smooth(double x) {
  for (int k = 0; k < 4; k++)
    work[k] = x + k;
  return work[0] * work[3];
}
static double remember(double x) { return last = last / 2 + x; }
static void twice(double *v, int i) { v[i] *= 2; }
static void chain(double *v, int i) { v[i] += v[i - 1]; }
static long next(long *seed) { return *seed = *seed * 5 % 1009; }

static void certain(Function f) {
  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK: 'work' is private
  for (int i = 0; i < N; i++)
    y[i] += (*f)(i) + 1;
}

static void recurrence(Function f) {
  // CHECK: :[[@LINE+1]]: sequential: 'last'
  for (int i = 0; i < N; i++)
    y[i] += f(i);
}

static void from_memory(const Method *method) {
  // CHECK: :[[@LINE+1]]: parallelized: its iterations are independent if the run-time tests pass
  for (int i = 1; i < N; i++)
    method->step(y, i);
}

static void unordered(long (*draw)(long *)) {
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++) {
    long seed = i + 1;
    seen[i] = draw(&seed) - draw(&seed);
  }
}

static double total(Function f, int n) {
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += f(k);
  return sum;
}

int main(int argc, char **argv) {
  certain(square);
  certain(smooth);
  certain(sqrt);
  SHOW(y);
  recurrence(remember);
  SHOW(y);
  static const Method methods[] = {{twice, 1}, {chain, 1}};
  from_memory(&methods[argc - 1]);
  from_memory(&methods[argc]);
  SHOW(y);
  unordered(next);
  SHOW(seen);
  for (int i = 0; i < N; i++)
    y[i] = total(square, i) - total(fabs, i % 7);
  SHOW(y);
  return 0;
}
