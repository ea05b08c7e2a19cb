# For find_package(klamm): the library klamm::klamm and the program klamm::command.

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(klamm_FOUND FALSE)
  set(klamm_NOT_FOUND_MESSAGE "Klamm needs CMake 3.25 or later")
  return()
endif()

# The library is static, so its user links what it depends on. The block keeps their variables out of the project.
block()
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
endblock()
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
