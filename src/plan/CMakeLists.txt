quern_library(quern_plan
  SOURCES
    plan.cpp outlining.cpp races.cpp
    nests/blocking.cpp nests/chaining.cpp nests/chains.cpp nests/interchange.cpp nests/phases.cpp
    nests/pipelining.cpp nests/registers.cpp nests/restructure.cpp nests/splitting.cpp
    nests/swaps.cpp nests/target.cpp nests/versions.cpp
  USES quern_analysis)
