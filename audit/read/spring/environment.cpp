#include "audit/read/spring/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int most_placeholders = 100;  // in one value, with all that it refers to
constexpr size_t longest_value = 1 << 16;

std::string with_replaced(std::string text, char old, char other) {
  std::ranges::replace(text, old, other);
  return text;
}

std::vector<std::string_view> elements_of(std::string_view name) {
  std::vector<std::string_view> elements;
  for (size_t at = name.find_first_not_of(".[]"); at != std::string_view::npos;) {
    const size_t end = std::min(name.find_first_of(".[]", at), name.size());
    elements.push_back(name.substr(at, end - at));
    at = name.find_first_not_of(".[]", end);
  }
  return elements;
}

// Boot looks for other spellings only of such a name in a placeholder.
bool is_canonical(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-[]") == std::string_view::npos;
}

// Of two loose spellings in one source, Boot takes the first that Java's HashSet gives it.
uint32_t bucket_of(std::string_view name) {
  uint32_t hash = 0;
  for (const unsigned char letter : name) hash = 31 * hash + letter;
  return (hash ^ (hash >> 16)) % 16;
}

// What a build or a template was to fill in.
bool is_unrendered(std::string_view value) {
  return value.starts_with('$') || value.starts_with("{{") ||
         (value.size() > 2 && value.starts_with('@') && value.ends_with('@'));
}

}  // namespace

std::string uniform(std::string_view name) {
  std::string result = lower_case(fmt::to_string(fmt::join(elements_of(name), ".")));
  std::erase_if(result, [](char letter) { return letter == '-' || letter == '_'; });
  return result;
}

SpringEnvironment::SpringEnvironment(Layers layers) : layers_(std::move(layers)) {
  for (size_t rank = 0; rank < layers_.size(); ++rank) {
    std::map<std::string_view, const Line*> last;
    for (const Line& line : layers_[rank]->lines) last[line.name] = &line;
    for (const Line& line : layers_[rank]->lines) {
      const auto winner = last.extract(line.name);
      if (!winner) continue;
      const bool is_variable = layers_[rank]->is_of_variables && line.name.find('.') == std::string::npos;
      const Property property{is_variable ? with_replaced(lower_case(line.name), '_', '.') : line.name, winner.mapped(),
                              rank};
      index_[uniform(property.name)].push_back(property);
      as_written_.emplace(line.name, property);
      if (is_variable) variables_.emplace(uniform(property.name), property);
    }
  }
}

SpringEnvironment SpringEnvironment::nested(const std::string& prefix, bool inherits) const {
  Layers layers{std::make_shared<Layer>(Layer{{}, entries(prefix), prefixed(notation_near(prefix), prefix + ".")})};
  if (inherits) layers.insert(layers.end(), layers_.begin(), layers_.end());
  SpringEnvironment inner{std::move(layers)};
  inner.asked_ = asked_;
  return inner;
}

std::ranges::subrange<SpringEnvironment::Index::const_iterator> SpringEnvironment::under(
    const std::string& prefix) const {
  const std::string start = uniform(prefix);
  return {index_.lower_bound(start + '.'), index_.lower_bound(start + static_cast<char>('.' + 1))};
}

const SpringEnvironment::Property* SpringEnvironment::strongest(const std::string& name, bool is_map_key) const {
  const Property* best = nullptr;
  if (const auto found = index_.find(uniform(name)); found != index_.end()) {
    asked_->insert(found->first);
    const auto order = [&](const Property& each) {
      return std::tuple{each.rank, each.name != name, bucket_of(each.name)};
    };
    best = is_map_key ? &found->second.front() : &*std::ranges::min_element(found->second, {}, order);
  }
  // A variable may also have an underscore for each dash.
  const auto parted = variables_.find(uniform(with_replaced(name, '-', '.')));
  if (parted == variables_.end()) return best;
  asked_->insert(parted->first);
  return best == nullptr || parted->second.rank < best->rank ? &parted->second : best;
}

