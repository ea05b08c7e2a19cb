#include "scenarios/file/yaml.h"

#include <yaml-cpp/emitter.h>

#include "scenarios/file/read/node.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

// The emitter quotes what yaml-cpp would misread. This is stricter, for other readers and for the eye.
Yaml::Yaml(std::string_view text) : kind_(Kind::plain), text_(text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./- ";
  if (text.find_first_not_of(plain) != std::string_view::npos || text == "-" || equal_ignoring_case(text, "null"))
    quoted();
}

Yaml::Yaml(sim::Duration duration) : Yaml(duration_text(duration)) {}

Yaml::Yaml(const protocol::Settings& settings, const OtherSettings& others) {
  for (const auto& [name, value] : settings.stated()) set(name, value);
  for (const auto& [name, value] : others) set(name, value);
}

Yaml::Yaml(const Node& node) {
  if (node.is_map()) {
    for (const auto& [key, value] : node.entries()) set(key.scalar, Yaml{value});
  } else if (node.is_list()) {
    *this = Yaml{node.items, [](const Node& item) { return Yaml{item}; }};
  } else {
    *this = node.is_null() ? Yaml{nullptr} : Yaml{node.scalar};
  }
}

Yaml& Yaml::set(Yaml key, Yaml value) {
  items_.push_back(std::move(key));
  items_.push_back(std::move(value));
  return *this;
}

Yaml& Yaml::quoted() {
  kind_ = Kind::quoted;
  return *this;
}

Yaml& Yaml::in_lines() {
  in_lines_ = true;
  return *this;
}

void Yaml::emit_to(YAML::Emitter& out) const {
  if (kind_ == Kind::null) {
    out << YAML::LowerNull << YAML::Null;
  } else if (kind_ == Kind::plain || kind_ == Kind::quoted) {
    if (kind_ == Kind::quoted) out << YAML::DoubleQuoted;
    out << text_;
  } else {
    out << (in_lines_ && !empty() ? YAML::Block : YAML::Flow) << (kind_ == Kind::map ? YAML::BeginMap : YAML::BeginSeq);
    for (const Yaml& item : items_) item.emit_to(out);
    out << (kind_ == Kind::map ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string Yaml::emit() const {
  YAML::Emitter out;
  emit_to(out);
  return out.c_str();
}

}  // namespace klamm::scenarios
