quern_unit_test(emit_test
  SOURCES expressions_test.cpp preludes_test.cpp procedures_test.cpp support.cpp
  USES quern_emit)
