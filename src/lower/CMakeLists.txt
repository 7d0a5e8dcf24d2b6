quern_library(quern_lower
  SOURCES
    lower.cpp threads/body.cpp threads/chunk.cpp threads/copier.cpp threads/formulas.cpp
    threads/ends.cpp threads/job.cpp threads/journal.cpp threads/kernels.cpp threads/launcher.cpp threads/prelude.cpp threads/reductions.cpp
    lanes/kernel.cpp lanes/lanes.cpp ranks/regions.cpp tasks/tasks.cpp
    tiles/chains.cpp tiles/phases.cpp tiles/registers.cpp tiles/skeleton.cpp tiles/stages.cpp tiles/writer.cpp
  USES quern_plan)

