set(clang_sources expressions.cpp openmp.cpp parsed_file.cpp places.cpp statements.cpp symbols.cpp
                  uses.cpp)
find_library(CLANG_CPP clang-cpp HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)

quern_library(quern_frontend_c
  SOURCES ${clang_sources} builder.cpp frontend.cpp library.cpp linker.cpp loops.cpp order.cpp
          values.cpp
  USES quern_ir quern_frontend ${CLANG_CPP})

# Optimizing Clang's headers costs more time in each build than it saves in many runs.
set_source_files_properties(${clang_sources} PROPERTIES COMPILE_OPTIONS "-O0;-g0")
