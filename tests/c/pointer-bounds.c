// A loop over a pointer may have its bound in memory, if the loop leaves that alone.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"

double data[400];
struct Field {
  double *f;
  int n;
} s = {data, 300};

static void scale(const struct Field *field, double by) {
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (double *p = field->f; p != field->f + field->n; ++p)
    *p *= by;
}

int main(int argc, char **argv) {
  const int n = 200 + argc;
  double *p;
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (p = s.f; p < s.f + n; p++)
    *p = 3;
  printf("%td\n", p - data);
  scale(&s, 1.5);
  // CHECK-DAG: :[[@LINE+1]]: sequential
  for (p = s.f; p < s.f + s.n; p++) {
    *p += 1;
    s.n--;
  }
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (int row = 0; row < 20; row++)
    // CHECK-DAG: :[[@LINE+1]]: parallel
    for (double *q = s.f + 20 * row; q < s.f + 20 * row + 20; q++)
      *q += row;
  SHOW(data);
  return 0;
}
