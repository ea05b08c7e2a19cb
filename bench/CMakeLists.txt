find_package(benchmark REQUIRED)

add_executable(klamm_bench messages.cpp scenarios.cpp)
target_link_libraries(klamm_bench PRIVATE klamm_scenarios Boost::context benchmark::benchmark)
if(TARGET klamm_preload)
  add_dependencies(klamm_bench klamm_preload)
endif()
