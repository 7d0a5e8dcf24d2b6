// Sweeps a grid that one thread has filled, as often as the argument says.
#include <stdio.h>
#include <stdlib.h>

enum { N = 512 };

static double grid[N][N] __attribute__((aligned(4096)));
static char marks[3 * 4096] __attribute__((aligned(4096)));

int main(int count, char **words) {
  const int steps = atoi(words[1]);
  double (*next)[N] = aligned_alloc(4096, sizeof grid);
  for (int i = 0, x = 1; i < N * N; i++)
    grid[i / N][i % N] = x = x * 7 % 1009;
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++)
        next[i][j] = (grid[i - 1][j] + grid[i + 1][j]) / 2;
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++)
        grid[i][j] = (grid[i][j] + next[i][j]) / 2;
  }
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < sizeof marks; i++)
    marks[i] = i % 100 + 1;
  printf("%.6f %d\n", grid[N - 2][5], marks[4097]);
}
