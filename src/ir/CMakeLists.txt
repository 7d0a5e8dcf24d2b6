quern_library(quern_ir SOURCES build.cpp variables.cpp walk.cpp)
