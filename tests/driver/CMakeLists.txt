quern_unit_test(driver_test SOURCES check_test.cpp driver_test.cpp fuzz_test.cpp USES quern_driver)
