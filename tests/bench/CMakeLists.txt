add_test(NAME bench/harness COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/harness_test.py)
set_tests_properties(bench/harness PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
