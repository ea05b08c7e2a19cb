// Scripts that make a shell complete Klamm's commands, flags and values.
#pragma once

#include <string>
#include <vector>

namespace klamm::cli {

// One command, as its help has it.
struct CommandWords {
  struct Flag {
    std::string name;   // without its dashes
    std::string value;  // "FILE"; empty if it takes none
    std::string help;
  };

  std::string name;
  std::string help;
  std::string argument;  // "scenario"; empty if it takes none
  std::vector<Flag> flags;
};

// Throws scenarios::BadInput unless the shell is bash, zsh or fish.
[[nodiscard]] std::string completion_script(const std::string& shell, const std::vector<CommandWords>& commands);

}  // namespace klamm::cli
