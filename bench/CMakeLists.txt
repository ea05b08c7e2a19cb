find_package(benchmark REQUIRED)

add_executable(klamm_bench messages.cpp scenarios.cpp)
target_link_libraries(klamm_bench PRIVATE klamm_scenarios Boost::context benchmark::benchmark)
