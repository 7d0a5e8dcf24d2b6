cmake_minimum_required(VERSION 3.25)
project(Quern VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# Hits do not depend on the build folder, and precompiled headers are cached too.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld)

# quern_library(NAME SOURCES files... USES libraries...) declares one layer of the compiler.
function(quern_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${name} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${name} PUBLIC ${ARG_USES} LLVM)
endfunction()

# In dependency order: a layer uses only those above it.
add_subdirectory(runtime)
add_subdirectory(runtime/check)
add_subdirectory(src/ir)
add_subdirectory(src/frontend)
add_subdirectory(src/frontend/c)
add_subdirectory(src/normalize)
add_subdirectory(src/analysis)
add_subdirectory(src/plan)
add_subdirectory(src/lower)
add_subdirectory(src/emit)
add_subdirectory(src/emit/c)
add_subdirectory(src/report)
add_subdirectory(src/compiler)
add_subdirectory(src/driver)

enable_testing()
add_subdirectory(tests)
