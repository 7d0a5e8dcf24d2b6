// Loops in C that call Fortran, and loops in Fortran that call C.
// RUN: quern explain --min-work=0 %s %S/Inputs/mixed.f90 > %t.report
// RUN: FileCheck %s < %t.report
// RUN: FileCheck --check-prefix=FORTRAN %S/Inputs/mixed.f90 < %t.report
// RUN: %compare %S/Inputs/mixed.f90 -lgfortran
#include "Inputs/show.h"

extern struct {
  int rows, calls;
} grid_;
void from_fortran_(void), axpy_(int *, double *, double *), bump_(void);
double cube(double);

static double *kept;

static void scale(double *v, int n, double by) {
  for (int i = 0; i < n; i++)
    v[i] *= by;
}
void scale_column_(double *a, int *j, int *lda) { scale(a + (*j - 1) * *lda, grid_.rows, *j); }
void ramp_(double *w, int *start) {
  for (int i = 0; i < 8; i++)
    w[i] = *start + i;
}
double WeighOne(double *x, int k) { return *x / k; }
void add_previous_(double *y) { y[0] += y[-1]; }
void count_call_(void) { grid_.calls++; }
void lower_(int *k, int *from) {
  for (int i = 1; i < *from; i++)
    *k -= *k > 1;
}
void keep_(double *y) { kept = y; }
void copy_kept_(double *y, int *i) { *y += kept[*i]; }

double m[100][6], x[6] = {1, 2, 3, 4, 5, 6};

int main(void) {
  from_fortran_();
  int n = 6;
  // CHECK: mixed.c:[[@LINE+1]]: parallelized
  for (int j = 0; j < 100; j++) {
    axpy_(&n, x, m[j]);
    m[j][0] += cube(j);
  }
  // CHECK: mixed.c:[[@LINE+1]]: sequential
  for (int j = 1; j < 100; j++)
    axpy_(&n, m[j - 1], m[j]);
  // CHECK: mixed.c:[[@LINE+1]]: sequential
  for (int j = 0; j < 100; j++) {
    m[j][1] = grid_.calls;
    bump_();
  }
  double *rows[100];
  for (int j = 0; j < 100; j++)
    rows[j] = m[j];
  // CHECK: mixed.c:[[@LINE+1]]: parallelized
  for (int j = 0; j < 100; j++)
    axpy_(&n, x, rows[j]);
  SHOW(m);
  return 0;
}
