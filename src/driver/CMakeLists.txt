quern_library(quern_driver
  SOURCES
    # Files, processes and the cache.
    support/cache.cpp support/process.cpp support/progress.cpp support/record.cpp
    support/supervision.cpp support/system.cpp
    # The user's compilers and their command lines.
    host/command.cpp host/flags.cpp host/flang.cpp host/host.cpp
    # A source as its compiler saw it.
    sources/c_text.cpp sources/modules.cpp sources/snapshot.cpp
    sources/source_text.cpp
    # Modules of which there is only gfortran's module file.
    foreign/declarations.cpp foreign/module_file.cpp foreign/stand_ins.cpp
    # From the objects of a link to a program with some of them replaced.
    link/link_inputs.cpp link/object_file.cpp link/ranks.cpp link/recompile.cpp
    link/relink.cpp link/whole_program.cpp
    link/link_record.cpp
    # Calling the compiler proper.
    isolation.cpp options.cpp
    # The commands: wrapped builds, and those that take FILES.
    launch/build.cpp launch/launcher.cpp
    files/file_set.cpp files/makefile.cpp files/readable_c.cpp files/translate.cpp
    files/database.cpp explain/explain.cpp
    # Comparing a program's sequential and parallel runs.
    check/assertions.cpp check/builds.cpp check/check.cpp check/comparison.cpp check/layer.cpp
    check/runs.cpp check/tracer.cpp
    # What a link on a shared memory adds.
    link/library_calls.cpp link/shared_memory.cpp
    # Running a program, and finding where its time went.
    profile/costs.cpp profile/places.cpp profile/profile.cpp profile/recording.cpp
    # Measuring the machine for the cost model.
    calibrate/calibrate.cpp calibrate/calibration.cpp calibrate/measure.cpp
  USES quern_compiler quern_runtime)

add_executable(quern main.cpp)
target_link_libraries(quern PRIVATE quern_driver)
target_compile_definitions(quern PRIVATE QUERN_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET quern POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink quern $<TARGET_FILE_DIR:quern>/quern-gfortran
  COMMAND ${CMAKE_COMMAND} -E create_symlink quern $<TARGET_FILE_DIR:quern>/quern-gcc)

# Quern finds the runtime beside itself: the library in lib/, and for `translate` the source in share/.
file(GLOB runtime_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/runtime/*.h ${PROJECT_SOURCE_DIR}/runtime/threads/*.h
     ${PROJECT_SOURCE_DIR}/runtime/threads/*.cpp ${PROJECT_SOURCE_DIR}/runtime/profile/*.h
     ${PROJECT_SOURCE_DIR}/runtime/profile/*.cpp ${PROJECT_SOURCE_DIR}/runtime/mpi/*
     ${PROJECT_SOURCE_DIR}/runtime/dsm/*.s)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/quern)
foreach(file IN LISTS runtime_files)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/share/quern/${file} COPYONLY)
endforeach()
add_dependencies(quern quern_check)
add_dependencies(quern quern_mpi quern_runtime quern_sampler)
