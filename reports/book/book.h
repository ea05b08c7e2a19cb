// The built-in scenarios as a static site: index.html, and NAME.html for each.
#pragma once

#include <string>
#include <vector>

namespace klamm::reports {

struct Book {
  struct File {
    std::string name;
    std::string text;
  };

  std::vector<File> files;
  std::vector<std::string> failures;  // each run that did not go as its lesson says, and how
};

// Runs every scenario, with its fix and without.
[[nodiscard]] Book make_book();

}  // namespace klamm::reports
