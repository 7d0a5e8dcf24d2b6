// The copy of a loop computes with C's own conversions, wrapping and rounding.
// RUN: %verdicts
// RUN: %compare
// RUN: %compare -O0 -funsigned-char
#include "Inputs/show.h"
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { N = 301 };
enum colour { Red, Green = 5, Blue };
long whole[N][24];
double real[N][12];

int main(void) {
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    int m = i - 150;
    unsigned u = m;
    char c = i;
    unsigned char byte = 250;
    short s = i * 300;
    bool flag = i & 4, other = 0.25 * (i % 3);
    enum colour e = i % 2 ? Green : Red;
    long *w = whole[i];
    w[0] = m / 7, w[1] = m % 7, w[2] = m >> 2, w[3] = u >> 2;
    w[4] = u * 2654435761u + ~u;
    w[5] = (m < 3u) + 2 * (m < 3L) + 4 * (-1 < sizeof(int));
    w[6] = c + s;
    w[7] = byte += i;
    w[8] = byte++ + --s;
    w[9] = flag + other + !m + (m && u % 3) + (flag || m > 9);
    w[10] = e - 1;
    w[11] = (uint64_t)m * 0x9E3779B97F4A7C15ull >> 40;
    w[12] = 1L << (i % 63) | 1 << i % 31L;
    w[13] = abs(m) + labs(-3L * m) + __builtin_popcount(u);
    m *= 1.5;
    c /= -2;
    s >>= 1;
    flag--;
    other += 2;
    w[14] = m, w[15] = c, w[16] = s, w[17] = flag + 2 * other;
    w[18] = -u, w[19] = INT64_MIN + i, w[20] = (INT32_MIN + i) / 3, w[21] = '\xff' + i;
    w[22] = u % 10 - 5;
    w[23] = (int8_t)(u + 100) - -m;
  }
  // CHECK: :[[@LINE+1]]: parallel
  for (int i = 0; i < N; i++) {
    float f = i / 7.0f;
    double x = i - 150.5, zero = i % 2 ? -0.0 : 0.0;
    real[i][0] = f * 0.1f + f * 0.1;
    f += 0.1;
    real[i][1] = f;
    real[i][2] = x - (x / 3 - 1e-3) / (x * 7);
    real[i][3] = fmax(x, 3) + fmin(f, 2) + floor(x) + fmod(x, 7) + sqrtf(f);
    real[i][4] = -zero;
    real[i][5] = 0 + zero;
    real[i][6] = i % 3 ? DBL_MAX : i % 2 ? FLT_MIN : INFINITY;
    real[i][7] = (unsigned long)-i + (float)16777217;
    real[i][8] = 0x1.8p-1070 * i;
    real[i][9] = isnan(i % 5 ? x : NAN) ? 1 : isinf(1 / zero);
    real[i][10] = (int)x + lround(x);
    real[i][11] = exp(x / 100) + pow(f, 1.5);
  }
  SHOW(whole);
  SHOW(real);
}
