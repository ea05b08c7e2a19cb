// Finds and reads the scenarios and other files that a command line names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/file/library.h"
#include "scenarios/file/reader.h"
#include "sim/bytes.h"

namespace klamm::cli {

struct Input {
  std::string argument;  // a path or a built-in name
  scenarios::ParsedScenario reading;
  std::string text{};

  // The command that runs this seed again, with every flag that had an effect.
  [[nodiscard]] std::string replay(uint64_t seed, const std::string& command = "run") const;
  // The same with --fixed; empty if the file has no fix, or it is applied already.
  [[nodiscard]] std::string replay_fixed(uint64_t seed) const;
};

// Throws scenarios::BadInput if the command was given none.
void require_scenario(const std::string& command, bool is_named);

// Stops one byte past the limit, which is enough to refuse even an endless file, or once what it has is not
// `worth_reading`. Throws scenarios::BadInput.
[[nodiscard]] sim::Bytes read_file(const std::string& path, size_t limit,
                                   bool (*worth_reading)(std::string_view start) = nullptr);

// A file, a built-in name, or "-" for standard input. Prints its warnings. Throws scenarios::BadInput.
[[nodiscard]] Input read_input(const std::string& argument, const scenarios::Overrides& overrides);
// Also takes folders, for the .yaml and .yml files directly in them.
[[nodiscard]] std::vector<Input> read_inputs(const std::vector<std::string>& arguments,
                                             const scenarios::Overrides& overrides);

// Refuses any other name with `otherwise` and the nearest one.
[[nodiscard]] const scenarios::BuiltIn& find_built_in(const std::string& name, const std::string& otherwise);

}  // namespace klamm::cli
