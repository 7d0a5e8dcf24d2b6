/* Molecular dynamics, with all pairs. Reads the numbers of particles and of steps. */
#include "particles.h"
#include "timer.h"

int main(void) {
  const int count = number();
  const int steps = number();
  Vector *position = malloc(sizeof(Vector) * count);
  Vector *velocity = malloc(sizeof(Vector) * count);
  Vector *force = malloc(sizeof(Vector) * count);
  place(0, count, position, velocity);
  double began = 0;
  double energy = 0;
  for (int step = -WARM_UP; step < steps; step++) {
    if (step == 0)
      began = seconds();
    energy = attract(0, count, count, position, force);
    move(0, count, position, velocity, force);
  }
  report(energy, began);
  free(position);
  free(velocity);
  free(force);
}
