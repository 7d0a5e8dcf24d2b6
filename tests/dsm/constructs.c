// The host constructs of OpenMP 4.5 but tasks.
// RUN: env OMP_CANCELLATION=true OMP_SCHEDULE=guided,3 %compare -fopenmp
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define N 1009
#define PRAGMA(text) _Pragma(#text)

static int hits[N], grid[40][30];
static long own = 5;
#pragma omp threadprivate(own)

static void show(const char *name) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + hits[i];
  printf("%s %lu\n", name, sum);
  memset(hits, 0, sizeof hits);
}

#define SCHEDULE(...)                                                                              \
  {                                                                                                \
    unsigned long chain = 1;                                                                       \
    int last = 0;                                                                                  \
    PRAGMA(omp parallel for schedule(__VA_ARGS__))                                                 \
    for (int i = 0; i < N; i++)                                                                    \
      hits[i] += i;                                                                                \
    PRAGMA(omp parallel) {                                                                         \
      PRAGMA(omp for schedule(__VA_ARGS__) lastprivate(last))                                      \
      for (int i = n - 1; i > 3; i -= 3)                                                           \
        hits[last = i]++;                                                                          \
      PRAGMA(omp for schedule(__VA_ARGS__) nowait)                                                 \
      for (unsigned long long i = big + n; i > big + 9; i -= 7)                                    \
        hits[i - big - 1] += 2;                                                                    \
      PRAGMA(omp for schedule(__VA_ARGS__) nowait)                                                 \
      for (int i = n; i < n; i++)                                                                  \
        hits[0] = -1;                                                                              \
      PRAGMA(omp for schedule(__VA_ARGS__) ordered)                                                \
      for (int i = 0; i < 40; i++)                                                                 \
        if (i % 5 != 2) {                                                                          \
          PRAGMA(omp ordered)                                                                      \
          chain = chain * 7 + i;                                                                   \
        }                                                                                          \
      PRAGMA(omp for schedule(__VA_ARGS__) ordered(2))                                             \
      for (int i = 1; i < 12; i++)                                                                 \
        for (int j = 1; j < 6; j++) {                                                              \
          PRAGMA(omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1))                      \
          grid[i][j] = (grid[i - 1][j] * 3 + grid[i][j - 1] + i) % 10007;                          \
          PRAGMA(omp ordered depend(source))                                                       \
        }                                                                                          \
    }                                                                                              \
    printf("%d %lu %d ", last, chain, grid[11][5]);                                                \
    memset(grid, 0, sizeof grid);                                                                  \
    show(#__VA_ARGS__);                                                                            \
  }

static void schedules(int n, unsigned long long big) {
  SCHEDULE(static)
  SCHEDULE(static, 1)
  SCHEDULE(dynamic, 5)
  SCHEDULE(monotonic : dynamic, 17)
  SCHEDULE(guided)
  SCHEDULE(auto)
  SCHEDULE(runtime)
  omp_set_schedule(omp_sched_static, 4);
  SCHEDULE(runtime)
}

static void blocks(void) {
  int singles = 0, copies = 0, team = 0;
#pragma omp parallel sections
  {
    hits[1] = 1;
#pragma omp section
    hits[2] = 2;
  }
  own = 11;
#pragma omp parallel num_threads(5) copyin(own) reduction(+ : copies)
  {
    int value[600];
    for (int round = 0; round < 4; round++) {
#pragma omp sections nowait
      {
        hits[10 + round]++;
#pragma omp section
        hits[20 + round]++;
      }
#pragma omp single nowait
#pragma omp atomic
      singles++;
#pragma omp single copyprivate(value)
      value[599] = round;
      copies += value[599];
    }
#pragma omp master
    team = omp_get_num_threads();
    own += omp_get_thread_num();
  }
#pragma omp parallel num_threads(5)
  hits[100 + omp_get_thread_num()] = own;
  printf("%d %d %d ", singles, copies, team);
  show("blocks");
}

static void exclusion(void) {
  omp_lock_t lock;
  omp_nest_lock_t nested;
  long counts[5] = {0}, built = 0;
  char small = 0;
  short middle = 0;
  float real = 0;
  long double wide = 0;
  double most = 0, part[3] = {0};
  _Atomic int standard = 0;
  int tickets = 0;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nested);
#pragma omp parallel for reduction(max : most) reduction(+ : part)
  for (int i = 0; i < 300; i++) {
    int ticket;
#pragma omp critical
    counts[0] += i;
#pragma omp critical(other)
    counts[1] += i;
    if (i % 2)
      omp_set_lock(&lock);
    else
      while (!omp_test_lock(&lock))
        ;
    counts[2] += i;
    omp_unset_lock(&lock);
    omp_set_nest_lock(&nested);
    counts[3] += omp_test_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
#pragma omp atomic
    small ^= i;
#pragma omp atomic
    middle -= i;
#pragma omp atomic
    real += i;
#pragma omp atomic
    wide += i;
#pragma omp atomic capture
    ticket = tickets++;
    hits[ticket]++;
    standard += 2;
    most = i > most ? i : most;
    part[i % 3] += i;
    hits[500 + __sync_fetch_and_add(&built, 1)] += (int)(part[0] * 0) + 1;
  }
  omp_destroy_lock(&lock);
  omp_destroy_nest_lock(&nested);
  printf("%ld %ld %ld %ld %d %d %g %Lg %d %g %g ", counts[0], counts[1], counts[2], counts[3], small,
         middle, real, wide, standard, most, part[1]);
  show("exclusion");
}

static void flushes(void) {
  static int flags[4], turn;
#pragma omp parallel num_threads(4)
  {
    const int me = omp_get_thread_num();
    while (me > 0 && !flags[me - 1]) {
#pragma omp flush
    }
#pragma omp flush
    hits[me + 1] = hits[me] * 3 + me + 1;
#pragma omp flush
    flags[me] = 1;
#pragma omp flush
    for (int seen = -1; seen != 3 - me;) {
#pragma omp atomic read seq_cst
      seen = turn;
    }
    hits[900] = hits[900] * 5 + me;
#pragma omp atomic write seq_cst
    turn = 4 - me;
  }
  // Only the barrier at the end flushes what the writer has written.
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 2)
    flags[0] = 7;
  else
    while (flags[0] != 7) {
#pragma omp flush
    }
  show("flushes");
}

static void nesting(void) {
  for (int nested = 0; nested < 2; nested++) {
    omp_set_nested(nested);
    omp_set_num_threads(3);
#pragma omp parallel if (0)
#pragma omp parallel
#pragma omp parallel num_threads(2)
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 8; i++)
      hits[8 * omp_get_ancestor_thread_num(2) + i] = omp_get_level() + 10 * omp_get_active_level() +
                                                     100 * omp_get_team_size(2) +
                                                     1000 * omp_get_num_threads();
    printf("%d %d %d ", omp_get_max_threads(), omp_in_parallel(), omp_get_team_size(1));
    show("nesting");
  }
}

static void cancellation(void) {
  int beyond = 0, after = 0;
#pragma omp parallel num_threads(3) reduction(+ : after)
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 1 << 30; i++) {
#pragma omp cancel for if (i == 20)
    }
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 20; i++) {
      after++;
#pragma omp cancel for if (i < 0)
    }
  }
#pragma omp parallel num_threads(3)
  {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
    beyond = 1;
  }
  printf("%d %d %d\n", omp_get_cancellation(), after, beyond);
}

int main(int count, char **words) {
  schedules(N + count - 3, ~0ULL - 5000 - strlen(words[1]));
  blocks();
  exclusion();
  flushes();
  nesting();
  cancellation();
}
