/* cg.c in MPI. Each rank has consecutive rows, and gets the band's reach from its neighbours. */
#include "by_hand.h"
#include "poisson.h"

static void exchange(double *p, int size, int reach) {
  const int below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  MPI_Request requests[4];
  MPI_Irecv(p - reach, reach, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, requests);
  MPI_Irecv(p + size, reach, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, requests + 1);
  MPI_Isend(p, reach, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, requests + 2);
  MPI_Isend(p + size - reach, reach, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, requests + 3);
  MPI_Status statuses[4];
  MPI_Waitall(4, requests, statuses);
}

int main(void) {
  int n = 0;
  int steps = 0;
  join(&n, &steps);
  const int first = cut(n * n * n, rank, ranks);
  const int size = cut(n * n * n, rank + 1, ranks) - first;
  const int reach = (n * n) + n + 1;
  if (size < reach)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  int *row = malloc(sizeof(int) * (size + 1));
  int *column = malloc(sizeof(int) * size * 27);
  double *value = malloc(sizeof(double) * size * 27);
  double *x = malloc(sizeof(double) * size);
  double *r = malloc(sizeof(double) * size);
  double *padded = malloc(sizeof(double) * (size + (2 * reach)));
  double *p = padded + reach;
  double *q = malloc(sizeof(double) * size);
  assemble(n, first, first + size, row, column, value);
  for (int k = 0; k < row[size]; k++)
    column[k] -= first;
  double rho = 0;
  for (int i = 0; i < size; i++) {
    x[i] = 0;
    p[i] = r[i] = 1 + ((first + i) % 7);
    rho += r[i] * r[i];
  }
  rho = sum_all(rho);
  double began = 0;
  for (int step = -WARM_UP; step < steps; step++) {
    if (step == 0)
      began = seconds();
    exchange(p, size, reach);
    for (int i = 0; i < size; i++) {
      double sum = 0;
      for (int k = row[i]; k < row[i + 1]; k++)
        sum += value[k] * p[column[k]];
      q[i] = sum;
    }
    double curvature = 0;
    for (int i = 0; i < size; i++)
      curvature += p[i] * q[i];
    const double alpha = rho / sum_all(curvature);
    double next = 0;
    for (int i = 0; i < size; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    next = sum_all(next);
    const double beta = next / rho;
    rho = next;
    for (int i = 0; i < size; i++)
      p[i] = r[i] + (beta * p[i]);
  }
  leave(rho, began);
  void *blocks[] = {row, column, value, x, r, padded, q};
  for (int i = 0; i < 7; i++)
    free(blocks[i]);
}
