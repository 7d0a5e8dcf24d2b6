// What the IR cannot say exactly stays sequential, and does not hold back the loops around it.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"
#include <errno.h>
#include <math.h>
#include <setjmp.h>

enum { N = 100 };
int a[N];
double x[N];
static int total;
static jmp_buf back;

static int add(int value) { return total += value; }
static int (*operation)(int) = add;

static void nested(void) {
  void bump(void) { total++; }
  bump();
}

static void jumps(void) {
  if (setjmp(back) == 0) {
    // CHECK: :[[@LINE+1]]: sequential
    for (int i = 0; i < N; i++)
      if (a[i]++ > 50)
        longjmp(back, 1);
  }
}

int main(void) {
  volatile int seen = 0;
  long double wide = 0;
  struct {
    unsigned low : 3, high : 5;
  } bits = {0};
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    a[i] = seen++;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    x[i] = wide += 1.0L / (i + 1);
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    a[i] += bits.low++;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    a[i] += operation(i);
  total = 1;
  nested();
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++)
    a[i] += total;
  jumps();
  SHOW(a);

  errno = 0;
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++)
    x[i] = sqrt(5 - x[i]);
  printf("%d\n", errno == EDOM);
}
