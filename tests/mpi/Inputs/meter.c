/* Preloaded into each rank. Appends the bytes that it sent, and its peak memory in kB, to "meter". */
#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

static long sent;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request *request) {
  sent += count;
  return PMPI_Isend(data, count, type, peer, tag, ranks, request);
}

int MPI_Finalize(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  FILE *file = fopen("meter", "a");
  fprintf(file, "%ld %ld\n", sent, usage.ru_maxrss);
  fclose(file);
  return PMPI_Finalize();
}
