# klamm::klamm is the library that users link. They see include/klamm/, and none of the layers' headers.

target_include_directories(klamm_api PRIVATE include)
set_target_properties(klamm_api PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>;$<INSTALL_INTERFACE:include>"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  EXPORT_NAME klamm)
add_library(klamm::klamm ALIAS klamm_api)
