// A block that one iteration allocates and frees is its own.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"
#include <stdlib.h>

enum { N = 60 };
long out[N], *rows[N];

static long *grab(int count) {
  long *block = calloc(count, sizeof *block);
  if (!block) {
    fprintf(stderr, "no memory\n");
    exit(1);
  }
  return block;
}

int main(void) {
  // CHECK: :[[@LINE+1]]: parallelized
  for (int i = 0; i < N; i++) {
    long *work = grab(i + 2), *copy = malloc(sizeof *copy);
    for (int k = 1; k <= i; k++)
      work[k] = work[k - 1] + k;
    *copy = work[i];
    out[i] = *copy;
    free(work);
    free(copy);
  }
  // CHECK: :[[@LINE+1]]: sequential: {{.*}} an allocation that the iteration does not free
  for (int i = 0; i < N; i++)
    rows[i] = grab(2);
  long *previous = grab(1);
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++) {
    long *next = grab(1);
    *next = *previous + i;
    free(previous);
    previous = next;
  }
  // A pointer that is kept in such a block still leads to shared memory.
  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 1; i < N; i++) {
    long **handle = malloc(sizeof *handle);
    *handle = &out[i];
    **handle += (*handle)[-1];
    free(handle);
  }
  // CHECK: :[[@LINE+1]]: sequential: {{.*}} 'free'
  for (int i = 0; i < N; i++)
    free(rows[i]);
  printf("%ld\n", *previous);
  SHOW(out);
  return 0;
}
