#include "audit/read/spring/profiles.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t most_profiles = 100;
constexpr int deepest_expression = 100;

class ProfileExpression {
 public:
  ProfileExpression(const Line& line, const Profiles& profiles)
      : line_(line), profiles_(profiles), rest_(trim(line.value)) {}

  bool matches() {
    const bool result = operands(0);
    if (!rest_.empty()) refuse();
    return result;
  }

 private:
  [[noreturn]] void refuse() const {
    throw BadInput(line_.place, "Spring refuses this profile expression; & and | need brackets to be mixed");
  }

  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  bool operands(int depth) {
    bool result = operand(depth);
    if (rest_.starts_with('&')) {
      while (take('&')) result = operand(depth) && result;
    } else {
      while (take('|')) result = operand(depth) || result;
    }
    return result;
  }

  bool operand(int depth) {
    if (depth > deepest_expression) refuse();
    if (take('!')) return !operand(depth + 1);
    if (take('(')) {
      const bool result = operands(depth + 1);
      if (!take(')') && !rest_.empty()) refuse();
      return result;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of("()&|!"));
    if (name.empty()) refuse();
    rest_.remove_prefix(name.size());
    return std::ranges::count(profiles_, trim(name)) > 0;
  }

  const Line& line_;
  const Profiles& profiles_;
  std::string_view rest_;
};

}  // namespace

Profiles profiles_in(Statements& statements, const Lines& list) {
  Profiles profiles;
  for (const Line& line : list) {
    if (line.unknown.starts_with("${")) {
      warn_of_placeholder(statements, line);
    } else if (!line.unknown.empty()) {
      statements.doubt(line.place, fmt::format("{} is yet to be filled in; --profile chooses it", line.name));
    } else if (line.value.find_first_of(" \t#\"'/\\") != std::string::npos) {
      throw BadInput(line.place, line.name + ": Spring Boot refuses a profile with a space, a quote or a remark in it");
    } else {
      profiles.push_back(line.value);
    }
  }
  return profiles;
}

Profiles with_groups(const Profiles& chosen, const Place& place,
                     const std::function<Profiles(const std::string&)>& members_of) {
  Profiles profiles;
  for (Profiles waiting{chosen.rbegin(), chosen.rend()}; !waiting.empty();) {
    const std::string profile = std::move(waiting.back());
    waiting.pop_back();
    if (std::ranges::count(profiles, profile) > 0) continue;
    if (profiles.size() == most_profiles)
      throw BadInput(place, fmt::format("the active profiles are past the limit of {}", most_profiles));
    profiles.push_back(profile);
    const Profiles members = members_of(profile);
    waiting.insert(waiting.end(), members.rbegin(), members.rend());
  }
  return profiles;
}

bool matches_profiles(const Line& expression, const Profiles& profiles) {
  return ProfileExpression{expression, profiles}.matches();
}

}  // namespace klamm::audit
