add_test(NAME random/compare
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --quern $<TARGET_FILE:quern>)
set_tests_properties(random/compare PROPERTIES TIMEOUT 600)