std::optional<Line> SpringEnvironment::find(const std::string& name) const {
  const Property* property = strongest(name);
  if (property == nullptr) return std::nullopt;
  Line line = resolved(property->line->as(name));
  return line.value.empty() && line.unknown.empty() ? std::nullopt : std::optional{std::move(line)};
}

std::string SpringEnvironment::text(const std::string& name) const {
  const std::optional<Line> line = find(name);
  return !line ? "" : line->unknown.empty() ? line->value : line->unknown;
}

Lines SpringEnvironment::written_list(const std::string& name) const {
  const Property* whole = strongest(name);
  const Property* first = strongest(name + "[0]");
  if (whole != nullptr && (first == nullptr || whole->rank <= first->rank)) return {whole->line->as(name)};
  Lines lines;
  // Lists are not merged: all of one comes from one source.
  for (const Property* item = first; item != nullptr && item->rank == first->rank;) {
    lines.push_back(item->line->as(name));
    item = strongest(fmt::format("{}[{}]", name, lines.size()));
  }
  return lines;
}

Lines SpringEnvironment::items(const Lines& written) const {
  Lines lines;
  for (const Line& each : written) {
    const Line line = resolved(each);
    if (!line.unknown.empty()) {
      lines.push_back(line);
      continue;
    }
    for (const std::string_view item : split(line.value, ','))
      lines.push_back({line.name, std::string{item}, line.place, std::string{is_unrendered(item) ? item : ""}});
  }
  return lines;
}

Lines SpringEnvironment::entries(const std::string& prefix) const {
  const size_t depth = elements_of(prefix).size();
  Lines lines;
  for (const auto& [name, spellings] : under(prefix)) {
    std::set<std::string> keys;
    for (const Property& property : spellings) {
      const std::vector<std::string_view> elements = elements_of(property.name);
      const std::string key = fmt::to_string(fmt::join(std::span{elements}.subspan(depth), "."));
      if (keys.insert(key).second)
        lines.push_back(resolved(strongest(fmt::format("{}.{}", prefix, key), true)->line->as(key)));
    }
  }
  return lines;
}

std::vector<std::string> SpringEnvironment::keys(const std::string& prefix) const {
  const size_t depth = elements_of(prefix).size();
  std::map<std::string, std::string> spellings;
  std::set<std::string> parted;  // what a variable with an underscore for each dash seems to have for a key
  for (const bool of_variables : {false, true}) {
    for (const auto& [name, properties] : under(prefix)) {
      const Property& property = properties.back();
      if (layer_of(property).is_of_variables != of_variables) continue;
      std::string_view key = elements_of(property.name)[depth];
      const size_t start = key.data() - property.name.data();
      if (property.name[start - 1] == '[')
        key = std::string_view{property.name}.substr(start, property.name.find(']', start) - start);
      if (!of_variables) parted.insert(uniform(key.substr(0, key.find('-'))));
      if (!of_variables || !parted.contains(uniform(key))) spellings.emplace(uniform(key), key);
    }
  }
  return mapped(spellings, [](const auto& spelling) { return spelling.second; });
}

void SpringEnvironment::follow_placeholders(const std::string& prefix) const {
  for (const auto& [name, properties] : under(prefix)) static_cast<void>(resolved(*properties.front().line));
}

std::vector<SpringEnvironment::Property> SpringEnvironment::unasked() const {
  std::vector<Property> left;
  for (const auto& [name, properties] : index_) {
    if (!asked_->contains(name)) left.push_back(properties.front());
  }
  return left;
}

std::optional<Place> SpringEnvironment::first_place(const std::string& prefix) const {
  std::optional<size_t> weakest;
  for (const auto& [name, properties] : under(prefix)) weakest = std::max(weakest.value_or(0), properties.back().rank);
  return weakest ? std::optional{layers_[*weakest]->place} : std::nullopt;
}

