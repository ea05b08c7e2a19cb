# The library that Klamm loads into a scenario's programs. It lives in their processes, so it needs nothing but the
# C library and is never instrumented.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
endif()

foreach(options COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(inherited ${options})
  list(FILTER inherited EXCLUDE REGEX "sanitize|profile|lto")
  set_directory_properties(PROPERTIES ${options} "${inherited}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(klamm_preload MODULE ${sources})
klamm_group_by_folder(klamm_preload)
target_include_directories(klamm_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(klamm_preload PRIVATE
  -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
# It must be in control before any other library's constructor runs.
target_link_options(klamm_preload PRIVATE LINKER:-z,initfirst,-z,now,-z,defs,--as-needed)
set_target_properties(klamm_preload PROPERTIES
  OUTPUT_NAME klamm-preload LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
add_dependencies(klamm klamm_preload)
