/* Shallow water on a doubly periodic, staggered grid, in flat arrays that swap after each step.
   Reads m, n, the steps and how often to report. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define AT(a, j, i) a[(j) * (m + 1) + (i)]

static double seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + 1e-6 * now.tv_usec;
}

static double *field(int m, int n) {
  double *a = malloc(sizeof(double) * (m + 1) * (n + 1));
  if (a == NULL) {
    perror("water");
    exit(1);
  }
  return a;
}

static void swap(double **a, double **b) {
  double *t = *a;
  *a = *b;
  *b = t;
}

static void fluxes(int m, int n, double dx, const double *restrict u, const double *restrict v,
                   const double *restrict p, double *restrict fu, double *restrict fv,
                   double *restrict q, double *restrict e) {
#pragma omp parallel for
  for (int j = 0; j < n; j++)
#pragma omp simd
    for (int i = 0; i < m; i++) {
      AT(fu, j, i + 1) = .5 * (AT(p, j, i + 1) + AT(p, j, i)) * AT(u, j, i + 1);
      AT(fv, j + 1, i) = .5 * (AT(p, j + 1, i) + AT(p, j, i)) * AT(v, j + 1, i);
      AT(q, j + 1, i + 1) =
          4 / dx * (AT(v, j + 1, i + 1) - AT(v, j + 1, i) - AT(u, j + 1, i + 1) + AT(u, j, i + 1)) /
          (AT(p, j, i) + AT(p, j, i + 1) + AT(p, j + 1, i + 1) + AT(p, j + 1, i));
      AT(e, j, i) =
          AT(p, j, i) + .25 * (AT(u, j, i + 1) * AT(u, j, i + 1) + AT(u, j, i) * AT(u, j, i) +
                               AT(v, j + 1, i) * AT(v, j + 1, i) + AT(v, j, i) * AT(v, j, i));
    }
  for (int j = 0; j < n; j++) {
    AT(fu, j, 0) = AT(fu, j, m);
    AT(fv, j + 1, m) = AT(fv, j + 1, 0);
    AT(q, j + 1, 0) = AT(q, j + 1, m);
    AT(e, j, m) = AT(e, j, 0);
  }
  for (int i = 0; i <= m; i++) {
    AT(fu, n, i) = AT(fu, 0, i);
    AT(fv, 0, i) = AT(fv, n, i);
    AT(q, 0, i) = AT(q, n, i);
    AT(e, n, i) = AT(e, 0, i);
  }
}

int main(void) {
  int m, n, steps, every;
  if (scanf("%d %d %d %d", &m, &n, &steps, &every) != 4)
    return 1;
  const double dt = 20, dx = 1e5, filter = 1e-3, twopi = 8 * atan(1);
  double *u = field(m, n), *v = field(m, n), *p = field(m, n);
  double *uold = field(m, n), *vold = field(m, n), *pold = field(m, n);
  double *unew = field(m, n), *vnew = field(m, n), *pnew = field(m, n);
  double *fu = field(m, n), *fv = field(m, n), *q = field(m, n), *e = field(m, n);
#pragma omp parallel for
  for (int j = 0; j <= n; j++)
    for (int i = 0; i <= m; i++) {
      AT(uold, j, i) = AT(u, j, i) = sin(twopi * j / n);
      AT(vold, j, i) = AT(v, j, i) = cos(twopi * i / m);
      AT(pold, j, i) = AT(p, j, i) = 5e4 + AT(u, j, i) * AT(v, j, i);
    }

  double span = dt, inFluxes = 0, inRest = 0;
  for (int step = 1; step <= steps; step++) {
    double start = seconds();
    fluxes(m, n, dx, u, v, p, fu, fv, q, e);
    double middle = seconds();
    inFluxes += middle - start;

    double a = span / 8, b = span / dx;
#pragma omp parallel for
    for (int j = 0; j < n; j++)
#pragma omp simd
      for (int i = 0; i < m; i++) {
        AT(unew, j, i + 1) =
            AT(uold, j, i + 1) - b * (AT(e, j, i + 1) - AT(e, j, i)) +
            a * (AT(q, j + 1, i + 1) + AT(q, j, i + 1)) *
                (AT(fv, j + 1, i + 1) + AT(fv, j + 1, i) + AT(fv, j, i) + AT(fv, j, i + 1));
        AT(vnew, j + 1, i) =
            AT(vold, j + 1, i) - b * (AT(e, j + 1, i) - AT(e, j, i)) -
            a * (AT(q, j + 1, i + 1) + AT(q, j + 1, i)) *
                (AT(fu, j + 1, i + 1) + AT(fu, j + 1, i) + AT(fu, j, i) + AT(fu, j, i + 1));
        AT(pnew, j, i) = AT(pold, j, i) -
                         b * (AT(fu, j, i + 1) - AT(fu, j, i) + AT(fv, j + 1, i) - AT(fv, j, i));
      }
    for (int j = 0; j < n; j++) {
      AT(unew, j, 0) = AT(unew, j, m);
      AT(vnew, j + 1, m) = AT(vnew, j + 1, 0);
      AT(pnew, j, m) = AT(pnew, j, 0);
    }
    for (int i = 0; i <= m; i++) {
      AT(unew, n, i) = AT(unew, 0, i);
      AT(vnew, 0, i) = AT(vnew, n, i);
      AT(pnew, n, i) = AT(pnew, 0, i);
    }

    if (step > 1) {
#pragma omp parallel for
      for (int j = 0; j <= n; j++)
#pragma omp simd
        for (int i = 0; i <= m; i++) {
          AT(uold, j, i) = AT(u, j, i) + filter * (AT(unew, j, i) - 2 * AT(u, j, i) + AT(uold, j, i));
          AT(vold, j, i) = AT(v, j, i) + filter * (AT(vnew, j, i) - 2 * AT(v, j, i) + AT(vold, j, i));
          AT(pold, j, i) = AT(p, j, i) + filter * (AT(pnew, j, i) - 2 * AT(p, j, i) + AT(pold, j, i));
        }
    } else {
      span = 2 * dt;
    }
    swap(&u, &unew);
    swap(&v, &vnew);
    swap(&p, &pnew);
    inRest += seconds() - middle;

    if (step % every == 0) {
      double mass = 0, energy = 0;
#pragma omp parallel for reduction(+ : mass, energy)
      for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
          mass += AT(p, j, i);
          energy += AT(u, j, i) * AT(u, j, i) + AT(v, j, i) * AT(v, j, i);
        }
      printf("%6d %.11e %.11e\n", step, mass, energy);
    }
  }
  printf("seconds %.3f %.3f\n", inFluxes, inRest);
  free(u), free(v), free(p), free(uold), free(vold), free(pold);
  free(unew), free(vnew), free(pnew), free(fu), free(fv), free(q), free(e);
  return 0;
}
