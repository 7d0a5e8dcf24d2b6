quern_library(quern_normalize SOURCES dispatch.cpp languages.cpp lending.cpp skips.cpp updates.cpp
              USES quern_ir)
