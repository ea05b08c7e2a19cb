#include "audit/read/kubernetes/packaged.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/applications.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// None if it is no application's file, or a broken one.
Lines lines_for_kafka(const Text& text) try {
  if (!starts_with_any(text.file_name(), {"application", "microprofile-config"}) || !is_of_an_application(text))
    return {};
  Lines lines = text.source().lines;
  std::erase_if(lines, [](const Line& line) { return !contains_any(line.name, {"kafka", "messaging", ".stream."}); });
  return lines;
} catch (const BadInput&) {
  return {};
}

// "orders" of registry:5000/shop/orders:1.2.
std::string repository_of(std::string_view image) {
  image = image.substr(0, image.find('@'));
  image.remove_prefix(image.rfind('/') + 1);
  return std::string{image.substr(0, image.find(':'))};
}

}  // namespace

PackagedApplications::PackagedApplications(const Reading& reading) {
  for (const Text* text : reading.added()) {
    const Lines lines = lines_for_kafka(*text);
    if (lines.empty()) continue;
    folders_.insert(text->path().parent_path() / ".");
    for (auto folder = text->path().parent_path(); folder.has_relative_path(); folder = folder.parent_path())
      above_[folder.filename()].insert(folder);
    for (const Line& line : lines) {
      const std::string_view value = line.value;
      for (size_t at = value.find("${"); at != std::string_view::npos; at = value.find("${", at + 2)) {
        const std::string_view rest = value.substr(at + 2);
        wanted_.insert(variable_name(rest.substr(0, rest.find_first_of(":}$"))));
      }
    }
  }
}

bool PackagedApplications::link(Statements& statements, Container& container) const {
  const bool fills_in =
      std::ranges::any_of(container.variables, [&](const Line& each) { return wanted_.contains(each.name); });
  const bool has_framework = std::ranges::any_of(
      container.variables, [](const Line& each) { return starts_with_any(each.name, {"SPRING_", "QUARKUS_"}); });
  if (!fills_in && !has_framework) return false;
  for (const std::string& name : {container.name, repository_of(container.image.value)}) {
    const auto named = above_.find(name);
    if (named != above_.end() && named->second.size() == 1) container.built_from = *named->second.begin();
  }
  // Many programs are given the brokers' address.
  const bool is_telling = has_framework || std::ranges::any_of(container.variables, [&](const Line& each) {
                            return wanted_.contains(each.name) &&
                                   !contains_any(each.name, {"SERVER", "BROKER", "BOOTSTRAP", "HOST", "PORT", "URL"});
                          });
  if (container.built_from.empty() && is_telling && folders_.size() == 1) container.built_from = *folders_.begin();
  if (container.built_from.empty()) return false;
  statements.assume(fmt::format("The variables in {} are those of the application in {}.", container.place.file,
                                container.built_from.lexically_normal().native()));
  return true;
}

}  // namespace klamm::audit
