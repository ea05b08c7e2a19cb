# Compiles the files of scenarios/library/ into klamm_scenarios. The source is written while configuring: a build rule
# would make every object of the layer wait for the layers above it.

block()
  set(folder ${PROJECT_SOURCE_DIR}/scenarios/library)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.yaml)
  list(TRANSFORM names REPLACE "\\.yaml$" "")
  list(SORT names)
  list(LENGTH names count)
  set(rows "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.yaml)
    file(READ ${folder}/${name}.yaml text)
    string(APPEND rows "    {\"${name}\", R\"klamm_yaml(${text})klamm_yaml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT library.cpp @ONLY CONTENT [[
// Written by cmake/library.cmake.
#include "scenarios/file/library.h"

#include <array>

std::span<const klamm::scenarios::BuiltIn> klamm::scenarios::library() {
  static constexpr std::array<BuiltIn, @count@> built_ins{{
@rows@  }};
  return built_ins;
}
]])
  target_sources(klamm_scenarios PRIVATE ${PROJECT_BINARY_DIR}/library.cpp)
endblock()
