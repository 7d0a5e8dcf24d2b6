# Only the builds in which `quern check` tests a hint link this.
add_library(quern_check STATIC watch.cpp)
set_target_properties(quern_check PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE ON)
target_compile_options(quern_check PRIVATE -O2 -fno-exceptions -fno-rtti)
