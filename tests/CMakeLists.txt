find_package(GTest REQUIRED)
include(GoogleTest)

# quern_unit_test(NAME SOURCES files... USES libraries...) declares one GoogleTest executable.
function(quern_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Each lit test is a ctest test, named by its path. `lit build/tests` also runs them all.
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
file(GLOB_RECURSE lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.test *.c *.f *.f90 *.F90)
list(FILTER lit_tests EXCLUDE REGEX "(^|/)Inputs/")
foreach(test IN LISTS lit_tests)
  add_test(NAME ${test}
           COMMAND ${LIT} -v -j1 --skip-test-time-recording ${CMAKE_CURRENT_BINARY_DIR}/${test})
  set_tests_properties(${test} PROPERTIES TIMEOUT 300 LABELS lit)
endforeach()
