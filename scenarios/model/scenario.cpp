// The small functions of the model: look-ups, and the text of names, targets and conditions.
#include "scenarios/model/scenario.h"

#include <fmt/core.h>

#include "scenarios/model/spellings.h"
#include "sim/defect.h"
#include "sim/text/units.h"

#include "scenarios/model/in_effect.h"

namespace klamm::scenarios {
namespace {

template <class Specs>
const typename Specs::value_type* find_named(const Specs& specs, std::string_view name) {
  const auto found = std::ranges::find(specs, name, &Specs::value_type::name);
  return found == specs.end() ? nullptr : &*found;
}

}  // namespace

std::string Place::describe(const std::string& cause) const {
  if (line > 0) return fmt::format("{}:{}:{}: {}", file, line, column, cause);
  return file.empty() ? cause : fmt::format("{}: {}", file, cause);
}

std::string_view without_cluster(std::string_view name) { return name.substr(name.find('/') + 1); }

std::string_view cluster_of(std::string_view name) {
  const size_t slash = name.find('/');
  return slash == std::string_view::npos ? std::string_view{} : name.substr(0, slash);
}

std::string in_cluster(std::string_view cluster, std::string_view name) {
  return fmt::format("{}{}{}", cluster, cluster.empty() ? "" : "/", name);
}

std::string id_of_cluster(std::string_view name) {
  return std::string{name.empty() ? protocol::events::default_cluster_id : name};
}

std::string ClusterSpec::object_store_host() const { return in_cluster(name, protocol::object_store_name); }

std::string ClusterSpec::controller_host(int32_t number) const {
  if (has_real_zookeeper()) return in_cluster(name, "zookeeper");
  return in_cluster(name, fmt::format("{}-{}", combined ? "broker" : "controller", number));
}

std::string RecordName::text() const { return fmt::format("{}-{}", producer, number); }

std::string PartitionName::text() const { return fmt::format("{}-{}", topic, index); }

std::string ClientSpec::group_id() const {
  return settings.is_stated("group.id") ? std::string{settings.text("group.id")} : name;
}

std::vector<std::string> Scenario::group_ids() const {
  std::vector<std::string> ids;
  ids.reserve(consumers.size() + mirrors.size());
  for (const ConsumerSpec& consumer : consumers) ids.push_back(consumer.group_id());
  for (const MirrorSpec& mirror : mirrors) ids.push_back(mirror.group_id());
  return ids;
}

bool Scenario::may_use_group(std::string_view group) const {
  return !programs.empty() || !test_hosts.empty() || std::ranges::count(group_ids(), without_cluster(group)) > 0;
}

void ClientSpec::fill_in_rack(protocol::Settings& own, int32_t instance) const {
  if (!racks.empty() && own.exists("client.rack") && own.text("client.rack") == rack_placeholder)
    own.set("client.rack", rack_of(racks, instance));
}

int64_t bytes_in(const Headers& headers) {
  int64_t bytes = 0;
  for (const auto& [name, value] : headers) bytes += std::ssize(name) + std::ssize(value);
  return bytes;
}

std::string with_id(std::string_view text, std::string_view id) {
  std::string filled;
  for (size_t at = 0; (at = text.find(id_placeholder)) != std::string_view::npos;) {
    filled.append(text.substr(0, at)).append(id);
    text.remove_prefix(at + id_placeholder.size());
  }
  return filled.append(text);
}

std::vector<std::string> ProgramSpec::host_names() const {
  if (!instances) return {name};
  std::vector<std::string> hosts;
  hosts.reserve(*instances);
  for (int32_t number = 1; number <= *instances; ++number) hosts.push_back(fmt::format("{}-{}", name, number));
  return hosts;
}

std::string CallerSpec::url() const { return fmt::format("http://{}:{}{}", host, port, path); }

int64_t ProducerSpec::longest_key() const {
  return keys.empty() ? 0 : std::ssize(*std::ranges::max_element(keys, {}, &std::string::size));
}

std::string Target::text() const {
  if (kind == Kind::host || kind == Kind::client) return name;
  if (kind == Kind::rack) return std::string{rack_prefix} + name;
  if (kind == Kind::that_host) return std::string{spellings::that_host};
  if (const std::string_view role = spelling_of(kind, spellings::roles); !role.empty()) {
    return fmt::format("{} of {}", role, kind == Kind::coordinator ? name : partition.text());
  }
  return in_cluster(name, spelling_of(kind, spellings::host_groups));
}

std::string Bound::text() const {
  const auto amount = [this](int64_t value) {
    return is_time ? duration_text(sim::Duration{value}) : std::to_string(value);
  };
  if (min == lowest && max == highest) return "any";
  if (min == max) return (outside ? "!= " : "") + amount(min);
  // "> 0" and "< 5s" are kept as the next value in, and read better as they were written.
  constexpr int64_t millisecond = 1000;
  if (max == highest)
    return (is_time ? min % millisecond == 1 : min == 1) ? "> " + amount(min - 1) : ">= " + amount(min);
  if (min == lowest)
    return is_time && max % millisecond == millisecond - 1 ? "< " + amount(max + 1) : "<= " + amount(max);
  return amount(min) + ".." + amount(max);
}

std::string Quantity::text() const { return scope.empty() ? name : scope + "." + name; }

std::string Condition::text() const {
  if (kind == Kind::stable) return name + " stable";
  if (kind == Kind::moment) return "next " + quantity.name + (quantity.scope.empty() ? "" : " of " + quantity.scope);
  std::string subject = quantity.text();
  if (kind != Kind::count) subject = fmt::format("{} of {}", spelling_of(kind, spellings::states), partition.text());
  if (!name.empty()) subject += " on " + name;
  if (kind == Kind::leader) {
    return fmt::format("{} {} {}", subject,
                       bound.outside ? "!=" : "==", bound.min < 0 ? "none" : fmt::format("broker-{}", bound.min));
  }
  const std::string comparison = bound.text();
  const bool has_operator = comparison.find(' ') != std::string::npos;
  return fmt::format("{} {}{}", subject, has_operator ? "" : "== ", comparison);
}

Verb::Verb(std::string_view name) : row_(find_named(all_verbs(), name)) { KLAMM_ASSERT(row_ != nullptr); }

std::vector<Verb> usual_faults() {
  std::vector<Verb> verbs;
  for (const VerbRow& row : all_verbs()) {
    if (row.has(VerbRow::drawn)) verbs.emplace_back(row);
  }
  // What a seed draws depends on the order, which for these two is not the table's.
  std::iter_swap(std::ranges::find(verbs, Verb{"reassign"}), std::ranges::find(verbs, Verb{"elect_preferred"}));
  return verbs;
}

const ClusterSpec* Scenario::find_cluster(std::string_view wanted) const { return find_named(clusters, wanted); }
const TopicSpec* Scenario::find_topic(std::string_view wanted) const { return find_named(topics, wanted); }
const GroupSpec* Scenario::find_group(std::string_view wanted) const { return find_named(groups, wanted); }
const ProducerSpec* Scenario::find_producer(std::string_view wanted) const { return find_named(producers, wanted); }
const ConsumerSpec* Scenario::find_consumer(std::string_view wanted) const { return find_named(consumers, wanted); }
const MirrorSpec* Scenario::find_mirror(std::string_view wanted) const { return find_named(mirrors, wanted); }
const ProgramSpec* Scenario::find_program(std::string_view wanted) const { return find_named(programs, wanted); }
const TestHostSpec* Scenario::find_test_host(std::string_view wanted) const { return find_named(test_hosts, wanted); }
const DatabaseSpec* Scenario::find_database(std::string_view wanted) const { return find_named(databases, wanted); }
const CallerSpec* Scenario::find_caller(std::string_view wanted) const { return find_named(callers, wanted); }

std::vector<std::string> Scenario::hosts_called(std::string_view host_name) const {
  const auto matches = [&](const std::string& other) { return equal_ignoring_case(host_name, other); };
  for (const DatabaseSpec& database : databases) {
    if (matches(database.name) || std::ranges::any_of(database.names, matches)) return {database.name};
  }
  for (const ProgramSpec& program : programs) {
    std::vector<std::string> hosts = program.host_names();
    if (matches(program.name) || std::ranges::any_of(program.names, matches)) return hosts;
    if (const auto instance = std::ranges::find_if(hosts, matches); instance != hosts.end()) return {*instance};
  }
  return {};
}

const Place& place_of_execution(const Scenario& scenario) {
  if (!scenario.programs.empty()) return scenario.programs.front().place;
  if (!scenario.databases.empty()) return scenario.databases.front().place;
  return scenario.checks.empty() ? scenario.place : scenario.checks.front().place;
}

int32_t Scenario::partition_count(const TopicSpec& topic) const {
  if (!topic.assignment.empty()) return static_cast<int32_t>(topic.assignment.size());
  const ClusterSpec& cluster = *find_cluster(cluster_of(topic.name));
  return topic.partitions.value_or(settings_of_controllers(cluster).integer("num.partitions"));
}

}  // namespace klamm::scenarios
