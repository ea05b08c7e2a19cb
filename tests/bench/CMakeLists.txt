find_package(benchmark REQUIRED)

add_executable(klamm_bench messages.cpp scenarios.cpp)
target_link_libraries(klamm_bench PRIVATE ${klamm_allocator} klamm_search Boost::context benchmark::benchmark)
if(TARGET klamm_preload)
  add_dependencies(klamm_bench klamm_preload)
endif()

# It counts what operator new gives, which the sanitizers want for themselves.
if(NOT KLAMM_SANITIZE)
  add_executable(record_memory record_memory.cpp)
  target_link_libraries(record_memory PRIVATE klamm_scenarios)
  add_test(NAME record_memory COMMAND record_memory 200000 all)
endif()

pkg_check_modules(simgrid QUIET IMPORTED_TARGET simgrid)
if(simgrid_FOUND)
  add_executable(simgrid_bench EXCLUDE_FROM_ALL simgrid.cpp)
  target_include_directories(simgrid_bench PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(simgrid_bench PRIVATE PkgConfig::simgrid benchmark::benchmark)
endif()
