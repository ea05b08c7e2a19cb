#include "broker/coordination/name_pattern.h"

#include <algorithm>
#include <regex>

namespace klamm::broker {
namespace {

// The library recurses over the expression, with its repeats written out, on a fiber's small stack.
constexpr size_t max_pattern_terms = 512;

// An upper bound. A repeated group counts as if it held all that came before it.
size_t count_terms(const std::string& expression) {
  size_t terms = 0;
  for (size_t at = 0; at < expression.size() && terms <= max_pattern_terms; ++at) {
    ++terms;
    if (expression[at] != '{') continue;
    const size_t repeated = at > 0 && expression[at - 1] == ')' ? terms : 1;
    size_t repeats = 0;
    for (++at; at < expression.size() && expression[at] != '}'; ++at) {
      const bool is_digit = expression[at] >= '0' && expression[at] <= '9';
      if (is_digit) repeats = std::min(repeats * 10 + static_cast<size_t>(expression[at] - '0'), max_pattern_terms);
      if (!is_digit && expression[at + 1] != '}') repeats = 0;
    }
    terms += repeated * repeats;
  }
  return terms;
}

}  // namespace

struct NamePattern::Compiled {
  std::regex expression;
};

std::optional<NamePattern> NamePattern::compile(const std::string& expression) {
  if (std::max(expression.size(), count_terms(expression)) > max_pattern_terms) return std::nullopt;
  try {
    const auto syntax = std::regex::ECMAScript | std::regex::nosubs | std::regex_constants::__polynomial;
    return NamePattern{std::make_shared<Compiled>(Compiled{std::regex{expression, syntax}})};
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

bool NamePattern::matches(const std::string& name) const { return std::regex_match(name, compiled_->expression); }

}  // namespace klamm::broker
