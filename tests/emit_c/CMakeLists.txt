quern_unit_test(emit_c_test
  SOURCES preludes_test.cpp procedures_test.cpp support.cpp
  USES quern_emit_c)
target_compile_definitions(emit_c_test PRIVATE QUERN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
