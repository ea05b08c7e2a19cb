# `cpack` makes a Debian package and a tarball in packages/ of the build folder.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME klamm-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Klamm project")
set(CPACK_PACKAGE_DESCRIPTION "Runs Kafka's brokers and clients on a simulated network, clock and disk.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/tarball.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libssl3)
# Only the C++ library needs these: they are what ./dev installs to build Klamm.
block(PROPAGATE CPACK_DEBIAN_PACKAGE_SUGGESTS)
  file(READ ${PROJECT_SOURCE_DIR}/dev script)
  string(REGEX MATCH "build_packages=\\([^)]*" listed "${script}")
  string(REGEX MATCHALL "[a-z0-9.+-]+-dev|pkg-config" packages "${listed}")
  list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
endblock()

include(CPack)
