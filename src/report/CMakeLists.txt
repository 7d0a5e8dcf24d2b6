quern_library(quern_report
  SOURCES drawing.cpp page.cpp
          messages.cpp names.cpp profile.cpp regions.cpp report.cpp tasks.cpp tiles.cpp wording.cpp
  USES quern_plan)
