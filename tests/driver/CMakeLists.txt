quern_unit_test(driver_test SOURCES driver_test.cpp USES quern_driver)
