quern_unit_test(analysis_test SOURCES poly_test.cpp sets_test.cpp values_test.cpp USES quern_analysis)
