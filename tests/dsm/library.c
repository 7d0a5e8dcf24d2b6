// The heap, streams, system calls and the rest of the C library, from every rank.
// RUN: env GREETING=hello %compare -fopenmp -D_FORTIFY_SOURCE=2
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define N 1500007

struct Node {
  struct Node *next;
  char *name;
  long size, values[];
};

static int data[N];
static struct stat status[3];
static char paths[3][4096];
static double (*functions[3])(double) = {sin, sqrt, exp};

static long checksum(void) {
  unsigned long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += (unsigned long)data[i] * i;
  return sum;
}

static void fill(int key) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    data[i] = i ^ key;
}

static void heap(void) {
  struct Node *lists[3] = {0};
  long sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  for (int round = 0, me = omp_get_thread_num(); round < 3; round++) {
    for (int i = 0; i < 3000; i++) {
      const long size = i % 500 ? i % 90 + 1 : 20000 + 9 * i * round;
      struct Node *node = calloc(1, sizeof *node + size * sizeof(long));
      sum += node->values[size - 1];
      node->values[node->size = size - 1] = i;
      node->name = strdup(i % 2 ? "odd" : "even");
      node->next = lists[me];
      lists[me] = node;
    }
#pragma omp barrier
    for (struct Node *node, **list = &lists[(me + 1) % 3]; (node = *list) != NULL; free(node)) {
      node = realloc(node, sizeof *node + (node->size + 1) * 3 * sizeof(long));
      sum += node->values[node->size] + strlen(node->name);
      *list = node->next;
      free(node->name);
    }
    char *aligned = aligned_alloc(8192, 8192);
    sum += (long)aligned % 8192 + (malloc(~0UL / 4) != NULL);
    free(aligned);
#pragma omp barrier
  }
  printf("%ld\n", sum);
}

static void sequential(void) {
  const int file = open("whole", O_RDWR | O_CREAT | O_TRUNC, 0600);
  fill(1);
  printf("%zd\n", write(file, data, sizeof data));
  fill(2);
  printf("%zd\n", writev(file, (struct iovec[]){{data + N / 2, 9000}, {data + N - 9, 36}}, 2));
  printf("%zd\n", pread(file, data, sizeof data, 9036));
  printf("%ld\n", checksum());
  fill(3);
  FILE *stream = fdopen(file, "r");
  rewind(stream);
  printf("%zu\n", fread(data, sizeof *data, N, stream));
  printf("%ld\n", checksum());
  fclose(stream);
}

int main(int count, char **words) {
  heap();
  sequential();
  FILE *shared = fopen("lines", "w+");
  const char *greeting = getenv("GREETING");
  char *lines[3] = {0};
  srand(7);
#pragma omp parallel for num_threads(3) ordered schedule(static, 1)
  for (int i = 0; i < 3; i++) {
    snprintf(paths[i], sizeof paths[i], "part%d", i);
    const int file = open(paths[i], O_RDWR | O_CREAT | O_TRUNC, 0600);
    const long written = write(file, data + i * (N / 3), 400000);
    const long got = pread(file, data + i * (N / 3) + 100000, 400000, 0);
    close(file);
    const int missing = open("no/such/file", O_RDONLY) < 0 && errno == ENOENT;
#pragma omp ordered
    {
      printf("%d %s %s %s %ld %ld %d %.3f %d %d %d %Lg\n", i, words[count - 1], greeting,
             getenv("GREETING"), written, got, missing, functions[i](2), rand(), i, i, 1.5L);
      fputs("to stdout\n", stdout);
      fprintf(shared, "line %d\n", i);
    }
  }
  for (int i = 0; i < 3; i++) {
    const int failed = stat(paths[i], &status[i]);
    printf("%d %ld\n", failed, status[i].st_size);
  }
  printf("%ld\n", checksum());
  rewind(shared);
#pragma omp parallel for num_threads(3) ordered schedule(static, 1)
  for (int i = 0; i < 3; i++) {
    size_t room = 0;
#pragma omp ordered
    getline(&lines[i], &room, shared);
  }
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 2) {
    printf("%s%s%s", lines[0], lines[1], lines[2]);
    exit(3);
  }
}
