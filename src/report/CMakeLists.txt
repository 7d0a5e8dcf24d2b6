quern_library(quern_report
  SOURCES messages.cpp names.cpp profile.cpp regions.cpp report.cpp tasks.cpp tiles.cpp wording.cpp
  USES quern_plan)
