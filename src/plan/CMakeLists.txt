quern_library(quern_plan SOURCES plan.cpp outlining.cpp USES quern_analysis)
