#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double *filled(int count) {
  static double state = 0.3;
  double *values = malloc((count + 1) * sizeof(double));
  for (int i = 0; i < count; i++)
    values[i] = state = 3.9 * state * (1 - state);
  return values;
}

/* Prints a hash of all the bits. */
static void show(const void *values, size_t bytes) {
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++)
    hash = hash * 1099511628211UL + ((const unsigned char *)values)[i];
  printf("%zu %lx\n", bytes, hash);
}
