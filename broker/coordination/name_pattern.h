// A regular expression from a client, for names of topics or transactional ids. Matching never backtracks.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace klamm::broker {

class NamePattern {
 public:
  // None if the expression is wrong, or too long.
  static std::optional<NamePattern> compile(const std::string& expression);

  // The whole name must match.
  bool matches(const std::string& name) const;

 private:
  struct Compiled;

  explicit NamePattern(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace klamm::broker
