// A BIND(C) variable and C's variable of that name are one.
// RUN: quern explain --min-work=0 %s %S/Inputs/bound.f90 > %t.report
// RUN: FileCheck %s < %t.report
// RUN: FileCheck --check-prefix=FORTRAN %S/Inputs/bound.f90 < %t.report
// RUN: %compare %S/Inputs/bound.f90 -lgfortran
#include "Inputs/show.h"

extern int cells, ticks;
extern double Heat[1000], work[4];
void from_fortran(void), fill_work(int);
double heat_at(int);

double warmer(int i) { return Heat[i] + 1; }
void tick(void) { ticks = (3 * ticks + 1) % 100; }

static void through_callee(double *y, int n) {
  // CHECK: bound.c:[[@LINE+1]]: parallelized
  for (int i = 0; i < n; i++)
    y[i] += warmer(i);
}

static void through_fortran(double *y, int n) {
  for (int i = 1; i < n; i++)
    y[i] = heat_at(i) / 2 + 1;
}

double y[1000];

int main(void) {
  cells = 1000;
  // CHECK: bound.c:[[@LINE+1]]: parallelized
  for (int i = 0; i < cells; i++)
    Heat[i] = i % 7;
  from_fortran();
  SHOW(work);
  // CHECK: bound.c:[[@LINE+1]]: parallelized
  for (int i = 0; i < cells; i++)
    y[i] = heat_at(i + 1) + Heat[i];
  // CHECK: bound.c:[[@LINE+1]]: sequential
  for (int i = 1; i < cells; i++)
    Heat[i] = heat_at(i) / 2 + y[i];
  for (int i = 0; i < cells; i++) {
    fill_work(i);
    y[i] += work[1];
  }
  through_callee(y, cells);
  through_callee(Heat + 1, cells - 1);
  SHOW(Heat);
  through_fortran(Heat, cells);
  SHOW(Heat);
  SHOW(y);
  return 0;
}
