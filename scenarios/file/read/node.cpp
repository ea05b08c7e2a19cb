#include "scenarios/file/read/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::string_view line_of(std::string_view text, int line) {
  for (; line > 1 && !text.empty(); --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return line == 1 ? text.substr(0, text.find('\n')) : std::string_view{};
}

std::string unknown_key_advice(const Node::Entry& entry, std::span<const std::string_view> keys) {
  using protocol::Scope;
  const std::string& key = entry.key.scalar;
  const auto allows = [&](std::string_view other) { return std::count(keys.begin(), keys.end(), other) > 0; };
  for (const Scope scope : {Scope::broker, Scope::topic, Scope::producer, Scope::consumer}) {
    if (allows("config") && protocol::find_definition(scope, key) != nullptr)
      return "; Kafka's settings go under 'config'";
  }
  if (allows("clusters") && (key == "brokers" || key == "controllers" || key == "config"))
    return "; it goes under 'cluster'";
  const bool is_near = !nearest(key, keys).empty() && key.find(':') == std::string::npos;
  if (!is_near && !entry.value.is_null() && allows("optional")) return std::string{where_verbs_are_listed};
  const std::string hint = is_near ? "" : punctuation_hint(entry);
  return hint.empty() ? suggestion(key, keys) : hint;
}

}  // namespace

std::string SourceText::hint(int line) const {
  const std::string_view content = line_of(text, line);
  const auto has = [&](std::string_view part) { return content.find(part) != std::string_view::npos; };
  if (content.substr(0, content.find_first_not_of(" \t")).find('\t') != std::string_view::npos)
    return " (this line is indented with a tab, and YAML takes only spaces)";
  if (has("\u00a0") || has("\u202f") || has("\u200b")) return " (this line has a non-breaking or invisible space)";
  if (line_of(text, line - 1).find(":\u00a0") != std::string_view::npos)
    return " (the line above has a non-breaking space after a colon)";
  if (content.starts_with("```")) return " (remove the Markdown fence around the text)";
  if (has("\u201c") || has("\u201d") || has("\u2018") || has("\u2019"))
    return " (this line has curly quotes, and YAML takes only straight ones)";
  if (has("\x1a") || has("\x04")) return " (this line has a control character)";
  return has(": >") || has(": !=") ? " (a comparison needs quotes, as in \"> 0\")" : "";
}

Origin Node::origin() const {
  Origin origin{place()};
  origin.label = label;
  origin.hint = [file = source, number = line] { return file->hint(number); };
  return origin;
}

void Node::check_limit(size_t count, int64_t limit, std::string_view what) const {
  if (std::cmp_greater(count, limit)) refuse(fmt::format("this is past the limit of {} {}", limit, what));
}

bool Node::is(std::string_view word) const { return kind == Kind::scalar && folded(scalar) == folded(word); }

std::vector<Node::Entry> Node::entries() const {
  if (is_list()) refuse("expected KEY: VALUE pairs, not a list");
  if (kind == Kind::scalar) refuse("expected KEY: VALUE pairs, with a space after each colon");
  std::vector<Entry> all;
  all.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) all.push_back({keys[i], items[i]});
  return all;
}

std::span<const Node> Node::list() const { return is_list() || is_null() ? std::span{items} : std::span{this, 1}; }

void Node::erase_entry(size_t position) {
  keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(position));
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(position));
}

const std::string& Node::text() const {
  if (is_null()) refuse("the value is missing");
  if (kind != Kind::scalar) refuse(fmt::format("expected a single value, not a {}", is_list() ? "list" : "map"));
  return scalar;
}

std::string Node::word() const { return origin().word(text()); }

bool Node::flag() const { return parsed(parse_flag, word()); }

int64_t Node::any_integer() const { return parsed(parse_integer, word()); }

int64_t Node::integer(int64_t min, int64_t max) const { return origin().within(any_integer(), min, max); }

int32_t Node::small_integer(int32_t min, int64_t max) const { return static_cast<int32_t>(integer(min, max)); }

int64_t Node::size(int64_t min, int64_t max) const { return origin().within(parsed(parse_size, word()), min, max); }

sim::Duration Node::signed_duration() const { return origin().signed_duration(parsed(parse_duration, word()), word()); }

sim::Duration Node::duration() const { return origin().duration(parsed(parse_duration, word()), word()); }

std::optional<int64_t> Node::times() const {
  if (is("always")) return std::nullopt;
  if (has_unit(word())) refuse(in_quotes(word()) + " is neither a number nor 'always'");
  return integer(1, std::numeric_limits<int32_t>::max());
}

std::string punctuation_hint(const Node::Entry& entry) {
  const std::string& key = entry.key.scalar;
  if (!entry.value.is_null() || key.empty()) return {};
  if (key.find_first_of(":=") != std::string::npos) return "; write KEY: VALUE, with a colon and a space";
  if (key.front() >= '0' && key.front() <= '9') return "; write numbers without commas";
  return "; it has no value, so if it is part of the one before, put that in quotes or in [ ]";
}

Fields::Fields(const Node& node, std::span<const Key> table) : node_(node) {
  const std::vector<std::string_view> keys = words_of(table, &Key::name);
  if (constexpr size_t few = 8; node.kind == Node::Kind::scalar && keys.size() <= few) {
    node.refuse("expected KEY: VALUE pairs, with keys such as " + alternatives(keys));
  }
  for (const Node::Entry& entry : node.entries()) {
    const auto key = std::ranges::find(keys, folded(entry.key.scalar), folded);
    if (key == keys.end()) {
      entry.key.fail(fmt::format("unknown key {}{}{}", in_quotes(entry.key.scalar),
                                 node.label.empty() ? "" : " in " + node.label, unknown_key_advice(entry, keys)));
    }
    if (find(*key) != nullptr) entry.key.fail(fmt::format("duplicate key '{}'", *key));
    found_.emplace_back(*key, &entry.value);
  }
}

const Node* Fields::find(std::string_view key) const {
  for (const auto& [name, value] : found_) {
    if (name == key) return value;
  }
  return nullptr;
}

const Node& Fields::need(std::string_view key) const {
  const Node* value = find(key);
  if (value == nullptr) node_.refuse(fmt::format("'{}' is missing", key));
  return *value;
}

const Node* Fields::one_of(std::initializer_list<std::string_view> keys) const {
  const Node* chosen = nullptr;
  for (const std::string_view key : keys) {
    const Node* value = find(key);
    if (value == nullptr) continue;
    if (chosen != nullptr) value->fail(fmt::format("'{}' and '{}' cannot both be given", chosen->label, key));
    chosen = value;
  }
  return chosen;
}

}  // namespace klamm::scenarios
