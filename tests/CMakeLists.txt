if(CUDNN_FOUND)
  add_subdirectory(sim)
endif()
