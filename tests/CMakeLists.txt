find_package(GTest REQUIRED)

# The sanitizers are a hundred times slower, and leave the breadth of a property to the optimised build.
set(property_cases 100)
if(KLAMM_SANITIZE)
  set(property_cases 25)
endif()

# klamm_test(FOLDER LIBRARY...) makes test_FOLDER from every source under tests/FOLDER.
function(klamm_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE "/" "_" target test_${folder})
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gtest_main GTest::gmock rapidcheck)
  klamm_group_by_folder(${target})
  # Tests spend their time in the layers; optimising the tests themselves only slows the build.
  target_compile_options(${target} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=${property_cases}")
endfunction()

klamm_test(sim klamm_sim)
klamm_test(protocol/wire klamm_protocol)
klamm_test(protocol/settings klamm_protocol)
klamm_test(protocol/rpc klamm_protocol)
klamm_test(broker/log klamm_broker)
klamm_test(broker/replication klamm_broker)
klamm_test(broker/controller klamm_broker)
klamm_test(broker/groups klamm_broker)
klamm_test(broker/share klamm_broker)
klamm_test(broker/transactions klamm_broker)
klamm_test(clients/producer klamm_clients)
klamm_test(clients/consumer klamm_scenarios)
klamm_test(clients/schemas klamm_scenarios)
klamm_test(check klamm_check)
klamm_test(scenarios/file klamm_scenarios)
klamm_test(scenarios/run klamm_scenarios)
klamm_test(search klamm_search)
klamm_test(sdk/cpp klamm::klamm)
klamm_test(reports klamm_reports nlohmann_json::nlohmann_json)

add_subdirectory(bench)
if(KLAMM_SANITIZE AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_subdirectory(fuzzers)
endif()

# These drive other programs, or need an optimised build's speed. The sanitizers' run leaves them out.
set(outside_folders
  search
  hunt
  pages
  sdk/python
  examples
  install
  serve
  guests
  real
)

# Each Python file is a test of its own, so that ctest can run them side by side. ./dev puts a python3 that has
# tests/requirements.txt first on the PATH.
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py sdk/*/test_*.py)
foreach(test IN LISTS python_tests)
  cmake_path(GET test PARENT_PATH folder)
  cmake_path(GET test FILENAME file)
  # Its cases have each kind of advice. Its sweeps would take the sanitizers six minutes.
  set(only "")
  if(KLAMM_SANITIZE AND file STREQUAL test_advice_helps.py)
    set(only -k in_the_cases)
  endif()
  add_test(NAME ${test} COMMAND python3 -B -m unittest discover -s tests/${folder} -p ${file} ${only}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "KLAMM=${PROJECT_BINARY_DIR}/klamm;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli")
  if(folder IN_LIST outside_folders OR file MATCHES "^test_(library|battery)")
    set_tests_properties(${test} PROPERTIES LABELS outside)
  endif()
endforeach()
