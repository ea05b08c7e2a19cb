// klamm list
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "scenarios/file/library.h"

namespace klamm::cli {
namespace {

// As many whole words of its first sentence as fit.
std::string summary(std::string about, size_t width) {
  about.resize(std::min(about.find('\n'), about.size()));
  if (const size_t stop = about.find(". "); stop != std::string::npos) about.resize(stop + 1);
  constexpr std::string_view more = " ...";
  return about.size() <= width ? about : about.substr(0, about.rfind(' ', width - more.size())) + std::string{more};
}

}  // namespace

Status list_command() {
  size_t longest = 0;
  for (const scenarios::BuiltIn& built_in : scenarios::library()) longest = std::max(longest, built_in.name.size());
  constexpr size_t narrowest = 40;
  const size_t width = std::max<size_t>(output_style().width, longest + 2 + narrowest) - longest - 2;
  std::string text;
  for (const auto& [name, file] : scenarios::library()) {
    const std::string about = scenarios::read_scenario(file, std::string{name} + ".yaml").scenario.about;
    text += fmt::format("{:<{}}  {}\n", name, longest, summary(about, width));
  }
  print(stdout, text);
  return Status::passed;
}

}  // namespace klamm::cli
