// The ways to restructure a nest. Each gives nothing if it is illegal, or cannot pay.
#pragma once

#include "plan/nests/phases.h"
#include "plan/nests/restructure.h"

namespace quern::plan {

/// Gives the heaviest update a register tile, and the statements around it phases of their own.
std::optional<Tiling> tileForRegisters(PhaseMaker &maker);

/// `phase` is a pipeline of the whole nest.
std::optional<Tiling> judgePipeline(PhaseMaker &maker, Phase phase);

/// Runs loops that share arrays one part at a time, for several steps if they are in a time loop.
/// Unless `stops` is null, the chain runs only where a sample shows that to be false.
Restructuring tileAsChain(PhaseMaker &maker, bool isSequence, const ir::Variable *stops);

/// Keeps the threads in a time loop of short parallel loops, with only the waits that it needs.
std::optional<Tiling> tileInLockstep(PhaseMaker &maker);

/// Runs the statements that must stay sequential apart from the rest.
std::optional<Tiling> splitOff(PhaseMaker &maker);

} // namespace quern::plan
