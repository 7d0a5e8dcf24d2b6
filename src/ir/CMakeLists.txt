quern_library(quern_ir SOURCES build.cpp line_marker.cpp relays.cpp tables.cpp temporaries.cpp variables.cpp walk.cpp)
