# `cmake --install BUILD --component program` installs the executables, and `cpack` builds a Debian
# package of them in BUILD/packages.
include(GNUInstallDirs)
install(TARGETS resolvent COMPONENT program)
cmake_path(SET full_destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/${RESOLVENT_FULL_DIRECTORY})
install(TARGETS resolvent_full DESTINATION ${full_destination} COMPONENT program)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program FILES_MATCHING PATTERN "*.md" PATTERN "*.png"
        PATTERN "*.svg"
        PATTERN example EXCLUDE PATTERN reference EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} resolvent program /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The resolvent maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Prolog query server and command line")
set(CPACK_PACKAGE_DESCRIPTION "Runs Prolog queries over REST and WebSocket or in a terminal,
with time and memory limits and without access to the host.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
