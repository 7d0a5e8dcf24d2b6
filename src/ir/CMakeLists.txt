quern_library(quern_ir SOURCES build.cpp walk.cpp)
