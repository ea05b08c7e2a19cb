#include "protocol/settings/definitions.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/catalogue/catalogue.h"
#include "protocol/settings/names.h"
#include "protocol/settings/table.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

using Table = std::span<const Definition>;

std::array<Table, 2> tables_of(Scope scope) {
  switch (scope) {
    case Scope::broker: return {table::broker_table()};
    case Scope::topic: return {table::topic_table()};
    case Scope::group: return {table::group_table()};
    case Scope::producer: return {table::producer_table(), table::client_table()};
    case Scope::consumer: return {table::consumer_table(), table::client_table()};
    case Scope::admin: return {table::admin_table(), table::client_table()};
    case Scope::librdkafka: return {table::librdkafka_table()};
  }
  return {};
}

std::string_view scope_name(Scope scope) {
  constexpr std::string_view names[] = {"broker",       "topic",      "producer", "consumer",
                                        "admin client", "librdkafka", "group"};
  return names[static_cast<size_t>(scope)];
}

// The same setting goes by one name on a topic and by another on a broker.
std::string_view counterpart_in(Scope scope, std::string_view name) {
  for (const Definition& setting : table::topic_table()) {
    const std::vector<std::string_view> on_broker = split(setting.counterparts, '|');
    if (scope == Scope::broker && setting.name == name && !on_broker.empty()) return on_broker.front();
    if (scope == Scope::topic && std::count(on_broker.begin(), on_broker.end(), name) > 0) return setting.name;
  }
  return {};
}

}  // namespace

const Definition* find_definition(Scope scope, std::string_view name) {
  for (const Table table : tables_of(scope)) {
    const auto found = std::lower_bound(table.begin(), table.end(), name,
                                        [](const Definition& row, std::string_view key) { return row.name < key; });
    if (found == table.end() || found->name != name) continue;
    return found->type == Definition::Type::alias ? find_definition(scope, found->counterparts) : &*found;
  }
  return nullptr;
}

std::vector<const Definition*> definitions(Scope scope) {
  std::vector<const Definition*> all;
  for (const Table table : tables_of(scope)) {
    for (const Definition& row : table) {
      if (row.type != Definition::Type::alias) all.push_back(&row);
    }
  }
  std::sort(all.begin(), all.end(), [](const Definition* a, const Definition* b) { return a->name < b->name; });
  return all;
}

std::vector<std::string_view> alias_names(Scope scope) {
  std::vector<std::string_view> names;
  for (const Table table : tables_of(scope)) {
    for (const Definition& row : table) {
      if (row.type == Definition::Type::alias) names.push_back(row.name);
    }
  }
  return names;
}

bool is_unmodelled(Scope scope, std::string_view name) {
  if (find_definition(scope, name) != nullptr || name.find_first_of("=: ") != std::string_view::npos) return false;
  if (is_listed_in_any_release(scope, name)) return true;
  const std::vector<std::string_view> names = unmodelled_names(scope);
  return std::any_of(names.begin(), names.end(), [&](std::string_view known) {
    return known.ends_with('.') ? name.starts_with(known) : name == known;
  });
}

bool is_dynamic(std::string_view broker_setting) {
  if (broker_setting == "log.flush.scheduler.interval.ms") return false;
  if (broker_setting == "remote.fetch.max.wait.ms" || broker_setting == "remote.list.offsets.request.timeout.ms")
    return true;
  return table::microseconds_in_unit(broker_setting) <= 1000 && !counterpart_in(Scope::topic, broker_setting).empty();
}

std::string explain_unknown_setting(Scope scope, std::string_view name) {
  const std::string unknown = "unknown " + std::string{scope_name(scope)} + " setting " + in_quotes(name);
  if (name.find('=') != std::string_view::npos) return unknown + "; write NAME: VALUE, with a colon and a space";
  if (const std::string_view other = counterpart_in(scope, name); !other.empty()) {
    return unknown + "; did you mean '" + std::string{other} + "'?";
  }
  std::vector<std::string_view> names = unmodelled_names(scope);
  std::erase_if(names, [](std::string_view known) { return known.ends_with('.'); });
  for (const Table table : tables_of(scope)) {
    for (const Definition& row : table) names.insert(names.begin(), row.name);
  }
  const std::string_view near = nearest(name, names);
  const std::string guess = near.empty() ? "" : "; did you mean '" + std::string{near} + "'?";
  for (const Scope other :
       {Scope::topic, Scope::producer, Scope::consumer, Scope::broker, Scope::librdkafka, Scope::group}) {
    if (find_definition(other, name) != nullptr) {
      const bool is_javas = scope == Scope::librdkafka && (other == Scope::producer || other == Scope::consumer);
      return fmt::format("{} (it is a {}{} setting){}", unknown, is_javas ? "Java " : "", scope_name(other), guess);
    }
  }
  return unknown + guess;
}

namespace table {

int64_t microseconds_in_unit(std::string_view name) {
  if (name.ends_with(".ms")) return 1'000;
  if (name.ends_with(".seconds")) return 1'000'000;
  if (name.ends_with(".minutes")) return 60'000'000;
  return name.ends_with(".hours") ? 3'600'000'000 : 0;
}

int64_t bytes_in_unit(std::string_view name) {
  if (name.ends_with(".kbytes")) return 1024;
  return name.ends_with(".bytes") || name == "batch.size" || name == "max.request.size" || name == "buffer.memory";
}

}  // namespace table

}  // namespace klamm::protocol
