find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(STATUS "The man pages are left out, for want of lowdown; read them in docs/man")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.md)
set(pages "")
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  string(TOUPPER ${name} title)
  set(page "${CMAKE_CURRENT_BINARY_DIR}/${name}.1")
  # "Smart" typography would turn the two hyphens of an option into a dash.
  add_custom_command(
    OUTPUT "${page}"
    COMMAND "${LOWDOWN}" -s -Tman --out-no-smarty -M title=${title} -M section=1
            -M "source=dnntrace ${PROJECT_VERSION}" -o "${page}" "${source}"
    COMMAND sed -i -E -f "${CMAKE_CURRENT_SOURCE_DIR}/roff.sed" "${page}"
    DEPENDS "${source}" roff.sed
    VERBATIM)
  list(APPEND pages "${page}")
endforeach()
add_custom_target(man ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
