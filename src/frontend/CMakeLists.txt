set(flang_sources fortran/entries.cpp
                  fortran/openmp.cpp fortran/output.cpp fortran/parsed_file.cpp
                  fortran/statements.cpp fortran/work_arrays.cpp
                  fortran/survey.cpp fortran/symbols.cpp fortran/syntax.cpp fortran/typed.cpp)

foreach(part Semantics Evaluate Parser Support Decimal)
  find_library(FLANG_${part} libFortran${part}.a HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
  list(APPEND flang_libraries ${FLANG_${part}})
endforeach()

quern_library(quern_frontend
  SOURCES ${flang_sources} directives.cpp fortran/arrays.cpp fortran/assignments.cpp fortran/associations.cpp
          fortran/calls.cpp fortran/conformance.cpp fortran/counters.cpp fortran/downcasts.cpp fortran/hoisting.cpp
          fortran/records.cpp fortran/tables.cpp
          fortran/elementals.cpp fortran/expressions.cpp fortran/frontend.cpp
          fortran/independence.cpp fortran/intrinsic_modules.cpp fortran/intrinsics.cpp
          fortran/jumps.cpp fortran/layout.cpp fortran/linear.cpp fortran/linker.cpp
          fortran/objects.cpp fortran/products.cpp fortran/reductions.cpp
          fortran/sites.cpp fortran/source_text.cpp
          fortran/structures.cpp fortran/temporaries.cpp fortran/transformations.cpp fortran/units.cpp
          fortran/variables.cpp
  USES quern_ir ${flang_libraries} quadmath)

# Flang's headers are not valid C++20, and optimizing their templates would double the build time.
set_target_properties(quern_frontend PROPERTIES CXX_STANDARD 17)
set_source_files_properties(${flang_sources} PROPERTIES COMPILE_OPTIONS "-O0;-g0")
target_compile_definitions(quern_frontend PRIVATE FLANG_LITTLE_ENDIAN=1
                           QUERN_INTRINSIC_MODULES="${LLVM_INCLUDE_DIR}/flang")
