// Thread 1 fails in the way that the argument names, while thread 0 waits for it.
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile char *volatile nowhere;

static void leave(int signal) { _exit(7); }

static int recurse(volatile char *outer) {
  volatile char frame[1 << 18];
  frame[0] = *outer;
  return recurse(frame) + frame[0];
}

int main(int count, char **words) {
  volatile char *block = malloc(100);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    if (strcmp(words[1], "killed") == 0)
      raise(SIGKILL);
    if (strcmp(words[1], "heap") == 0)
      exit(block[1 << 30]);
    if (strcmp(words[1], "stack") == 0)
      exit(recurse(block));
    if (strcmp(words[1], "handled") == 0)
      signal(SIGSEGV, leave);
    *nowhere = 1;
  }
}
