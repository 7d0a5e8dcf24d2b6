// A seeded walk through loops of many shapes, on random parts of arrays of each kind of memory,
// with sequential reads and writes between them. The second run lets the runtime place each loop.
// RUN: %compare
// RUN: %compare --min-work=50
#include <stdio.h>
#include <stdlib.h>

enum { N = 40000, ARRAYS = 6, STEPS = 1500 };
typedef unsigned long word;
static word first[N], second[N], seed = 11, digest;
static int order[N];

static int below(int limit) {
  seed = seed * 6364136223846793005ul + 1442695040888963407ul;
  return (int)((seed >> 33) % limit);
}

static word churn(word x) {
  for (int k = 0; k < 24; k++)
    x = x * 31 + (x >> 7);
  return x;
}

static void fill(word *to, int n, word key) {
  for (int i = 0; i < n; i++)
    to[i] = churn(key + i);
}

static void smooth(word *to, const word *from, int n, int reach) {
  for (int i = reach; i < n - reach; i++)
    to[i] = churn(from[i - reach] + from[i + reach]);
}

static void reverse(word *to, const word *from, int n) {
  for (int i = n - 1; i >= 0; i -= 3)
    if (from[i] & 4)
      to[n - 1 - i] += churn(from[i]);
}

static void transpose(int rows, int columns, word to[][rows], word from[][columns]) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      to[j][i] = churn(from[i][j]);
}

static void columns(int rows, int width, word a[][width]) {
  for (int j = 0; j < width; j++)
    for (int i = 1; i < rows; i++)
      a[i][j] += churn(a[i - 1][j]);
}

static void edges(int rows, int width, word a[][width]) {
  for (int i = 0; i < rows; i++)
    a[i][0] = a[i][width - 1] + 1;
}

static void scatter(word *to, const word *from, int n) {
  for (int i = 0; i < n; i++)
    to[order[i]] = churn(from[i]);
}

// It stays on the threads of rank 0, which fault at the same time.
static void by_rows(word **rows, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < N / 400; j++)
      rows[i][j] = churn(rows[i][j]);
}

static word total(const word *from, int n) {
  word sum = 0;
  for (int i = 0; i < n; i++)
    sum += churn(from[i]);
  return sum;
}

int main(void) {
  word stack[N];
  word *arrays[ARRAYS] = {first, second, stack};
  for (int k = 0; k < ARRAYS; k++) {
    if (k >= 3)
      arrays[k] = malloc(sizeof stack);
    fill(arrays[k], N, k);
  }
  for (int step = 0; step < STEPS; step++) {
    if (step % 100 == 0)
      for (int i = 0; i < N; i++)
        order[i] = (i * 7 + step) % N;
    const int one = below(ARRAYS), n = below(2) ? N - below(50) : 2 + below(N - 2);
    word *const whole = arrays[one], *const to = whole + below(N - n + 1);
    word *const from = arrays[(one + 1 + below(ARRAYS - 1)) % ARRAYS] + below(N - n + 1);
    const int width = 1 + below(below(2) ? 1500 : 20), place = below(N), other = below(N);
    switch (below(13)) {
    case 0: fill(to, n, step); break;
    case 1: smooth(to, from, n, below(700)); break;
    case 2: reverse(to, from, n); break;
    case 3: transpose(n / width, width, (void *)to, (void *)from); break;
    case 4: columns(n / width, width, (void *)to); break;
    case 5: edges(n / width, width, (void *)to); break;
    case 6: scatter(whole, from, n); break;
    case 7: digest += total(from, n); break;
    case 8: whole[place] += digest = digest * 3 + from[other % n]; break;
    case 9:
      for (int i = n - 1; i > n / 2; i--)
        to[i - 1] += digest = digest * 3 + to[i];
      break;
    case 10: {
      const int moved = order[place];
      order[place] = below(8) ? order[other] : moved;
      order[other] = moved;
      break;
    }
    case 11: {
      word *rows[400];
      for (int i = 0; i < 400; i++)
        rows[i] = whole + i * 7 % 400 * (N / 400);
      by_rows(rows, 400);
      break;
    }
    default:
      if (one >= 3 && below(2)) {
        free(whole);
        fill(arrays[one] = malloc(sizeof stack + below(200000)), N, digest);
      } else if (one >= 3) {
        arrays[one] = realloc(whole, sizeof stack + below(200000));
      }
    }
    if (step % 100 == 99)
      printf("%lu\n", digest + total(arrays[one], N));
  }
}
