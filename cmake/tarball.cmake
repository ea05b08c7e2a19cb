# CPack reads this for each kind of package. Only the tarball carries the shared libraries that klamm needs.

if(CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} klamm bundled /)
endif()
