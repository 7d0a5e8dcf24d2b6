// A callee names a shared library's variable, of which each rank has its own.
// RUN: %start && echo 'double scale = 1;' | gcc -xc -shared -fPIC - -o libscale.so
// RUN: quern --target=mpi --min-work=0 gcc -O2 -fPIC %s -L. -lscale -Wl,-rpath,%t -o program
// RUN: %ranks 2 ./program | FileCheck %s
#include <stdio.h>

extern double scale;
double y[8000];

__attribute__((noinline)) static double scaled(int i) { return scale * i; }

int main(int count, char **words) {
  scale = 2 + count;
  for (int i = 0; i < 8000; i++)
    y[i] = scaled(i);
  // CHECK: 23997
  printf("%g\n", y[7999]);
}
