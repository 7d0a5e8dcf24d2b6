quern_library(quern_normalize SOURCES skips.cpp USES quern_ir)
