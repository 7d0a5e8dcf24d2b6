quern_library(quern_report SOURCES regions.cpp report.cpp tiles.cpp wording.cpp USES quern_plan)
