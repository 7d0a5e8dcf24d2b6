// More pages in alternate states than Linux gives a process mappings.
// RUN: env WAYS=2x1:pages %compare -fopenmp
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Pages = 72000, Longs = 512 };

int main(void) {
  long (*pages)[Longs] = aligned_alloc(4096, Pages * sizeof *pages), sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  {
#pragma omp for schedule(static, 1)
    for (int i = 0; i < Pages; i++)
      pages[i][7] = i + 1;
#pragma omp for schedule(static, 1)
    for (int i = 0; i < Pages; i++)
      if (i % 16 < 2)
        sum += pages[i][7] * 3 + pages[Pages - 1 - i][7];
  }
  printf("%ld\n", sum);
}
