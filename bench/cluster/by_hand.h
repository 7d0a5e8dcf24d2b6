/* What the versions in MPI share. */
#pragma once

#include "timer.h"

#include <mpi.h>

static int rank;
static int ranks;

/* Starts MPI, and gives every rank the size and the number of steps. */
static void join(int *size, int *steps) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int input[2] = {0, 0};
  for (int i = 0; i < 2 && rank == 0; i++)
    input[i] = number();
  MPI_Bcast(input, 2, MPI_INT, 0, MPI_COMM_WORLD);
  *size = input[0];
  *steps = input[1];
}

static double sum_all(double own) {
  double sum = 0;
  MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

/* Where one of `parts` equal parts of `count` starts. */
static int cut(int count, int part, int parts) { return (int)((long)count * part / parts); }

static void leave(double result, double began) {
  if (rank == 0)
    report(result, began);
  MPI_Finalize();
}
