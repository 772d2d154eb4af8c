# Ordinary cuDNN programs, to have something to trace. They use the RNN API of cuDNN 8 and 9.
if(CUDNN_MAJOR LESS 8)
  message(STATUS "The examples need cuDNN 8 or newer and are left out")
  return()
endif()

foreach(name lstm conv)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                                       "${CMAKE_CURRENT_BINARY_DIR}")
  # cuDNN 9 marks the legacy convolution API as deprecated.
  target_compile_options(example_${name} PRIVATE -Wno-deprecated-declarations)
  target_link_libraries(example_${name} PRIVATE CUDNN::cudnn CUDNN::cudart)
  # DT_RUNPATH, so that LD_LIBRARY_PATH can choose another cuDNN.
  target_link_options(example_${name} PRIVATE LINKER:--enable-new-dtags)
endforeach()
