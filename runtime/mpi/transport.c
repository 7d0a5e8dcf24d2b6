#include "transport.h"

#include <mpi.h>
#include <stdlib.h>

/* MPI counts bytes in an int. */
enum { LONGEST_MESSAGE = 1 << 30 };

static MPI_Request *requests;
static int started;
static int room;
static int first_neighbour;

int quern_mpi_start(int *ranks, int *neighbours) {
  int provided = 0;
  int rank = 0;
  MPI_Comm host;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, neighbours);
  first_neighbour = rank;
  MPI_Bcast(&first_neighbour, 1, MPI_INT, 0, host);
  MPI_Comm_free(&host);
  return rank;
}

int quern_mpi_first_neighbour(void) { return first_neighbour; }

void quern_mpi_finish(void) { MPI_Finalize(); }

void quern_mpi_abort(void) { MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); }

void quern_mpi_share(const void *own, int bytes, void *all) {
  MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD);
}

void quern_mpi_gather_all(void *all, const int *counts, const int *starts) {
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, counts, starts, MPI_BYTE, MPI_COMM_WORLD);
}

static MPI_Request *next_request(void) {
  if (started == room) {
    room = (2 * room) + 16;
    MPI_Request *larger = (MPI_Request *)realloc((void *)requests, sizeof(MPI_Request) * room);
    if (larger == NULL)
      abort();
    requests = larger;
  }
  return &requests[started++];
}

static int first_part(int64_t bytes) {
  return bytes < LONGEST_MESSAGE ? (int)bytes : LONGEST_MESSAGE;
}

void quern_mpi_broadcast(int root, void *data, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += LONGEST_MESSAGE)
    MPI_Bcast((char *)data + done, first_part(bytes - done), MPI_BYTE, root, MPI_COMM_WORLD);
}

void quern_mpi_send(int peer, int tag, const void *data, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += LONGEST_MESSAGE)
    MPI_Isend((const char *)data + done, first_part(bytes - done), MPI_BYTE, peer, tag,
              MPI_COMM_WORLD, next_request());
}

void quern_mpi_receive(int peer, int tag, void *data, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += LONGEST_MESSAGE)
    MPI_Irecv((char *)data + done, first_part(bytes - done), MPI_BYTE, peer, tag, MPI_COMM_WORLD,
              next_request());
}

int quern_mpi_is_done(void) { return quern_mpi_is_done_after(0); }

int quern_mpi_under_way(void) { return started; }

int quern_mpi_is_done_after(int kept) {
#ifdef SMPI_H /* SimGrid charges each test with a long sleep. */
  if (started > kept) {
    MPI_Waitall(started - kept, requests + kept, MPI_STATUSES_IGNORE);
    started = kept;
  }
#endif
  int done = 1;
  while (started > kept && done) {
    MPI_Test(&requests[started - 1], &done, MPI_STATUS_IGNORE);
    started -= done ? 1 : 0;
  }
  return done;
}

void quern_mpi_advance(void) {
#ifndef SMPI_H
  for (int i = 0, done = 1; i < started && done; ++i)
    MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
#endif
}

int64_t quern_mpi_peek(int peer, int tag) {
  int has_come = 0;
  int bytes = -1;
  MPI_Status status;
  MPI_Iprobe(peer, tag, MPI_COMM_WORLD, &has_come, &status);
  if (has_come)
    MPI_Get_count(&status, MPI_BYTE, &bytes);
  return bytes;
}

int64_t quern_mpi_peek_any(int tag, int *peer) {
  int has_come = 0;
  int bytes = -1;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_come, &status);
  if (has_come) {
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    *peer = status.MPI_SOURCE;
  }
  return bytes;
}

struct Posted {
  MPI_Request request;
  void *block;
  struct Posted *next;
};

static struct Posted *posted;

void quern_mpi_post(int peer, int tag, void *block, int bytes) {
  struct Posted *message = (struct Posted *)malloc(sizeof(struct Posted));
  if (message == NULL)
    abort();
  message->block = block;
  message->next = posted;
  posted = message;
  MPI_Isend(block, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &message->request);
}

int quern_mpi_is_posted(void) {
  for (struct Posted **link = &posted; *link != NULL;) {
    struct Posted *message = *link;
    int done = 0;
    MPI_Test(&message->request, &done, MPI_STATUS_IGNORE);
    if (done) {
      *link = message->next;
      free(message->block);
      free(message);
    } else {
      link = &message->next;
    }
  }
  return posted == NULL;
}

#ifdef SMPI_H
const int quern_mpi_is_simulated = 1;

int main(int count, char **arguments);

/* SimGrid prefers this to `main`. */
void user_main_(void) {
  char name[] = "program";
  char *arguments[] = {name, NULL};
  if (quern_mpi_enter())
    (exit)(main(1, arguments));
}

/* The brackets keep SimGrid's macros, which only reach code that it compiles, off these names. */
void(exit)(int status) {
  quern_mpi_leave();
  smpi_exit(status);
  abort();
}

int(clock_gettime)(clockid_t clock, struct timespec *now) { return smpi_clock_gettime(clock, now); }
#else
const int quern_mpi_is_simulated = 0;
#endif

char quern_mpi_data_end = 1;
char quern_mpi_bss_end = 0;
