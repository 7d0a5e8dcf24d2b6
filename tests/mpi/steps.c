// Time steps that repeat, so that the runtime takes its plans again, and changes between them that
// an old plan would miss.
// RUN: %compare
// RUN: %compare --min-work=50
#include <stdio.h>
#include <stdlib.h>

enum { N = 96, M = 520 };
typedef unsigned long word;
static word u[N][M], v[N][M], weights[4] = {3, 5, 7, 9};
static struct {
  word shift;
  word (*source)[M];
} setting;

static void sweep(word to[][M], word from[][M], int rows) {
  for (int j = 1; j < rows - 1; j++)
    for (int i = 1; i < M - 1; i++)
      to[j][i] = weights[i % 4] * from[j - 1][i] + from[j + 1][i + 1] + setting.shift +
                 (setting.source[j][i] >> 9);
}

// Every rank reads all of `from`.
static void mix(word *to, const word *from, int count) {
  for (int i = 0; i < count; i++) {
    word sum = 0;
    for (int j = 0; j < count; j += 61)
      sum += from[j] * (i ^ j);
    to[i] = sum;
  }
}

int main(void) {
  word(*first)[M] = calloc(N, sizeof *first), (*second)[M] = calloc(N, sizeof *second);
  word digest = 0;
  for (int step = 0; step < 150; step++) {
    setting.source = step % 50 < 30 ? first : second;
    setting.shift += step % 3 == 0;
    weights[1] += step % 17 == 0;
    sweep(v, u, N);
    sweep(u, v, step % 40 == 39 ? N / 2 : N);
    if (step % 11 == 0)
      digest += u[N - 2 - step % 5][7];
    if (step % 13 == 0)
      first[step % N][step] = v[N / 2][9]++;
    if (step % 29 == 0) {
      free(second);
      second = calloc(N, sizeof *second);
      second[N - 3][5] = digest;
    }
    if (step > 100) {
      mix(v[0], u[0], 5000);
      mix(u[20], v[0], 5000);
    }
    word sum = 0;
    for (int j = 0; j < N; j++)
      for (int i = 0; i < M; i++)
        sum += u[j][i];
    printf("%lu\n", digest += sum);
  }
}
