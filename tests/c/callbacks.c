// A loop in another file tests a pointer for this file's static functions.
// RUN: %verdicts %S/Inputs/tabulate.c
// RUN: %compare %S/Inputs/tabulate.c
// CHECK: tabulate.c:7: parallelized
#include "Inputs/show.h"

struct Callback {
  double (*function)(double, void *);
  void *data;
};
void tabulate(const struct Callback *callback, double *y, int n);

static double shift = 2, y[200];

static double line(double x, void *slope) { return shift + x * *(double *)slope; }
static double drift(double x, void *state) { return *(double *)state = *(double *)state / 2 + x; }

int main(void) {
  static double number = 3;
  static const struct Callback callbacks[] = {{line, &number}, {drift, &number}};
  tabulate(&callbacks[0], y, 200);
  tabulate(&callbacks[1], y, 200);
  SHOW(y);
  return 0;
}
