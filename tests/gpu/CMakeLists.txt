# The checks that need a GPU. Their results go to a new folder under this one.
add_test(NAME gpu COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" --dnntrace $<TARGET_FILE:dnntrace>)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 RUN_SERIAL ON)
