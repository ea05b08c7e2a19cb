#include "audit/read/printed/brokers.h"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr protocol::Release last_that_has_zookeeper{3, 9};

// A time is printed in each of its units, of which the finest acts.
bool has_finer_unit(const Lines& lines, std::string_view name) {
  const std::string stem{name.substr(0, name.rfind('.') + 1)};
  if (!starts_with_any(name, {"log.retention.", "log.roll."}) || name.ends_with(".ms")) return false;
  if (name.ends_with(".hours") && find_line(lines, stem + "minutes") != nullptr) return true;
  return (name.ends_with(".hours") || name.ends_with(".minutes")) && find_line(lines, stem + "ms") != nullptr;
}

}  // namespace

bool is_of_use_in_a_broker(std::string_view name) {
  if (protocol::find_definition(protocol::Scope::broker, name) != nullptr) return !name.starts_with("log.dir");
  return is_listed(name,
                   "process.roles zookeeper.connect offsets.commit.required.acks log.message.format.version "
                   "confluent.log.placement.constraints");
}

std::string_view first_missing(const Lines& lines) {
  for (const std::string_view name : split(deciding_in_a_broker, ' ')) {
    if (find_line(lines, name) == nullptr) return name;
  }
  return {};
}

void assume_defaults(Statements& statements, const Place& place) {
  statements.assume(fmt::format("What the shortened lists of {} leave out has its default.", place.file));
}

ClusterStatement printed_broker(Statements& statements, Source source, const std::set<std::string>& stated,
                                std::optional<protocol::Release> release) {
  const Lines all = source.lines;
  const bool has_zookeeper = find_line(all, "zookeeper.connect") != nullptr;
  const protocol::Release audited =
      release.value_or(has_zookeeper ? last_that_has_zookeeper : protocol::default_release);
  std::erase_if(source.lines, [&](const Line& line) {
    const protocol::Definition* definition = protocol::find_definition(protocol::Scope::broker, line.name);
    if (line.value.empty()) return true;
    if (definition == nullptr)
      return !is_known(protocol::Scope::broker, line.name) && !is_listed(line.name, "process.roles zookeeper.connect");
    if (!definition->exists_in(audited) || has_finer_unit(all, line.name)) return true;
    return line.value == definition->default_in(audited) && !stated.contains(line.name) &&
           !is_listed(line.name, deciding_in_a_broker);
  });
  const std::set<std::string> unmodelled = statements.unmodelled;
  ClusterStatement cluster = broker_of(statements, source);
  std::erase_if(statements.unmodelled,
                [&](const std::string& name) { return !unmodelled.contains(name) && !stated.contains(name); });
  if (cluster.zookeeper == false && !cluster.nodes.front().is_controller) {
    statements.assume(fmt::format(
        "Unless a file gives their own, the controllers have the settings of the brokers of {}.", source.place.file));
  }
  cluster.nodes.front().is_partial = find_line(all, "default.replication.factor") == nullptr;
  cluster.kafka = release;
  cluster.has_more_brokers = true;
  return cluster;
}

std::optional<protocol::Release> printed_release(Statements& statements, const Place& place, std::string_view version) {
  std::vector<std::string_view> numbers = split(version, '.');
  if (numbers.size() < 2) return std::nullopt;
  numbers.resize(std::min<size_t>(numbers.size(), 3));
  const std::string name = fmt::to_string(fmt::join(numbers, "."));
  return release_in(statements, place, is_listed(numbers[0], "5 6 7 8") ? kafka_of_confluent(name) : name);
}

}  // namespace klamm::audit
