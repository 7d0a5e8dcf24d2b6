// What generated code calls. Arguments come by address and names end in an underscore, so that
// Fortran needs no interface for them.
#pragma once

#include "quern_types.h"

namespace quern::runtime {

extern "C" {

/// Runs `trips` iterations, cut into chunks, with `work` operations in all. If an argument is
/// Partial or Terms, it then calls `merge` for each chunk in order, with the same arguments.
/// Returns 1, or 0 if it ran nothing because the buffers would cost more than the loop or cannot be
/// had, or if it was abandoned and undone. With FixedCuts, whether it runs does not depend on the
/// thread count.
std::int64_t quern_run_(Body body, Body merge, const std::int64_t *trips, const double *work,
                        const std::int64_t *flags, const std::int64_t *count,
                        const Argument *arguments);

/// Copies a scalar's `last` value to the original, unless it has the bits of the `first`. The loop
/// may then not have assigned it, and another thread be doing so.
void quern_store_(void *original, const void *last, const void *first, const std::int64_t *bytes);

/// Says that the next loop uses bytes `first` to `last`, counted from `address`.
void quern_uses_(const Use *use, const std::int64_t *address, const std::int64_t *first,
                 const std::int64_t *last);
/// Gives that region one more dimension, in which iteration t, counted from 0, keeps to the
/// subscripts from low + lowSlope * t to high + highSlope * t. The first stride is one element.
void quern_within_(const std::int64_t *stride, const std::int64_t *low,
                   const std::int64_t *lowSlope, const std::int64_t *high,
                   const std::int64_t *highSlope);
/// Lets that dimension move with the second coordinate of a nest too, from `least` to `most`.
void quern_across_(const std::int64_t *lowSlope, const std::int64_t *highSlope,
                   const std::int64_t *least, const std::int64_t *most);
/// Adds to both its ends `factor` times one of the integers that the iteration has in the region
/// with number `source`, from 0. If `isGather`, it is the same one.
void quern_through_(const std::int64_t *source, const std::int64_t *factor,
                    const std::int64_t *isGather);
/// As quern_run_, but on all ranks if that pays. It must have been told all that the loop uses. A
/// loop with less than `leastWork` runs only for the sake of data that lies on other ranks.
std::int64_t quern_spread_(Body body, Body merge, const std::int64_t *trips, const double *work,
                           const std::int64_t *flags, const std::int64_t *count,
                           const Argument *arguments, const double *leastWork);

/// Runs the phases in order. A tile starts once those before it on each axis are done. Private
/// buffers are never the originals, and each tile has Partial ones, which are merged in a fixed
/// order. Returns 1, or 0 if it ran nothing because the buffers cannot be had, lockstep would
/// not pay, or no sample rules out an exit.
std::int64_t quern_tile_(Body body, Body merge, const std::int64_t *phaseCount, const Phase *phases,
                         const std::int64_t *flags, const std::int64_t *count,
                         const Argument *arguments);

/// Likewise, on all ranks if that pays. `domain` has the first point and the number of points of
/// the Divided axes, and then of those that are DividedToo. One with results has one phase.
std::int64_t quern_spread_tiles_(Body body, Body merge, const std::int64_t *phaseCount,
                                 const Phase *phases, const std::int64_t *flags,
                                 const std::int64_t *count, const Argument *arguments,
                                 const std::int64_t *domain, const double *work);

// For the body of a loop in lockstep. Its PrivateCopy arguments are scalars that every thread keeps
// alike. Stages are counted from 0, and each lasts until the next begins. If the body answers -1,
// the loop has ended early.

/// Begins a stage that is not divided, and returns whether the caller is to run it.
std::int64_t quern_enter_(const std::int64_t *stage, const StageKind *kind);
/// Begins one that is, and narrows its loop's bounds to the caller's share, which starts a multiple
/// of `grain` iterations into it.
void quern_divide_(const std::int64_t *stage, std::int64_t *first, std::int64_t *last,
                   const std::int64_t *step, const std::int64_t *grain);
/// Waits until a stage's runs so far are done. If it and the caller's are divided, it need be done
/// only for the indices from `below` under the caller's share to `above` over it.
void quern_follow_(const std::int64_t *stage, const std::int64_t *below, const std::int64_t *above);
/// For a loop that folds, gives the bounds of the share's next block. When none is left, it waits
/// for all threads and returns 0.
std::int64_t quern_next_block_(std::int64_t *first, std::int64_t *last);
/// Leaves a scalar of 4 or 8 bytes that the block has folded.
void quern_give_(const void *part, const std::int64_t *bytes);
/// Goes through the blocks of all shares, in a fixed order. Returns 0 after the last.
std::int64_t quern_next_parts_();
/// Fetches the next scalar that that block has left.
void quern_take_(void *part, const std::int64_t *bytes);

/// Runs a graph of macrotasks. The body is called as for a tile whose `phase` is the task's number,
/// from 1, and declines to say that a branch fails. Returns 1, or 0 if it ran nothing because the
/// graph would save less than `leastGain` operations or the buffers cannot be had.
std::int64_t quern_schedule_(Body body, const Scheduler *scheduler, const std::int64_t *leastGain,
                             const std::int64_t *taskCount, const Task *tasks,
                             const std::int64_t *flags, const std::int64_t *count,
                             const Argument *arguments);

/// Called by an iteration that is about to report an error and stop. Returns once all earlier
/// iterations have finished, and never if one of them stops the program.
void quern_await_turn_();

/// Adds a value to the chunk's next record of output.
void quern_keep_(const void *value, const std::int64_t *bytes);
/// Makes the values kept since the last call a record of the output statement with this number.
void quern_end_record_(const std::int64_t *statement);
/// Gives the next value of the record that is being written out.
void quern_fetch_(void *value, const std::int64_t *bytes);

/// Called by an iteration that cannot go on in parallel. It leaves the chunk, unless a report has
/// begun.
void quern_abandon_();

/// Starts to bring a rectangle of elements into the cache. It is given by the addresses of its
/// first element and of that one's two neighbours, which need not be memory.
void quern_prefetch_(const std::int64_t *corner, const std::int64_t *below,
                     const std::int64_t *height, const std::int64_t *beside,
                     const std::int64_t *width);

/// Likewise, for a loop that is about to go from address `first` to `last`, and then on to other
/// lines, `pitch` bytes apart. `number` counts the loop's calls, from 0.
void quern_fetch_ahead_(const std::int64_t *first, const std::int64_t *last,
                        const std::int64_t *pitch, const std::int64_t *number);

/// For code that runs iterations as the lanes of vectors, and calls nothing else meanwhile. The
/// address of memory that is the thread's until its next call, or 0 if that cannot be had or would
/// be too much to gain from.
std::int64_t quern_lane_memory_(const std::int64_t *bytes);
/// Repeats each element, of 4 or 8 bytes, for each lane.
void quern_fill_lanes_(const std::int64_t *to, const std::int64_t *from, const std::int64_t *bytes,
                       const std::int64_t *size, const std::int64_t *lanes);
/// A number that the host compiler does not know.
std::int64_t quern_minus_one_();

/// 64 if the processor has AVX-512 F, VL, DQ and BW; or else 32 if it has AVX2; or else 16.
std::int64_t quern_vector_bytes_();

/// Returns 1 if the `bytes` bytes at `address` can be read, whatever `address` is, and otherwise 0.
std::int64_t quern_readable_(const std::int64_t *address, const std::int64_t *bytes);

/// Examines `count` consecutive integers of `width` bytes. With none, it gives min 0 and max -1.
/// `site` is any number that tells this call in the program from others.
void quern_inspect_(const std::int64_t *address, const std::int64_t *width,
                    const std::int64_t *count, const std::int64_t *flags, const std::int64_t *site,
                    Inspection *result);

void quern_forget_();

/// Returns 1 if no written interval among `count` Rows meets a row, nor any row a written interval.
/// Returns 0 if one does, or if finding out is not cheap beside `work` operations.
std::int64_t quern_disjoint_(const Rows *rows, const std::int64_t *count, const double *work);

/// Likewise, where the rows are the arrays that descriptors lead to, and each of `others` is one
/// interval. Also returns 0 unless each descriptor is null, or of a contiguous array as described.
std::int64_t quern_separate_(const Descriptors *tables, const std::int64_t *tableCount,
                             const Rows *others, const std::int64_t *otherCount,
                             const double *work);
}

} // namespace quern::runtime
