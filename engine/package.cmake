# `cmake --install BUILD --component library` gives find_package(resolvent).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/resolvent)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/resolvent)

foreach(part term syntax compiler database machine native library analysis solver protocol server)
  if(TARGET resolvent_${part})
    set_target_properties(resolvent_${part} PROPERTIES EXPORT_NAME ${part})
    install(TARGETS resolvent_${part} EXPORT resolvent COMPONENT library
            INCLUDES DESTINATION ${headers})
  endif()
endforeach()
foreach(folder engine protocol server)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} DESTINATION ${headers} COMPONENT library OPTIONAL
          FILES_MATCHING PATTERN "*.hpp")
endforeach()

install(EXPORT resolvent NAMESPACE resolvent:: FILE resolvent-targets.cmake DESTINATION ${package}
        COMPONENT library)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/resolvent-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/resolvent-config.cmake
              ${PROJECT_BINARY_DIR}/resolvent-config-version.cmake
        DESTINATION ${package} COMPONENT library)
