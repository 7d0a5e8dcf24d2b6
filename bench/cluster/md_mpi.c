/* md.c in MPI. Each rank moves its own particles, and gathers the positions of all. */
#include "by_hand.h"
#include "particles.h"

int main(void) {
  int count = 0;
  int steps = 0;
  join(&count, &steps);
  int starts[ranks];
  int sizes[ranks];
  for (int other = 0; other < ranks; other++) {
    starts[other] = 3 * cut(count, other, ranks);
    sizes[other] = (3 * cut(count, other + 1, ranks)) - starts[other];
  }
  const int first = cut(count, rank, ranks);
  const int end = cut(count, rank + 1, ranks);
  Vector *position = malloc(sizeof(Vector) * count);
  Vector *velocity = malloc(sizeof(Vector) * count);
  Vector *force = malloc(sizeof(Vector) * count);
  place(first, end, position, velocity);
  double began = 0;
  double energy = 0;
  for (int step = -WARM_UP; step < steps; step++) {
    if (step == 0)
      began = seconds();
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, position, sizes, starts, MPI_DOUBLE,
                   MPI_COMM_WORLD);
    energy = sum_all(attract(first, end, count, position, force));
    move(first, end, position, velocity, force);
  }
  leave(energy, began);
  free(position);
  free(velocity);
  free(force);
}
