// A YAML value to be written. Whatever Klamm writes as YAML is built as one of these.
//
//   Yaml{}.add("topic", "orders").unless("count", count, 100).emit()  // {topic: orders, count: 5}
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/spellings.h"

namespace YAML {
class Emitter;
}

namespace klamm::scenarios {

struct Node;

class Yaml {
 public:
  Yaml() = default;  // a map
  Yaml(std::nullptr_t) : kind_(Kind::null) {}
  // In quotes, unless it is plain wherever it stands.
  Yaml(std::string_view text);
  Yaml(const std::string& text) : Yaml(std::string_view{text}) {}
  Yaml(const char* text) : Yaml(std::string_view{text}) {}
  Yaml(std::same_as<bool> auto flag) : Yaml(flag ? "true" : "false") {}
  Yaml(std::integral auto number)
    requires(!std::same_as<decltype(number), bool>)
      : Yaml(std::to_string(number)) {}
  Yaml(sim::Duration duration);
  Yaml(const protocol::Settings& settings, const OtherSettings& others = {});
  // What was read from a file.
  explicit Yaml(const Node& node);
  // A target, a condition, the name of a partition or the like.
  template <class Phrase, class = decltype(std::declval<Phrase>().text())>
  Yaml(const Phrase& phrase) : Yaml(phrase.text()) {}
  template <class Item, class Write = std::identity>
  Yaml(const std::vector<Item>& items, Write write = {}) : kind_(Kind::list) {
    for (const Item& item : items) items_.push_back(std::invoke(write, item));
  }
  template <class Value>
  Yaml(const std::vector<std::pair<std::string, Value>>& pairs) {
    for (const auto& [key, value] : pairs) set(key, value);
  }

  Yaml& set(Yaml key, Yaml value);
  // These leave out what is empty, absent or at its default.
  Yaml& add(std::string_view key, Yaml value) { return value.empty() ? *this : set(key, std::move(value)); }
  template <class Value>
  Yaml& add(std::string_view key, const std::optional<Value>& value) {
    return value ? add(key, *value) : *this;
  }
  template <class Value>
  Yaml& unless(std::string_view key, const Value& value, const std::type_identity_t<Value>& standard) {
    return value == standard ? *this : add(key, value);
  }
  template <class Value, size_t count>
  Yaml& unless(std::string_view key, Value value, Value standard, const Spelling<Value> (&spellings)[count]) {
    return value == standard ? *this : add(key, spelling_of(value, spellings));
  }
  Yaml& times(std::string_view key, std::optional<int64_t> count) {
    return count ? unless(key, *count, 1) : add(key, "always");
  }

  // A text is put in quotes, and a map or a list gets a line for each entry.
  Yaml& quoted();
  Yaml& in_lines();
  // The only item of a list, else the list.
  [[nodiscard]] Yaml or_lone() const { return items_.size() == 1 ? items_.front() : *this; }

  [[nodiscard]] std::string emit() const;
  bool operator==(const Yaml&) const = default;

 private:
  enum class Kind : uint8_t { null, plain, quoted, list, map };

  [[nodiscard]] bool empty() const { return (kind_ == Kind::list || kind_ == Kind::map) && items_.empty(); }
  void emit_to(YAML::Emitter& out) const;

  Kind kind_ = Kind::map;
  bool in_lines_ = false;
  std::string text_;
  std::vector<Yaml> items_;  // of a map, its keys and values in turn
};

}  // namespace klamm::scenarios
