# tests/examples runs these. One case of example_orders fails, as it is meant to.
find_package(GTest REQUIRED)

function(klamm_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(example_${name} ${sources})
  target_link_libraries(example_${name} PRIVATE ${ARGN})
  target_compile_options(example_${name} PRIVATE -O0)
  klamm_group_by_folder(example_${name})
endfunction()

klamm_example(orders klamm::klamm GTest::gmock_main)
klamm_example(tour klamm::klamm GTest::gmock_main rapidcheck)
klamm_example(tickets klamm_sim)
