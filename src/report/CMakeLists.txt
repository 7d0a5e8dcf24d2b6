quern_library(quern_report SOURCES report.cpp wording.cpp USES quern_plan)
