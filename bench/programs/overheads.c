// What OpenMP's constructs cost: the time of a short delay inside each, less that of the delay.
#include <omp.h>
#include <stdio.h>

enum { Repeats = 2000, Trials = 9 };

static void __attribute__((noinline)) delay(void) {
  for (volatile int i = 0; i < 100; i++)
    ;
}

static void alone(void) {
  for (int r = 0; r < Repeats; r++)
    delay();
}

static void parallel(void) {
  for (int r = 0; r < Repeats; r++) {
#pragma omp parallel
    delay();
  }
}

static void loop(void) {
#pragma omp parallel
  for (int r = 0, threads = omp_get_num_threads(); r < Repeats; r++) {
#pragma omp for
    for (int i = 0; i < threads; i++)
      delay();
  }
}

static void parallelLoop(void) {
  for (int r = 0, threads = omp_get_max_threads(); r < Repeats; r++) {
#pragma omp parallel for
    for (int i = 0; i < threads; i++)
      delay();
  }
}

static void barrier(void) {
#pragma omp parallel
  for (int r = 0; r < Repeats; r++) {
    delay();
#pragma omp barrier
  }
}

static void reduction(void) {
  int sum = 0;
  for (int r = 0; r < Repeats; r++) {
#pragma omp parallel reduction(+ : sum)
    {
      delay();
      sum++;
    }
  }
  if (sum != Repeats * omp_get_max_threads())
    puts("the sum is wrong");
}

/// Of one repeat, in the fastest trial.
static double microseconds(void (*test)(void)) {
  double least = 1e9;
  for (int trial = 0; trial < Trials; trial++) {
    const double start = omp_get_wtime();
    test();
    const double time = (omp_get_wtime() - start) * 1e6 / Repeats;
    least = time < least ? time : least;
  }
  return least;
}

int main(void) {
  const double reference = microseconds(alone);
  printf("microseconds on %d threads\n", omp_get_max_threads());
  printf("parallel     %7.2f\n", microseconds(parallel) - reference);
  printf("for          %7.2f\n", microseconds(loop) - reference);
  printf("parallel for %7.2f\n", microseconds(parallelLoop) - reference);
  printf("barrier      %7.2f\n", microseconds(barrier) - reference);
  printf("reduction    %7.2f\n", microseconds(reduction) - reference);
}
