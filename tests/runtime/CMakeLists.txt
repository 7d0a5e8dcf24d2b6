quern_unit_test(runtime_test
  SOURCES blas_test.cpp cuts_test.cpp governor_test.cpp inspect_test.cpp lockstep_test.cpp pace_test.cpp
          run_test.cpp tasks_test.cpp team_test.cpp tiles_test.cpp
  USES quern_runtime)

# A process has one team, so each size takes a run of its own.
foreach(threads 1 2 3 7 16)
  add_test(NAME runtime/threads-${threads} COMMAND runtime_test)
  set_tests_properties(runtime/threads-${threads} PROPERTIES
    ENVIRONMENT OMP_NUM_THREADS=${threads} TIMEOUT 300)
endforeach()

add_test(NAME runtime/links-without-the-c++-library
  COMMAND sh -c "gfortran \"$0\" -Wl,--whole-archive \"$1\" -Wl,--no-whole-archive -pthread -o caller && ./caller"
          ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/caller.f90 $<TARGET_FILE:quern_runtime>)

# The same tests under ThreadSanitizer, with the runtime compiled into them.
get_target_property(test_sources runtime_test SOURCES)
get_target_property(runtime_sources quern_runtime SOURCES)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
add_executable(runtime_tsan_test sanitizer.cpp ${test_sources} ${runtime_sources})
set_target_properties(runtime_tsan_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(runtime_tsan_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(runtime_tsan_test PRIVATE -fsanitize=thread -O1 -g)
target_link_options(runtime_tsan_test PRIVATE -fsanitize=thread)
target_link_libraries(runtime_tsan_test PRIVATE GTest::gmock GTest::gtest_main)
add_test(NAME runtime/thread-sanitizer COMMAND runtime_tsan_test)
add_test(NAME runtime/thread-sanitizer-profiled
  COMMAND sh -c "rm -f tsan.json && \"$0\" profile --timeline=tsan.json \"$1\""
          $<TARGET_FILE:quern> $<TARGET_FILE:runtime_tsan_test>)
set_tests_properties(runtime/thread-sanitizer PROPERTIES ENVIRONMENT OMP_NUM_THREADS=3 TIMEOUT 300)
set_tests_properties(runtime/thread-sanitizer-profiled PROPERTIES
  ENVIRONMENT OMP_NUM_THREADS=2 TIMEOUT 300)
