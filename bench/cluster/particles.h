/* Particles that all attract each other. Each function works on those from `first` to `end`. */
#pragma once

#include <math.h>

typedef double Vector[3];

static const double step_length = 1e-4;

static void place(int first, int end, Vector *position, Vector *velocity) {
  for (int i = first; i < end; i++)
    for (int d = 0; d < 3; d++) {
      position[i][d] = (double)((i + 1L) * (7919 + (1009 * d)) % 10007) / 1000;
      velocity[i][d] = 0;
    }
}

/* Returns their potential energy. */
static double attract(int first, int end, int count, Vector *position, Vector *force) {
  double energy = 0;
  for (int i = first; i < end; i++) {
    double x = 0;
    double y = 0;
    double z = 0;
    double own = 0;
    for (int j = 0; j < count; j++) {
      const double dx = position[j][0] - position[i][0];
      const double dy = position[j][1] - position[i][1];
      const double dz = position[j][2] - position[i][2];
      const double nearness = 1 / sqrt((dx * dx) + (dy * dy) + (dz * dz) + 0.01);
      own -= nearness;
      x += dx * nearness * nearness * nearness;
      y += dy * nearness * nearness * nearness;
      z += dz * nearness * nearness * nearness;
    }
    force[i][0] = x;
    force[i][1] = y;
    force[i][2] = z;
    energy += own / 2;
  }
  return energy;
}

static void move(int first, int end, Vector *position, Vector *velocity, Vector *force) {
  for (int i = first; i < end; i++)
    for (int d = 0; d < 3; d++) {
      velocity[i][d] += step_length * force[i][d];
      position[i][d] += step_length * velocity[i][d];
    }
}
