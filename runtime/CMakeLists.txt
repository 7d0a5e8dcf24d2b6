# It also builds alone, with no LLVM: cmake -S runtime -B FOLDER
if(NOT PROJECT_NAME)
  cmake_minimum_required(VERSION 3.16)
  project(QuernRuntime LANGUAGES C CXX)
endif()

# Users' programs link this library with their own compiler, so it needs no C++ library, and is
# optimized whatever the build type.
add_library(quern_runtime STATIC
  profile/attach.cpp
  profile/timers.cpp
  threads/blas.cpp
  threads/call.cpp
  threads/chain.cpp
  threads/crew.cpp
  threads/cuts.cpp
  threads/disjoint.cpp
  threads/faults.cpp
  threads/graph.cpp
  threads/grid.cpp
  threads/inspect.cpp
  threads/journal.cpp
  threads/lanes.cpp
  threads/lockstep.cpp
  threads/loop.cpp
  threads/machine.cpp
  threads/mailbox.cpp
  threads/nest.cpp
  threads/pace.cpp
  threads/pages.cpp
  threads/pipeline.cpp
  threads/prefetch.cpp
  threads/probe.cpp
  threads/run.cpp
  threads/seams.cpp
  threads/stages.cpp
  threads/tasks.cpp
  threads/team.cpp
  threads/tiles.cpp
  threads/trial.cpp
  threads/turn.cpp
  threads/vectors.cpp
  threads/waiting.cpp)
set_target_properties(quern_runtime PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE ON)
target_compile_options(quern_runtime PRIVATE -O2 -fno-exceptions -fno-rtti -fvisibility=hidden)
target_include_directories(quern_runtime PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_options(quern_runtime INTERFACE -pthread)

# For --target=mpi. The link compiles mpi/transport.c for the user's MPI; here it is only checked.
add_library(quern_mpi STATIC
  mpi/arrays.cpp mpi/cluster.cpp mpi/directory.cpp mpi/exchange.cpp mpi/faults.cpp mpi/files.cpp
  mpi/follower.cpp mpi/guard.cpp mpi/heap.cpp mpi/job.cpp mpi/launch.cpp mpi/leader.cpp
  mpi/ledger.cpp mpi/openmp.cpp mpi/order.cpp mpi/pipeline.cpp mpi/placement.cpp mpi/plan.cpp
  mpi/launcher.cpp mpi/post.cpp mpi/tiles.cpp mpi/twins.cpp
  mpi/ranges.cpp mpi/regions.cpp mpi/repertoire.cpp mpi/scans.cpp mpi/space.cpp mpi/spread.cpp
  mpi/start.cpp mpi/traffic.cpp mpi/watches.cpp mpi/worker.cpp)
set_target_properties(quern_mpi PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE ON)
target_compile_options(quern_mpi PRIVATE -O2 -fno-exceptions -fno-rtti -fvisibility=hidden)
target_link_libraries(quern_mpi PUBLIC quern_runtime)

# For --target=dsm, on x86-64. It has its own OpenMP, and shares some files with the above.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB_RECURSE dsm_sources CONFIGURE_DEPENDS dsm/*.cpp)
  add_library(quern_dsm STATIC ${dsm_sources}
    mpi/faults.cpp mpi/launcher.cpp mpi/job.cpp mpi/ledger.cpp mpi/ranges.cpp mpi/regions.cpp
    mpi/tiles.cpp)
  set_target_properties(quern_dsm PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
    CXX_STANDARD 17)
  target_compile_options(quern_dsm PRIVATE
    -O2 -fPIE -fno-exceptions -fno-rtti -fvisibility=hidden -ftls-model=local-exec)
  target_link_libraries(quern_dsm PUBLIC quern_runtime)
  add_dependencies(quern_mpi quern_dsm)
endif()

find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  add_library(quern_transport OBJECT mpi/transport.c)
  target_link_libraries(quern_transport PRIVATE MPI::MPI_C)
endif()

# `quern profile` preloads this. It is never linked into a program.
add_library(quern_sampler MODULE profile/attach.cpp sampler/sampler.cpp)
set_target_properties(quern_sampler PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  CXX_STANDARD 17)
target_compile_options(quern_sampler PRIVATE -O2 -fno-exceptions -fno-rtti -fvisibility=hidden)
target_link_options(quern_sampler PRIVATE LINKER:--as-needed,-z,now,-z,defs)
