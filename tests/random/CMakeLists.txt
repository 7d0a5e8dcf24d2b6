function(random_test name seconds)
  add_test(NAME random/${name}
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --quern $<TARGET_FILE:quern> ${ARGN})
  set_tests_properties(random/${name} PROPERTIES TIMEOUT ${seconds})
endfunction()

random_test(loops 600 loops --seeds 12)
random_test(nests 600 nests --first 2 --census)
random_test(graphs 600 graphs --census)
random_test(columns 600 columns --seeds 4 --census)
random_test(mpi 600 loops --target mpi)
random_test(dsm 600 loops --target dsm --first 3 --seeds 1)
random_test(pages 600 nests --target dsm-pages --first 5 --seeds 1)
# One of its loops takes minutes to analyse unless isl's multiplications are counted.
random_test(budget 100 nests --first 353 --seeds 1)
