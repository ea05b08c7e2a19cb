# A libFuzzer program for each parser. `./dev fuzz-parsers` runs them at length; the tests run each on the files of
# inputs/NAME, which are its starting points and its past finds, and on a few mutations.
function(klamm_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  list(JOIN inputs , inputs)
  list(TRANSFORM inputs PREPEND -seed_inputs=)
  add_test(NAME fuzzers/${name} COMMAND fuzz_${name} -seed=1 -runs=200 ${inputs})
endfunction()

klamm_fuzzer(recording klamm_serve)
klamm_fuzzer(requests klamm_serve)
klamm_fuzzer(sasl klamm_serve)
klamm_fuzzer(scenario klamm_scenarios)
klamm_fuzzer(segment klamm_broker)
klamm_fuzzer(settings_files klamm_audit)
