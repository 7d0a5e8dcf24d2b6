quern_library(quern_report SOURCES regions.cpp report.cpp wording.cpp USES quern_plan)
