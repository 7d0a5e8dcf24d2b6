quern_unit_test(frontend_test
  SOURCES calls_test.cpp control_test.cpp describe.cpp expressions_test.cpp files_test.cpp
          openmp_test.cpp storage_test.cpp
  USES quern_frontend)
