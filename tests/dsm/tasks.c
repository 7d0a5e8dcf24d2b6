// RUN: env OMP_CANCELLATION=true %compare -fopenmp
#include <omp.h>
#include <stdio.h>

static long cells[40], sums[3000];

static long fibonacci(int n) {
  long a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a) final(n < 6) untied
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n % 3) mergeable
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void descend(int depth, long *leaves) {
  for (int i = 0; i < 3 && depth > 0; i++) {
#pragma omp task
    descend(depth - 1, leaves);
  }
#pragma omp atomic
  *leaves += depth == 0;
}

static long total(const long *values, int count) {
  unsigned long sum = 0;
  for (int i = 0; i < count; i++)
    sum = sum * 3 + values[i];
  return sum;
}

int main(int count, char **words) {
  long leaves = 0, grouped = 0, results[3], last = 0, ran = 0;
  int isFinal = 0;
#pragma omp parallel num_threads(3)
  {
    results[omp_get_thread_num()] = fibonacci(15 + omp_get_thread_num());
#pragma omp single
    {
#pragma omp taskgroup
      descend(5, &leaves);
      grouped = leaves;
      for (int i = 0; i < 2000; i++) {
        const int from = i * 7 % 40, to = i * 11 % 37;
#pragma omp task depend(in : cells[from]) depend(inout : cells[to]) if (i % 50) priority(i % 3)
        cells[to] = (cells[to] * 3 + cells[from] + i) % 100003;
      }
#pragma omp task final(1)
#pragma omp task
      isFinal = omp_in_final();
    }
#pragma omp sections
    {
#pragma omp taskloop grainsize(7) lastprivate(last)
      for (int i = 999; i > 0; i -= 2)
        sums[last = i] = i;
#pragma omp section
#pragma omp taskloop num_tasks(500) nogroup
      for (unsigned long long i = 1000; i < 1997 + count; i++)
        sums[i] = i * 3;
#pragma omp section
      for (int i = 0; i < 9; i++) {
        long copied[count];
        copied[1] = i;
#pragma omp task firstprivate(copied)
        sums[2000 + i] = copied[1];
        copied[1] = -1;
#pragma omp taskyield
      }
    }
#pragma omp master
#pragma omp taskgroup
    for (int i = 0; i < 50; i++) {
#pragma omp task depend(inout : ran)
      {
        ran++;
#pragma omp cancel taskgroup if (i == 9)
      }
    }
  }
  printf("%ld %ld %ld %ld %ld %d %ld\n", total(results, 3), grouped, total(cells, 40),
         total(sums, 3000), last, isFinal, ran);
}
