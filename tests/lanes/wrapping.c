// Unsigned arithmetic wraps round in each lane as it does in each iteration.
// RUN: %compare -O3 -march=native
#include <stdio.h>

#define N 4000
double b[N];

int main(void) {
  for (long i = 0; i < N; i++) {
    unsigned long s = i * 1181783497276652981UL;
    s ^= s >> 29;
    b[i] = (double)(s >> 11);
  }
  for (int i = 0; i < 130; i++)
    printf("%a\n", b[i]);

  for (unsigned long i = 0; i < N; i++) {
    b[i] = 1;
    if (i - 3 < i)
      b[i] = 2;
  }
  printf("%g %g %g %g\n", b[0], b[2], b[3], b[4]);
}