Notation SpringEnvironment::notation_near(std::string prefix) const {
  for (; !prefix.empty(); prefix.resize(prefix.find('.') == std::string::npos ? 0 : prefix.rfind('.'))) {
    size_t best = layers_.size();
    for (const auto& [name, properties] : under(prefix)) {
      for (const Property& property : properties) {
        if (layer_of(property).add) best = std::min(best, property.rank);
      }
    }
    if (best < layers_.size()) return layers_[best]->add;
  }
  return notation_elsewhere(layers_.back()->place);
}

const SpringEnvironment::Property* SpringEnvironment::referred_to(const std::string& key) const {
  const Property* best = is_canonical(key) ? strongest(key) : nullptr;
  if (best != nullptr) return best;
  for (const std::string& name : {key, with_replaced(with_replaced(key, '.', '_'), '-', '_'), variable_name(key)}) {
    const auto found = as_written_.find(name);
    if (found == as_written_.end() || (name != key && !layer_of(found->second).is_of_variables)) continue;
    asked_->insert(uniform(found->second.name));
    if (best == nullptr || found->second.rank < best->rank) best = &found->second;
  }
  return best;
}

Line SpringEnvironment::resolved(Line line) const {
  if (!line.unknown.empty()) return line;
  int budget = most_placeholders;
  line.value = trim(expand(line.value, line, budget));
  if (line.unknown.empty() && is_unrendered(line.value)) line.unknown = line.value;
  return line;
}

std::string SpringEnvironment::expand(std::string_view text, Line& line, int& budget) const {
  std::string result;
  while (true) {
    const size_t open = text.find("${");
    const size_t close = open == std::string_view::npos ? open : closing_brace(text, open + 1);
    if (close == std::string_view::npos) return result.append(text);
    if (--budget < 0 || result.size() > longest_value)
      throw BadInput(line.place, "these placeholders refer to each other in a circle, or expand past the limit");
    result += text.substr(0, open);
    const std::string_view inside = text.substr(open + 2, close - open - 2);
    text.remove_prefix(close + 1);
    size_t colon = 0;
    while (colon < inside.size() && inside[colon] != ':')
      colon = inside[colon] == '{' ? closing_brace(inside, colon) + 1 : colon + 1;
    const std::string key = expand(inside.substr(0, colon), line, budget);
    // A secret's value could end up in a message about this line.
    const Property* found = names_a_secret(key) ? nullptr : referred_to(key);
    if (found != nullptr && trim(found->line->value) == "${" + key + "}") {
      // Such a line only says that the key is given at launch.
      if (line.unknown.empty()) line.unknown = "${" + key + "}";
    } else if (found != nullptr && found->line->unknown.empty()) {
      result += expand(found->line->value, line, budget);
    } else if (found == nullptr && colon < inside.size() && !names_a_secret(key)) {
      result += expand(inside.substr(colon + 1), line, budget);
    } else if (line.unknown.empty()) {
      line.unknown = found != nullptr ? found->line->unknown : "${" + key + "}";
    }
  }
}

bool flag_in(Statements& statements, const std::optional<Line>& line, bool otherwise) {
  const std::string word = choice_in(statements, line, "true false on off yes no 1 0");
  return word.empty() ? otherwise : is_listed(word, "true on yes 1");
}

std::string choice_in(Statements& statements, const std::optional<Line>& line, std::string_view choices) {
  if (!line) return "";
  // Without the names of bindings, which are no guide to whether it matters.
  const std::string name = line->name.substr(line->name.starts_with("spring.cloud.") ? line->name.rfind('.') + 1 : 0);
  if (!line->unknown.empty()) {
    warn_of_placeholder(statements, line->as(name));
    return "";
  }
  const std::vector<std::string_view> words = split(choices, ' ');
  const auto word = std::ranges::find(words, uniform(line->value), uniform);
  if (word != words.end()) return std::string{*word};
  throw BadInput(line->place, fmt::format("{}: Spring Boot refuses {}{}", name, in_quotes(line->value),
                                          suggestion(line->value, words)));
}

}  // namespace klamm::audit
