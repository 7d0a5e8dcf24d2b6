quern_library(quern_plan SOURCES plan.cpp outlining.cpp races.cpp USES quern_analysis)
