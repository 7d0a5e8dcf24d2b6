quern_unit_test(frontend_c_test SOURCES frontend_c_test.cpp ../frontend/describe.cpp
                USES quern_frontend_c)
