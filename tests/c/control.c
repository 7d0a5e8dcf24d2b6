// Jumps, conditional operands and effects inside expressions, in loops that are copied.
// RUN: %verdicts
// RUN: %compare
#include "Inputs/show.h"
#include <assert.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SQUARE(x) ({ __typeof__(x) once = (x); once * once; })
#define SWAP(a, b) do { int kept = a; a = b; b = kept; } while (0)

enum { N = 200 };
int out[N], rows[N][8], counter;

static int steps(unsigned n) {
  int count = 0;
again:
  if (n <= 1)
    return count;
  n = n % 2 ? 3 * n + 1 : n / 2;
  count++;
  goto again;
}

static int next(void) { return counter++; }

int main(int argc, char **argv) {
  int *absent = argc > 5 ? out : NULL;
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    int v = 0, k = i;
    switch (i % 9) {
    case 0:
      v = 1;
    case 1:
      v += 2;
      break;
    default:
      v = steps(i);
    case 3 ... 5:
      if (i % 2)
        continue;
      v += 100;
    }
    do {
      if (k % 3 == 0)
        continue;
      v += k;
    } while ((k /= 2) > 0);
    if (absent && absent[0] > 0)
      v = -1;
    out[i] = v + (i % 4 != 0 && 100 / (i % 4) > 40) + SQUARE(k++) + (i % 5 ? 7 / (i % 5) : 0);
  }
  SHOW(out);

  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    int k = 0, a = i, b = 3, list[6] = {i, [3] = 2};
    rows[i][k++] = a--;
    rows[i][k++] = --a;
    SWAP(a, b);
    rows[i][2] = rows[i][3] = (a += b, a * 2);
    list[list[1]++ + 2] = 5;
    i % 2 && (b = 9);
    rows[i][4] = b + k;
    for (k = 0; k < 6; k++) {
      if (list[k] == 2)
        break;
      rows[i][5] += list[k];
    }
    rows[i][6] = k;
  }
  SHOW(rows);

  int best = 0;
  double peak = 0;
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    assert(out[i] >= 0);
    if (rows[i][6] > 6) {
      fprintf(stderr, "row %d is too long\n", i);
      exit(2);
    }
    best = MAX(best, out[i]);
    peak = MAX(out[i] * 0.5, peak);
  }
  printf("%d %g\n", best, peak);

  // CHECK: :[[@LINE+1]]: sequential
  for (int i = 0; i < N; i++) {
    counter = i;
    out[i] = counter - 2 * next() + 3 * next();
  }
  SHOW(out);
}
