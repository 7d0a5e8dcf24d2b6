/* What the programs here share. Each times its steps after a few that are not timed. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP = 6 };

static int number(void) {
  char word[16] = "";
  return scanf("%15s", word) == 1 ? (int)strtol(word, NULL, 10) : 0;
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

static void report(double result, double began) {
  printf("result %.9e\nseconds %.6f\n", result, seconds() - began);
}
