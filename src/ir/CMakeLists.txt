quern_library(quern_ir SOURCES build.cpp relays.cpp variables.cpp walk.cpp)
