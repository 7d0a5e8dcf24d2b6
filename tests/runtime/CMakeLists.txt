quern_unit_test(runtime_test
  SOURCES blas_test.cpp cuts_test.cpp inspect_test.cpp run_test.cpp team_test.cpp
          tiles_test.cpp
  USES quern_runtime)

# A process has one team, so each size takes a run of its own.
foreach(threads 1 3 16)
  add_test(NAME runtime/threads-${threads} COMMAND runtime_test)
  set_tests_properties(runtime/threads-${threads} PROPERTIES
    ENVIRONMENT OMP_NUM_THREADS=${threads} TIMEOUT 300)
endforeach()

add_test(NAME runtime/links-without-the-c++-library
  COMMAND sh -c "gfortran \"$0\" -Wl,--whole-archive \"$1\" -Wl,--no-whole-archive -pthread -o caller && ./caller"
          ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/caller.f90 $<TARGET_FILE:quern_runtime>)
