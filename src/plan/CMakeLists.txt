quern_library(quern_plan SOURCES plan.cpp outlining.cpp races.cpp
    nests/chains.cpp nests/interchange.cpp nests/registers.cpp nests/restructure.cpp nests/swaps.cpp
    nests/target.cpp nests/versions.cpp USES quern_analysis)
