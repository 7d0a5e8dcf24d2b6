// An inner loop that writes a member of a named structure changes what later tests of it see.
// RUN: %verdicts
// RUN: %compare
#include <stdio.h>

int out[50], n[50] = {1, 2, 3, 4};

int main(void) {
  // CHECK: :[[@LINE+1]]: parallelized
  for (int i = 0; i < 50; i++) {
    struct {
      long x;
      long y;
    } s = {i, i};
    for (int j = 0; j < n[i]; j++)
      s.x++;
    if (s.x != s.y)
      out[i] = 1;
  }
  printf("%d %d\n", out[2], out[7]);
  return 0;
}
