# klamm::klamm is the library that users link. They see sdk/cpp/include/klamm/, and none of the rooms' headers.

target_include_directories(klamm_sdk PRIVATE sdk/cpp/include)
set_target_properties(klamm_sdk PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sdk/cpp/include>;$<INSTALL_INTERFACE:include>"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  EXPORT_NAME klamm)
add_library(klamm::klamm ALIAS klamm_sdk)
