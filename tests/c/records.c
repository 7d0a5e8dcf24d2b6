// Sums may scatter into some members of an array of structures while the others are read.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"

enum { N = 90 };
typedef struct {
  double x[3], mass, force[3];
} Atom;
Atom atoms[N];

static void forces(Atom *a, int n) {
  // CHECK-DAG: :[[@LINE+1]]: parallelized
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      for (int c = 0; c < 3; c++) {
        const double pull = (a[i].x[c] - a[j].x[c]) * a[j].mass;
        a[i].force[c] += pull;
        a[j].force[c] -= pull;
      }
}

static void feedback(Atom *a, int n) {
  // CHECK-DAG: :[[@LINE+1]]: pipelined
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      for (int c = 0; c < 3; c++)
        a[j].force[c] += a[i].force[2] > 0;
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    atoms[i] = (Atom){{i, i % 7, -i}, 1 + i % 3, {1, 2, 3}};
  forces(atoms, N + 1 - argc);
  SHOW(atoms);
  feedback(atoms, N + 1 - argc);
  SHOW(atoms);
  return 0;
}
