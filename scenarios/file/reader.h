// Scenario files. This reads one into the model, with its `fix` and the command line's overrides applied, and refuses
// whatever is wrong, unclear or past a limit. writer.h writes one, and schema.h describes them to editors.
//
//   const ParsedScenario reading = read_scenario("producers: {shop: {topic: orders}}", "orders.yaml", {.kafka =
//   "2.8"}); const std::string plain = write_scenario(reading.scenario);
//
// read/keys.h lists the keys and shapes.h the arguments of verbs. What a value must be, whoever gives it, is checked in
// scenarios/model/validation.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

// The command line's changes to a file, as typed.
struct Overrides {
  bool fixed = false;                     // --fixed
  std::optional<std::string> kafka;       // --kafka 2.8
  std::optional<std::string> real_kafka;  // --real-kafka DIR
  std::vector<std::string> bugs;          // --bug KIP-101=off
  std::vector<std::string> settings;      // --set shop:acks=1
  bool allow_exec = false;                // --allow-exec; without it a file with `programs` is refused
  bool served = false;                    // under `klamm serve`, a name that the file lacks is a real client's
  bool looks_for_programs = true;         // refuses a program, a database or an `init` file that this machine lacks
};

struct ParsedScenario {
  Scenario scenario;
  bool has_fix = false;
  std::vector<std::string> warnings;  // each starts with its place
  Overrides applied;                  // those that had an effect, and so belong in a replay command
};

// `file` names the text in messages, and its stem is the default name. Throws BadInput.
[[nodiscard]] ParsedScenario read_scenario(std::string_view text, const std::string& file,
                                           const Overrides& overrides = {});

}  // namespace klamm::scenarios
