// Output comes in its original order, also to a file and before an error.
// RUN: %verdicts
// RUN: %compare
#include <stdio.h>
#include <stdlib.h>

static int traced(int k) {
  printf("[%d]", k);
  return k * k;
}

int main(void) {
  // CHECK: :[[@LINE+2]]: parallelized
  // CHECK-NEXT: its output is kept
  for (int y = 0; y < 40; y++) {
    for (int x = 0; x < y; x++)
      putchar('a' + (x * y) % 26);
    printf(" %ld %g %s %d\n", 7L * y, y / 3.f, "end", traced(y));
  }
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < 40; i++)
    printf("%d %d\n", traced(i), traced(-i));

  // More than a chunk may keep.
  FILE *file = tmpfile();
  // CHECK: :[[@LINE+1]]: parallelized
  for (int i = 0; i < 4; i++)
    for (int k = 0; k < 500000; k++)
      fputc(i + k, file);
  rewind(file);
  unsigned long hash = 0;
  for (int c; (c = fgetc(file)) != EOF;)
    hash = hash * 31 + c;
  printf("%lx\n", hash);

  // CHECK: :[[@LINE+1]]: parallelized
  for (int i = 0; i < 1000; i++) {
    printf("%d\n", i);
    if (i * 7 % 1000 == 900) {
      puts("stop");
      exit(2);
    }
  }
  return 0;
}
