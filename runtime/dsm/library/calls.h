// Calls of library functions that cannot simply be made: see Manner.
//
// The stack is shared, so any pointer among the arguments means the same on rank 0, and a call
// needs no description but its registers.
#pragma once

#include "../../threads/machine.h"
#include "../../threads/waiting.h"

#include <array>
#include <cstdio>

namespace quern::runtime::dsm {

struct Call;

/// Between a thread of another rank and its proxy on rank 0. A Fortran unit stays locked from one
/// call to the next, so each needs its own.
struct alignas(CacheLine) Line {
  void ask(Call *next) {
    call = next;
    questions.add();
  }

  Call *call = nullptr;
  Events questions;
  Events answers;
};

void startProxy(Line &line);

using Streams = std::array<FILE *, 3>;

inline Streams standardStreams() { return {stdin, stdout, stderr}; }

/// Until then all calls are simply made.
void startDiverting(const Streams &ofRankZero);

} // namespace quern::runtime::dsm
