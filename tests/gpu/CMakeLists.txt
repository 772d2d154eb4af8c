# The checks that need a GPU. They are installed too, to be carried to a machine that has one.
install(DIRECTORY ./ DESTINATION share/dnntrace/gpu-tests USE_SOURCE_PERMISSIONS
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

# Results go to a new folder under this one.
add_test(NAME gpu COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" --dnntrace $<TARGET_FILE:dnntrace>)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 RUN_SERIAL ON)
