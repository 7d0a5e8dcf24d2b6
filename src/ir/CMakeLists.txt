quern_library(quern_ir SOURCES build.cpp relays.cpp temporaries.cpp variables.cpp walk.cpp)
