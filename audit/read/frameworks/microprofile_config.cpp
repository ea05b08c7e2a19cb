#include "audit/read/frameworks/microprofile_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int deepest_expression = 32;
constexpr size_t longest_expansion = 1 << 12;
constexpr size_t most_profiles_of_a_key = 16;

// "%dev,test." of "%dev,test.a.b".
std::string_view profile_prefix(std::string_view key) {
  return key.substr(0, key.size() - without_profiles(key).size());
}

// Outside any inner expression.
size_t colon_of_default(std::string_view inside) {
  int depth = 0;
  for (size_t at = 0; at < inside.size(); ++at) {
    depth += static_cast<int>(inside[at] == '{') - static_cast<int>(inside[at] == '}');
    if (depth == 0 && inside[at] == ':') return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view without_profiles(std::string_view key) {
  return key.starts_with('%') ? key.substr(key.find('.') + 1) : key;
}

bool is_switched_on(const Line& line) { return is_listed(lower_case(trim(line.value)), "true 1 yes y on"); }

// Within a layer, the line for the fewest profiles wins, and then the last.
void MicroProfileConfig::keep_stronger(Entry& kept, const Entry& other) {
  const bool is_stronger = kept.line == nullptr || other.strength() > kept.strength() ||
                           (other.strength() == kept.strength() && other.profiles <= kept.profiles);
  if (is_stronger) kept = other;
}

void MicroProfileConfig::add(ConfigLayer layer) {
  const ConfigLayer& kept = layers_.emplace_back(std::move(layer));
  expanded_.clear();
  for (const Line& line : kept.lines) {
    Entry entry{&kept, &line, layers_.size()};
    mentions_kafka_ = mentions_kafka_ || contains_any(variable_name(line.name), {"KAFKA", "MP_MESSAGING_"});
    has_keys_of_profiles_ = has_keys_of_profiles_ || starts_with_any(line.name, {"%", "_"});
    if (kept.holds_variables) keep_stronger(by_variable_[variable_name(line.name)], entry);
    if (kept.holds_variables && line.name.find('.') == std::string::npos) continue;
    const std::string_view prefix = profile_prefix(line.name);
    if (prefix.empty()) {
      keep_stronger(by_key_[line.name], entry);
      continue;
    }
    std::vector<std::string_view> profiles = split(prefix.substr(1, prefix.size() - 2), ',');
    profiles.resize(std::min(profiles.size(), most_profiles_of_a_key));
    entry.profiles = profiles.size();
    // SmallRye collects these names once, before it loads the files of profiles.
    if (profiles.size() > 1 && profiles_.empty()) of_several_profiles_.insert(line.name);
    if (profiles.size() > 1 && !of_several_profiles_.contains(line.name)) continue;
    for (const std::string_view profile : profiles)
      keep_stronger(by_key_[fmt::format("%{}.{}", profile, without_profiles(line.name))], entry);
  }
}

void MicroProfileConfig::activate(std::vector<std::string> profiles) {
  profiles_ = std::move(profiles);
  expanded_.clear();
  keys_.clear();
  variables_.clear();
  const auto own_name = [&](const std::string& name, const auto& prefix_of) {
    const auto own =
        std::ranges::find_if(profiles_, [&](const std::string& each) { return name.starts_with(prefix_of(each)); });
    return own == profiles_.end() ? name : name.substr(prefix_of(*own).size());
  };
  const auto of_key = [](const std::string& profile) { return '%' + profile + '.'; };
  const auto of_variable = [&](const std::string& profile) { return variable_name(of_key(profile)); };
  for (const auto& [variable, entry] : by_variable_) {
    if (const std::string name = own_name(variable, of_variable); !name.starts_with('_')) variables_.insert(name);
  }
  for (const auto& [key, entry] : by_key_) {
    const std::string name = own_name(key, of_key);
    if (name.starts_with('%')) continue;
    keys_.insert(name);
    variables_.erase(variable_name(name));
  }
}

MicroProfileConfig::Entry MicroProfileConfig::exact(const std::string& key) const {
  Entry found;
  if (const auto entry = by_key_.find(key); entry != by_key_.end()) found = entry->second;
  if (const auto entry = by_variable_.find(variable_name(key)); entry != by_variable_.end())
    keep_stronger(found, entry->second);
  return found;
}

// The last profile that has the key decides, unless a stronger layer has it with no profile.
MicroProfileConfig::Entry MicroProfileConfig::in_effect(const std::string& key) const {
  const Entry plain = exact(key);
  for (auto profile = profiles_.rbegin(); profile != profiles_.rend(); ++profile) {
    const Entry own = exact(fmt::format("%{}.{}", *profile, key));
    if (own.line != nullptr) return plain.line != nullptr && plain.strength() > own.strength() ? plain : own;
  }
  return plain;
}

int64_t MicroProfileConfig::ordinal_of(const std::string& key) const { return in_effect(key).layer->ordinal; }

std::string MicroProfileConfig::expand(std::string_view text, std::string& unknown, int depth) const {
  std::string result;
  for (size_t open = text.find("${"); open != std::string_view::npos && unknown.empty(); open = text.find("${")) {
    const size_t close = closing_brace(text, open + 1);
    if (close == std::string_view::npos) break;
    result += text.substr(0, open);
    const std::string_view inside = text.substr(open + 2, close - open - 2);
    text.remove_prefix(close + 1);
    const size_t colon = colon_of_default(inside);
    // `handler::value` is an encoded secret.
    const bool is_beyond = depth >= deepest_expression || result.size() > longest_expansion ||
                           (colon != std::string_view::npos && inside.substr(colon).starts_with("::"));
    const std::string key = is_beyond ? "" : expand(inside.substr(0, colon), unknown, depth + 1);
    if (is_beyond) unknown = "${ ... }";
    if (!unknown.empty()) break;
    referred_to_.insert(variable_name(key));
    // A secret's value could end up in a message about this line.
    const std::optional<Line> line = names_a_secret(key) ? std::nullopt : expanded(key, depth + 1);
    if (line && line->value.size() <= longest_expansion) {
      result += line->value;
      unknown = line->unknown;
    } else if (!line && colon != std::string_view::npos && !names_a_secret(key)) {
      result += expand(inside.substr(colon + 1), unknown, depth + 1);
    } else {
      unknown = "${" + key + '}';
    }
  }
  return unknown.empty() ? result.append(text) : unknown;
}

std::optional<Line> MicroProfileConfig::expanded(const std::string& key, int depth) const {
  const Entry entry = in_effect(key);
  if (entry.line == nullptr) return std::nullopt;
  Line line = entry.line->as(key);
  // Until it is expanded, a key that refers to itself finds that it is unknown.
  const auto [known, is_new] = expanded_.try_emplace(key, Line{key, "", line.place, "${" + key + '}'});
  if (!is_new) return known->second;
  if (const size_t at = line.value.find("{{"); at != std::string::npos) line.unknown = line.value.substr(at);
  if (line.unknown.empty()) line.value = expand(trim(entry.line->value), line.unknown, depth);
  return known->second = line;
}

std::optional<Line> MicroProfileConfig::find(const std::string& key) const {
  std::optional<Line> line = expanded(key, 0);
  return line && line->value.empty() && line->unknown.empty() ? std::nullopt : line;
}

Lines MicroProfileConfig::behind(const std::string& prefix, bool with_variables) const {
  Lines lines;
  const auto take = [&](const std::string& name) {
    if (const std::optional<Line> line = find(prefix + name)) lines.push_back(line->as(name));
  };
  for (auto key = keys_.lower_bound(prefix); key != keys_.end() && key->starts_with(prefix); ++key)
    take(key->substr(prefix.size()));
  if (!with_variables) return lines;
  const std::string start = variable_name(prefix);
  for (auto name = variables_.lower_bound(start); name != variables_.end() && name->starts_with(start); ++name)
    take(dotted(name->substr(start.size())));
  return lines;
}

Notation MicroProfileConfig::notation(const std::string& prefix, const Place& place) const {
  for (auto key = keys_.lower_bound(prefix); key != keys_.end() && key->starts_with(prefix); ++key) {
    const Entry entry = in_effect(*key);
    if (entry.layer->add && !entry.layer->holds_variables)
      return prefixed(entry.layer->add, std::string{profile_prefix(entry.line->name)} + prefix);
  }
  const auto writable = std::ranges::find_if(layers_, [](const ConfigLayer& layer) { return layer.add != nullptr; });
  return prefixed(writable == layers_.end() ? notation_elsewhere(place) : writable->add, prefix);
}

}  // namespace klamm::audit
