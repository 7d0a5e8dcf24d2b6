#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int processes[64], threads = 0, distinct = 1;
#pragma omp parallel reduction(+ : threads)
  processes[omp_get_thread_num()] = getpid() * ++threads;
  for (int i = 1; i < threads; i++)
    distinct += processes[i] != processes[i - 1];
  printf("%d threads in %d processes\n", threads, distinct);
}
