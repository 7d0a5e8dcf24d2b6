// Seeded random programs without races. Each thread follows all of one in a model of the memory,
// and compares what it may read with that. The seeds are 1 to 4, or to $SEEDS.
// RUN: env WAYS="3x1: 2x1:pages 2x2:pages 5x1:pages" %compare -fopenmp
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Part = 4096 * 30 + 13, Bytes = 3 * Part, Locks = 3, MostThreads = 64 };
typedef unsigned long Word;
typedef unsigned char Byte;

static Byte inData[Part], *parts[3] = {inData};
static omp_lock_t locks[Locks];
static int flags[MostThreads];

static Word mix(Word a, Word b) {
  Word x = a * 0x9e3779b97f4a7c15 + b + 1;
  x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 29;
}

static Byte *at(int i) { return &parts[i / Part][i % Part]; }

static void check(const Byte *model, int i, Word step) {
  if (*at(i) != model[i]) {
    printf("step %lx, thread %d: byte %d is %d, not %d\n", step, omp_get_thread_num(), i, *at(i),
           model[i]);
    exit(1);
  }
}

enum Order { None, ByLock, ByAtomic, ByFlush, Orders };

/// Calls for each byte of some runs, with the role of its block. A step's plan is likely to recur.
#define FOR_EACH_BYTE(plan)                                                                        \
  for (int run = 0, size = (int[]){1, 3, 8, 700, 4096, 30000}[mix(plan, 1) % 6]; run < 3; run++)   \
    for (int i = run * Part + mix(plan, run + 2) % Part,                                           \
             end = i + mix(plan, run + 5) % ((run + 1) * Part - i) / (1 + mix(plan, 8) % 4 * 9), role; \
         i < end && (role = mix(plan, 9 + i / size) % (threads + 2), 1); i++)

/// Roles below `threads` write. The next is read by all, and the last is updated by all.
static void perform(Byte *model, Word step, Word plan, int me, int threads) {
  const enum Order order = mix(plan, 0) % Orders;
  const int stamp = (int)step | 1;
  if (order == ByFlush && me > 0)
    for (int seen = 0; seen != stamp;) {
#pragma omp flush
      seen = flags[me - 1];
#pragma omp flush
    }
  int updates = 0;
  FOR_EACH_BYTE(plan) {
    // Some writes leave the value as it is.
    const Byte value = mix(step, i / 5) % 3 ? mix(step, i) : model[i];
    if (role < threads) {
      if (role == me)
        check(model, i, step), *at(i) = value;
      model[i] = value;
      if (order == ByFlush && role < me)
        check(model, i, step);
    } else if (role == threads) {
      if (mix(plan, me) % 3)
        check(model, i, step);
    } else if (order != None && order != ByFlush && mix(step, i) % 64 == 0 && updates++ < 20) {
      model[i] += threads * (threads + 1) / 2;
      if (order == ByAtomic) {
#pragma omp atomic
        *at(i) += me + 1;
      } else {
        omp_set_lock(&locks[i % Locks]);
        *at(i) += me + 1;
        omp_unset_lock(&locks[i % Locks]);
      }
    }
  }
  if (order == ByFlush) {
#pragma omp flush
    flags[me] = stamp;
#pragma omp flush
  }
}

int main(void) {
  Byte onStack[Part] = {0};
  Byte *model = calloc(Bytes, 1);
  const int seeds = getenv("SEEDS") ? atoi(getenv("SEEDS")) : 4;
  parts[1] = onStack;
  parts[2] = calloc(Part, 1);
  for (int i = 0; i < Locks; i++)
    omp_init_lock(&locks[i]);
  for (Word seed = 1; seed <= seeds; seed++) {
    for (Word region = 0; region < 6; region++) {
      const Word key = mix(seed, region);
#pragma omp parallel num_threads(key % 4 ? omp_get_max_threads() : 1 + key / 4 % 6)
      {
        Byte *own = memcpy(malloc(Bytes), model, Bytes);
#pragma omp barrier
        for (Word step = 0; step < 6; step++) {
          perform(own, mix(key, step), mix(seed, mix(key, step) % 4), omp_get_thread_num(),
                  omp_get_num_threads());
#pragma omp barrier
        }
        if (omp_get_thread_num() == key / 32 % omp_get_num_threads())
          memcpy(model, own, Bytes);
        free(own);
      }
      if (key % 3 == 0)
        perform(model, key, mix(key, 7), 0, 1);
    }
    for (int i = 0; i < Bytes; i++)
      check(model, i, seed);
  }
  puts("agreed");
}
