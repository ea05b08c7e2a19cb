cmake_minimum_required(VERSION 3.25)
project(klamm VERSION 0.2.0 DESCRIPTION "A deterministic simulator of Apache Kafka" LANGUAGES CXX)

option(KLAMM_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KLAMM_INSTALL "Install Klamm with the rest of the build" ${PROJECT_IS_TOP_LEVEL})
option(KLAMM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
set(KLAMM_PROFILE "" CACHE STRING "With GCC: `generate` builds a klamm that writes a profile, and `use` optimises by it")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

# Each layer includes only from those above it; tests/house_rules holds them to that.
klamm_layer(sim FOLDERS sim PUBLIC fmt::fmt PRIVATE Boost::context spdlog::spdlog PkgConfig::xxhash)
klamm_layer(protocol FOLDERS protocol PUBLIC klamm_sim
  PRIVATE PkgConfig::isal PkgConfig::xxhash ZLIB::ZLIB PkgConfig::lz4 PkgConfig::zstd PkgConfig::snappy)
klamm_layer(broker FOLDERS broker PUBLIC klamm_protocol)
klamm_layer(clients FOLDERS clients PUBLIC klamm_protocol
  PRIVATE ZLIB::ZLIB PkgConfig::avro nlohmann_json::nlohmann_json)
klamm_layer(check FOLDERS check PUBLIC klamm_protocol)
klamm_layer(world FOLDERS scenarios/world PUBLIC klamm_check klamm_clients PRIVATE klamm_broker)
klamm_layer(scenarios FOLDERS scenarios/script scenarios/fuzz scenarios/audit scenarios/diff scenarios/schema
  PUBLIC klamm_world
  PRIVATE yaml-cpp rapidcheck nlohmann_json::nlohmann_json)
klamm_layer(serve FOLDERS scenarios/serve PUBLIC klamm_scenarios PRIVATE nlohmann_json::nlohmann_json)
klamm_layer(api FOLDERS scenarios/api scenarios/testing PRIVATE klamm_scenarios rapidcheck)
klamm_layer(reports FOLDERS reports PUBLIC klamm_scenarios PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
klamm_layer(cli FOLDERS cli PUBLIC klamm_reports PRIVATE klamm_serve CLI11::CLI11)

include(cmake/library.cmake)
include(cmake/assets.cmake)
include(cmake/rule_notes.cmake)
include(cmake/public_library.cmake)
target_compile_definitions(klamm_scenarios PUBLIC KLAMM_VERSION="${PROJECT_VERSION}")

# A tenth of a run goes to the C library's malloc. Users of the library choose their own, and sanitizers bring theirs.
if(NOT KLAMM_SANITIZE)
  find_library(KLAMM_MIMALLOC mimalloc REQUIRED)
  set(klamm_allocator -Wl,--push-state,--no-as-needed ${KLAMM_MIMALLOC} -Wl,--pop-state)
endif()

add_executable(klamm cli/main.cpp)
target_link_libraries(klamm PRIVATE ${klamm_allocator} klamm_cli)
set_target_properties(klamm PROPERTIES EXPORT_NAME command)
add_executable(klamm::command ALIAS klamm)
add_subdirectory(preload)

if(KLAMM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()

if(KLAMM_INSTALL)
  include(cmake/install.cmake)
endif()
