quern_library(quern_driver
  SOURCES build.cpp cache.cpp command.cpp file_set.cpp flags.cpp host.cpp isolation.cpp launcher.cpp
          link_inputs.cpp makefile.cpp modules.cpp object_file.cpp options.cpp process.cpp
          recompile.cpp record.cpp relink.cpp snapshot.cpp source_text.cpp system.cpp translate.cpp
          whole_program.cpp
  USES quern_compiler)

add_executable(quern main.cpp)
target_link_libraries(quern PRIVATE quern_driver)
target_compile_definitions(quern PRIVATE QUERN_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET quern POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink quern $<TARGET_FILE_DIR:quern>/quern-gfortran
  COMMAND ${CMAKE_COMMAND} -E create_symlink quern $<TARGET_FILE_DIR:quern>/quern-gcc)

# Quern finds the runtime beside itself: the library in lib/, and for `translate` the source in share/.
file(GLOB runtime_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/runtime/*.h ${PROJECT_SOURCE_DIR}/runtime/threads/*.h
     ${PROJECT_SOURCE_DIR}/runtime/threads/*.cpp)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/quern)
foreach(file IN LISTS runtime_files)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/share/quern/${file} COPYONLY)
endforeach()
add_dependencies(quern quern_runtime)
