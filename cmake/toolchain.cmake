# Compiler and linker settings shared by every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(KLAMM_CCACHE ccache)
if(KLAMM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KLAMM_CCACHE})
endif()

# Fused multiply-add rounds differently, and would make a seed depend on the compiler.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

# Inside another project there is no preset to ask for these.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_UNITY_BUILD ON)
  add_compile_options($<$<CONFIG:>:-O2>)
endif()

if(KLAMM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # With these counters, which cost little, the tests can run the fuzzers too.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fsanitize-coverage=inline-8bit-counters,pc-table>)
endif()

# Fibers leave functions in ways that the counters do not see, hence the correction. The archives keep machine code
# beside GCC's own, so that any compiler can link them. Warnings are left to the ordinary build.
if(KLAMM_PROFILE STREQUAL generate)
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
elseif(KLAMM_PROFILE STREQUAL use)
  add_compile_options(-fprofile-use -fprofile-correction -fprofile-partial-training -flto -ffat-lto-objects -w)
  add_link_options(-flto=auto -w)
endif()

# Clang 19 blames std::stable_sort's callers for a deprecated call inside libstdc++ 12. GCC still checks the rest.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-deprecated-declarations)
endif()
