add_test(NAME random/compare
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --quern $<TARGET_FILE:quern>)
set_tests_properties(random/compare PROPERTIES TIMEOUT 600)

add_test(NAME random/nests
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/nests/compare.py --quern $<TARGET_FILE:quern>
    --first 2 --programs 3 --census)
set_tests_properties(random/nests PROPERTIES TIMEOUT 600)

add_test(NAME random/graphs
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/nests/compare.py --quern $<TARGET_FILE:quern>
    --graphs --programs 3 --census)
set_tests_properties(random/graphs PROPERTIES TIMEOUT 600)

# One of its loops takes minutes to analyse unless isl's multiplications are counted.
add_test(NAME random/budget
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/nests/compare.py --quern $<TARGET_FILE:quern>
    --first 353 --programs 1)
set_tests_properties(random/budget PROPERTIES TIMEOUT 100)

add_test(NAME random/ranks
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --quern $<TARGET_FILE:quern> --programs 3)
set_tests_properties(random/ranks PROPERTIES
  TIMEOUT 600 ENVIRONMENT "QUERN_FLAGS=--target=mpi;MPICC=mpicc.openmpi")
