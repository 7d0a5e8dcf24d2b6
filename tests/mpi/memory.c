// Arrays of each kind of memory stay right through free, realloc, system calls and fork.
// RUN: %verdicts
// RUN: %compare
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 50021 };
struct state {
  int count;
  long *now, *next;
};
static long fixed[N];
static const long weights[4] = {3, 1, 4, 1};
long *global;

static void show(const long *x, int n) {
  unsigned long hash = 0;
  for (int i = 0; i < n; i++)
    hash = hash * 131 + x[i];
  printf("%lu\n", hash);
}

static void fill(long *x, int n, int key) {
  // CHECK: memory.c:[[@LINE+1]]: distributed
  for (int i = 0; i < n; i++)
    x[i] = (i * 31L + key) % 1009 * weights[i & 3];
}

static long mirrored(int i) { return global[N - 1 - i]; }

static void advance(struct state *s) {
  // CHECK: memory.c:[[@LINE+1]]: distributed
  for (int i = 1; i < s->count - 1; i++)
    s->next[i] = (s->now[i - 1] + s->now[i + 1] + mirrored(i)) % 10007;
  long *old = s->now;
  s->now = s->next;
  s->next = old;
}

static void point(long **rows, long *all) {
  // CHECK: memory.c:[[@LINE+3]]: parallelized
  // CHECK: ranks: it runs on the threads of rank 0, since it compares, converts or stores pointers
  // CHECK-NEXT: ranks: --target=dsm would run it on all ranks
  for (int i = 0; i < 100; i++)
    rows[i] = all + i * 500;
}

static void on_fault(int signal) { _exit(signal); }
static void at_exit(void) { show(fixed, N); }

int main(void) {
  long stack[N], *rows[100];
  long *mapped = mmap(0, sizeof stack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct state s = {N, malloc(sizeof stack), calloc(N, sizeof(long))};
  atexit(at_exit);
  fill(s.now, N, 1);
  long *const sources[] = {stack, fixed, mapped};
  for (int step = 0; step < 6; step++) {
    global = sources[step % 3];
    if (step < 3)
      fill(global, N, step);
    global[step * 7000] = step;
    advance(&s);
  }
  signal(SIGSEGV, on_fault);
  show(s.now, N);

  fill(s.now, N, 2);
  s.now = realloc(s.now, 40 * sizeof stack);
  show(s.now, N);
  for (int round = 0; round < 3; round++) {
    free(s.next);
    s.next = malloc(sizeof stack);
    for (int i = 0; i < N; i++)
      s.next[i] = i > 0 ? s.next[i - 1] * 3 % 101 : round + 1;
    advance(&s);
  }
  point(rows, s.now);
  show(rows[99], 500);

  FILE *file = tmpfile();
  fill(fixed, N, 3);
  printf("%zu\n", fwrite(fixed, sizeof(long), N, file));
  fflush(file);
  fill(fixed, N, 4);
  printf("%zd\n", write(fileno(file), fixed, sizeof fixed));
  fill(s.next, N, 5);
  printf("%zd\n", pread(fileno(file), s.next, sizeof fixed, sizeof fixed));
  rewind(file);
  fill(s.now, N, 6);
  printf("%zu\n", fread(s.now, sizeof(long), N, file));
  show(s.next, N);
  advance(&s);

  fflush(stdout);
  if (fork() == 0) {
    advance(&s);
    show(s.now, N);
    exit(0);
  }
  wait(NULL);
  fill(fixed, N, 7);
  return 3;
}
