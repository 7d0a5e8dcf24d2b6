quern_library(quern_normalize SOURCES dispatch.cpp languages.cpp lending.cpp skips.cpp USES quern_ir)
