// A regular expression from a client, for names of topics or transactional ids. In RE2's syntax, as in Kafka.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace re2 {
class RE2;
}

namespace klamm::broker {

class NamePattern {
 public:
  // None if the expression is wrong, or too large.
  static std::optional<NamePattern> compile(const std::string& expression);

  // The whole name must match.
  bool matches(const std::string& name) const;

 private:
  explicit NamePattern(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace klamm::broker
