# libLLVM exports a copy of isl of its own, so ours is linked statically and kept hidden.
find_library(ISL_LIBRARY libisl.a REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

quern_library(quern_analysis
  SOURCES
    analysis.cpp
    symbolic/work_limit.cpp symbolic/poly.cpp symbolic/values.cpp symbolic/sets.cpp
    program/call_graph.cpp program/effort.cpp program/indices.cpp program/first_calls.cpp program/idioms.cpp
    program/clocks.cpp program/liveness.cpp program/lower_bounds.cpp program/points_to.cpp
    program/readers.cpp program/repetition.cpp
    execution/constants.cpp execution/evaluate.cpp execution/execute.cpp execution/iterate.cpp
    execution/heap.cpp execution/integers.cpp execution/names.cpp execution/pointers.cpp
    execution/checks.cpp execution/memory.cpp execution/output.cpp
    execution/record.cpp execution/tables.cpp execution/trace.cpp
    procedures/call_regions.cpp procedures/program_regions.cpp
    regions/dependence.cpp regions/distrust.cpp regions/domains.cpp regions/regions.cpp regions/roots.cpp
    loops/context.cpp loops/cost.cpp loops/overlap.cpp loops/sharing.cpp loops/undo.cpp
    loops/boxes.cpp loops/footprint.cpp loops/frame.cpp loops/spans.cpp
    loops/statement.cpp loops/tables.cpp
    nests/accesses.cpp nests/asides.cpp nests/blocks.cpp nests/chain.cpp nests/contraction.cpp
    nests/memory.cpp nests/nest.cpp nests/partition.cpp nests/remains.cpp nests/sample.cpp nests/trends.cpp
    nests/scheduler.cpp nests/skeleton.cpp nests/stages.cpp nests/webs.cpp
    tasks/conflicts.cpp tasks/macrotasks.cpp
  USES quern_ir ${ISL_LIBRARY} ${GMP_LIBRARY})
target_include_directories(quern_analysis PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_link_options(quern_analysis INTERFACE LINKER:--exclude-libs,libisl.a)
# See symbolic/work_limit.h.
target_link_options(quern_analysis INTERFACE LINKER:--wrap=__gmpz_mul)
