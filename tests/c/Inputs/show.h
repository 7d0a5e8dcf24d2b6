/* SHOW(array) prints a hash of the array's bytes. */
#include <stdio.h>

#define SHOW(array) show(#array, array, sizeof(array))

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *next = data;
  unsigned long hash = 0;
  while (bytes-- > 0)
    hash = hash * 1000003 + *next++;
  printf("%s %lx\n", name, hash);
}
