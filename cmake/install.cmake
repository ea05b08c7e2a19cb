# What `cmake --install` and CPack deliver. The tree can be moved: every path in it is relative.

set(private_libraries lib/klamm)

# Lists the layers that a target links, directly or not, with the target itself.
function(klamm_layers_of target result)
  set(layers ${target})
  get_target_property(linked ${target} LINK_LIBRARIES)
  list(FILTER linked INCLUDE REGEX "^klamm_")
  foreach(layer IN LISTS linked)
    klamm_layers_of(${layer} below)
    list(APPEND layers ${below})
  endforeach()
  list(REMOVE_DUPLICATES layers)
  set(${result} ${layers} PARENT_SCOPE)
endfunction()

# For the tarball's own copies of the shared libraries. Unlike a RUNPATH, an RPATH also serves their dependencies.
set_target_properties(klamm PROPERTIES INSTALL_RPATH $ORIGIN/../${private_libraries} BUILD_WITH_INSTALL_RPATH ON)
target_link_options(klamm PRIVATE LINKER:--disable-new-dtags)

klamm_layers_of(klamm_sdk layers)
install(TARGETS klamm EXPORT klamm RUNTIME_DEPENDENCY_SET shared_libraries RUNTIME DESTINATION bin)
install(TARGETS ${layers} EXPORT klamm ARCHIVE DESTINATION ${private_libraries})
if(KLAMM_PROFILE STREQUAL use)
  # Given these sections, GCC would optimise all of Klamm again at each link of a user's test.
  foreach(layer IN LISTS layers)
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_OBJCOPY}\" -R .gnu.lto_* -R .gnu.debuglto_*
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${private_libraries}/$<TARGET_FILE_NAME:${layer}>\")")
  endforeach()
endif()
if(TARGET klamm_preload)
  install(TARGETS klamm_preload LIBRARY DESTINATION ${private_libraries})
endif()
install(DIRECTORY sdk/cpp/include/klamm DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/klamm)
install(FILES LICENSE DESTINATION share/doc/klamm)
install(RUNTIME_DEPENDENCY_SET shared_libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so"
  LIBRARY DESTINATION ${private_libraries} COMPONENT bundled EXCLUDE_FROM_ALL)
# These are loaded by name, so no scan finds them.
foreach(name IN ITEMS ssl crypto)
  find_library(KLAMM_SHARED_${name} lib${name}.so REQUIRED)
  file(REAL_PATH ${KLAMM_SHARED_${name}} library)
  install(FILES ${library} DESTINATION ${private_libraries} COMPONENT bundled EXCLUDE_FROM_ALL)
endforeach()

include(CMakePackageConfigHelpers)
# A project that asks for an earlier 0.x gets this one: the C++ library only grows.
write_basic_package_version_file(klamm-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT klamm NAMESPACE klamm:: FILE targets.cmake DESTINATION lib/cmake/klamm)
install(FILES cmake/klamm-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/klamm-config-version.cmake
  DESTINATION lib/cmake/klamm)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()
