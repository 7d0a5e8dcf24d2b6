/* stencil.c in MPI. Each rank has a block of whole rows, with a halo on its four sides. */
#include "by_hand.h"

static int n;
static int planes;
static int rows;
static MPI_Comm grid;
static MPI_Datatype side;

static void exchange(double u[planes + 2][rows + 2][n]) {
  int below = 0;
  int above = 0;
  int before = 0;
  int after = 0;
  MPI_Cart_shift(grid, 0, 1, &below, &above);
  MPI_Cart_shift(grid, 1, 1, &before, &after);
  MPI_Request requests[8];
  MPI_Irecv(u[0][1], rows * n, MPI_DOUBLE, below, 0, grid, requests);
  MPI_Irecv(u[planes + 1][1], rows * n, MPI_DOUBLE, above, 0, grid, requests + 1);
  MPI_Irecv(u[1][0], 1, side, before, 0, grid, requests + 2);
  MPI_Irecv(u[1][rows + 1], 1, side, after, 0, grid, requests + 3);
  MPI_Isend(u[1][1], rows * n, MPI_DOUBLE, below, 0, grid, requests + 4);
  MPI_Isend(u[planes][1], rows * n, MPI_DOUBLE, above, 0, grid, requests + 5);
  MPI_Isend(u[1][1], 1, side, before, 0, grid, requests + 6);
  MPI_Isend(u[1][rows], 1, side, after, 0, grid, requests + 7);
  MPI_Status statuses[8];
  MPI_Waitall(8, requests, statuses);
}

static void relax(double to[restrict][rows + 2][n], double from[restrict][rows + 2][n]) {
  exchange(from);
  for (int k = 1; k <= planes; k++)
    for (int j = 1; j <= rows; j++)
      for (int i = 1; i < n - 1; i++)
        to[k][j][i] = (0.4 * from[k][j][i]) +
                      (0.1 * (from[k][j][i - 1] + from[k][j][i + 1] + from[k][j - 1][i] +
                              from[k][j + 1][i] + from[k - 1][j][i] + from[k + 1][j][i]));
}

static double energy(double u[][rows + 2][n]) {
  double sum = 0;
  for (int k = 1; k <= planes; k++)
    for (int j = 1; j <= rows; j++)
      for (int i = 1; i < n - 1; i++)
        sum += u[k][j][i] * u[k][j][i];
  return sum_all(sum);
}

int main(void) {
  int steps = 0;
  join(&n, &steps);
  int shape[2] = {0, 0};
  int place[2] = {0, 0};
  MPI_Dims_create(ranks, 2, shape);
  MPI_Cart_create(MPI_COMM_WORLD, 2, shape, place, 0, &grid);
  MPI_Cart_coords(grid, rank, 2, place);
  const int first_plane = cut(n - 2, place[0], shape[0]);
  const int first_row = cut(n - 2, place[1], shape[1]);
  planes = cut(n - 2, place[0] + 1, shape[0]) - first_plane;
  rows = cut(n - 2, place[1] + 1, shape[1]) - first_row;
  MPI_Type_vector(planes, n, (rows + 2) * n, MPI_DOUBLE, &side);
  MPI_Type_commit(&side);

  double (*u)[rows + 2][n] = malloc(sizeof *u * (planes + 2));
  double (*v)[rows + 2][n] = malloc(sizeof *v * (planes + 2));
  for (int k = 0; k < planes + 2; k++)
    for (int j = 0; j < rows + 2; j++)
      for (int i = 0; i < n; i++)
        u[k][j][i] = v[k][j][i] = (i + (3 * (first_row + j)) + (7 * (first_plane + k))) % 16;
  double began = 0;
  double result = 0;
  for (int step = -WARM_UP; step < steps; step += 2) {
    relax(v, u);
    relax(u, v);
    if (step + 2 == 0 || step + 2 >= steps)
      result = energy(u);
    if (step + 2 == 0)
      began = seconds();
  }
  free(u);
  free(v);
  leave(result, began);
}
