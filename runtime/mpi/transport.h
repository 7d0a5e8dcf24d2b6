/* The few things that the runtime asks of MPI. Only transport.c includes mpi.h, so only that file
 * must be compiled for the user's MPI. */
#pragma once

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): C includes this too. */

#ifdef __cplusplus
extern "C" {
#endif

/* Returns this process's rank. `neighbours` counts the ranks on its host. */
int quern_mpi_start(int *ranks, int *neighbours);
/* The lowest rank on this host. */
int quern_mpi_first_neighbour(void); /* NOLINT(modernize-redundant-void-arg) */
void quern_mpi_finish(void);         /* NOLINT(modernize-redundant-void-arg) */
/* Ends every rank. */
void quern_mpi_abort(void); /* NOLINT(modernize-redundant-void-arg) */

/* Every rank gets the `bytes` bytes of each, in order. */
void quern_mpi_share(const void *own, int bytes, void *all);
/* Likewise, in place: each rank has its own `counts[rank]` bytes, from `starts[rank]` on. */
void quern_mpi_gather_all(void *all, const int *counts, const int *starts);
void quern_mpi_broadcast(int root, void *data, int64_t bytes);

/* These only start. Messages between two ranks with one tag arrive in order. */
void quern_mpi_send(int peer, int tag, const void *data, int64_t bytes);
void quern_mpi_receive(int peer, int tag, void *data, int64_t bytes);
/* Whether all that were started are complete. */
int quern_mpi_is_done(void); /* NOLINT(modernize-redundant-void-arg) */
/* How many are under way, and whether all but the first `kept` of those are complete. */
int quern_mpi_under_way(void); /* NOLINT(modernize-redundant-void-arg) */
int quern_mpi_is_done_after(int kept);
/* Lets MPI move them on. */
void quern_mpi_advance(void); /* NOLINT(modernize-redundant-void-arg) */
/* The size of the next message, or -1 if it has not come. */
int64_t quern_mpi_peek(int peer, int tag);
/* Likewise, from any rank. */
int64_t quern_mpi_peek_any(int tag, int *peer);

/* Sends a block from malloc, which is freed once it has gone. It does not count as started. */
void quern_mpi_post(int peer, int tag, void *block, int bytes);
/* Whether all such blocks have gone. */
int quern_mpi_is_posted(void); /* NOLINT(modernize-redundant-void-arg) */

/* SimGrid loads the program as a library, once for each rank, and then calls it. So the ranks are
 * not joined by a constructor, but by these two around `main`. Only the leader gets 1. */
extern const int quern_mpi_is_simulated;
int quern_mpi_enter(void);  /* NOLINT(modernize-redundant-void-arg) */
void quern_mpi_leave(void); /* NOLINT(modernize-redundant-void-arg) */

/* The last bytes of the runtime's own initialized and zeroed data. The runtime is linked before the
 * user's objects, so what follows these is the user's. */
extern char quern_mpi_data_end;
extern char quern_mpi_bss_end;

#ifdef __cplusplus
}
#endif
