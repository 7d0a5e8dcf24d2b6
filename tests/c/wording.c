// `explain` uses C's words for C.
// RUN: %verdicts
#include <stdlib.h>

static void finish(void) {}

int main(int argc, char **argv) {
  int a[100];
  atexit(finish);
  // CHECK: :[[@LINE+1]]: sequential: line [[@LINE+4]] has a call of 'exit'
  for (int i = 0; i < 100; i++) {
    a[i] = i * argc;
    if (a[i] % 7 == 6)
      exit(1);
  }
  return a[argc];
}
