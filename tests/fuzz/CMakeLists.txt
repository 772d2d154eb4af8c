# A project of its own, since everything under test must be built by clang for libFuzzer; see `run`.
cmake_minimum_required(VERSION 3.18)
project(dnntrace_fuzz C)
get_filename_component(root ../.. ABSOLUTE)

set(BUILD_TESTING OFF CACHE BOOL "")
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer-no-link,address,undefined)
add_subdirectory("${root}" dnntrace EXCLUDE_FROM_ALL)

file(GLOB verbs CONFIGURE_DEPENDS "${root}/analyzer/cli/*.c")
list(REMOVE_ITEM verbs "${root}/analyzer/cli/main.c")
add_library(verbs STATIC verbs.c ${verbs})
target_link_libraries(verbs PUBLIC analyzer)

foreach(name log saved plan)
  add_executable(fuzz_${name} ${name}.c)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_log PRIVATE verbs)
target_link_libraries(fuzz_saved PRIVATE verbs)

# Of state/, only what these call is kept: the rest needs the whole shim.
foreach(file graph/scan graph/restore graph/node graph/summary state/tensor)
  target_sources(fuzz_plan PRIVATE "${root}/shim/${file}.c")
endforeach()
target_include_directories(fuzz_plan PRIVATE "${root}/shim")
target_compile_options(fuzz_plan PRIVATE -ffunction-sections -fdata-sections)
target_link_options(fuzz_plan PRIVATE -Wl,--gc-sections,-z,start-stop-gc)
target_link_libraries(fuzz_plan PRIVATE vocabulary)
