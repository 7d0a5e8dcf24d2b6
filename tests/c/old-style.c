/* Implicit int, implicit declarations and K&R definitions.
   RUN: %verdicts -std=gnu89
   RUN: %compare -std=gnu89
*/
#include "Inputs/show.h"

double x[100];
static count = 100;

double half(v)
double v;
{ return v / 2; }

narrow(c) char c; { return c; }

main() {
  register i;
  // CHECK: :[[@LINE+1]]: parallel
  for (i = 0; i < count; i++)
    x[i] = half((double)i) + later(i) + abs(i - 50);
  for (i = 0; i < count; i++)
    x[i] += narrow(i * 9);
  SHOW(x);
  return 0;
}

later(n) { return n * 3; }
