quern_library(quern_plan
  SOURCES
    plan.cpp callees.cpp distribution.cpp elision.cpp outlining.cpp races.cpp sequences.cpp
    lanes/algebra.cpp lanes/form.cpp lanes/guess.cpp lanes/inlining.cpp lanes/jumps.cpp lanes/lanes.cpp
    lanes/pointers.cpp lanes/precedence.cpp lanes/profit.cpp lanes/runs.cpp lanes/variation.cpp lanes/vectors.cpp
    lanes/webs.cpp
    nests/blocking.cpp nests/chaining.cpp nests/chains.cpp nests/interchange.cpp nests/exits.cpp nests/lockstep.cpp nests/phases.cpp
    nests/pipelining.cpp nests/registers.cpp nests/restructure.cpp nests/splitting.cpp
    nests/blocks.cpp nests/swaps.cpp nests/processor.cpp nests/versions.cpp
  tasks/atlas.cpp tasks/graph.cpp tasks/nesting.cpp tasks/search.cpp tasks/study.cpp
  USES quern_analysis)
