cmake_minimum_required(VERSION 3.25)
project(klamm VERSION 0.6.0 DESCRIPTION "A deterministic simulator of Apache Kafka" LANGUAGES CXX)

option(KLAMM_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KLAMM_INSTALL "Install Klamm with the rest of the build" ${PROJECT_IS_TOP_LEVEL})
option(KLAMM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
set(KLAMM_PROFILE "" CACHE STRING "With GCC: `generate` builds a klamm that writes a profile, and `use` optimises by it")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/room.cmake)

# Only the program needs this, for Base64. The shared one would add over a millisecond to its start, so TLS and SASL
# load it when they are used (protocol/security/openssl.h).
find_library(KLAMM_CRYPTO libcrypto.a REQUIRED)

# Each room includes only from those before it; tests/house_rules holds them to that.
klamm_room(sim PUBLIC fmt::fmt PRIVATE Boost::context spdlog::spdlog PkgConfig::xxhash
  WITHOUT sim/text sim/live sim/guest)
klamm_room(text FOLDER sim/text PUBLIC klamm_sim PRIVATE utf8cpp)
klamm_room(live FOLDER sim/live PUBLIC klamm_text)
klamm_room(guest FOLDER sim/guest PUBLIC klamm_text PRIVATE PkgConfig::elf WITHOUT sim/guest/preload)
klamm_room(protocol PUBLIC klamm_text
  PRIVATE PkgConfig::isal PkgConfig::xxhash ZLIB::ZLIB PkgConfig::lz4 PkgConfig::zstd PkgConfig::snappy
  nlohmann_json::nlohmann_json)
klamm_room(broker PUBLIC klamm_protocol PRIVATE PkgConfig::re2 utf8cpp)
klamm_room(clients PUBLIC klamm_protocol PRIVATE ZLIB::ZLIB PkgConfig::avro nlohmann_json::nlohmann_json)
klamm_room(check PUBLIC klamm_protocol PRIVATE utf8cpp nlohmann_json::nlohmann_json)
klamm_room(scenarios PUBLIC klamm_check klamm_clients
  PRIVATE klamm_broker klamm_guest PkgConfig::xxhash utf8cpp yaml-cpp nlohmann_json::nlohmann_json)
klamm_room(search PUBLIC klamm_scenarios PRIVATE rapidcheck nlohmann_json::nlohmann_json)
klamm_room(serve PUBLIC klamm_scenarios klamm_live PRIVATE nlohmann_json::nlohmann_json)
klamm_room(audit PUBLIC klamm_search PRIVATE PkgConfig::re2 utf8cpp nlohmann_json::nlohmann_json)
klamm_room(sdk FOLDER sdk/cpp PRIVATE klamm_search rapidcheck)
klamm_room(reports PUBLIC klamm_audit PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB ${KLAMM_CRYPTO})
klamm_room(cli PUBLIC klamm_reports klamm_serve PRIVATE CLI11::CLI11)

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
add_subdirectory(sim/guest/preload)

if(KLAMM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(KLAMM_INSTALL)
  include(cmake/install.cmake)
endif()
