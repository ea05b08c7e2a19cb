// Why a process ended itself.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "check/explain/measure_query.h"

namespace klamm::check {
namespace {

// The member that joined the group last before this host was fenced.
std::string rival_of(const MeasureQuery& query, const Fault& exit) {
  const Facts& facts = query.facts;
  std::string rival = "another member";
  for (const ConsumerFacts& other : facts.consumers) {
    if (other.group == facts.hosts[exit.host].declared_group && other.host != exit.host &&
        other.started_at <= exit.from)
      rival = query.say.host(other.host);
  }
  return rival;
}

// Empty unless the host's last producer is transactional, and something is known to have ended its epoch.
std::string fencing_of(const MeasureQuery& query, const Fault& exit) {
  for (const ProducerFacts& producer : query.facts.producers | std::views::reverse) {
    if (producer.host == exit.host && producer.started_at <= exit.from && producer.transactional())
      return query.say.fencing_of(producer, producer.started_at, exit.from);
  }
  return "";
}

// For the errors that mean something else where the consumer protocol is in the group. Else empty.
std::string_view meaning_with_consumer_protocol(const Facts& facts, const HostFacts& host, std::string_view error) {
  const auto has_it = [&](const ConsumerFacts& other) {
    return other.group == host.declared_group && facts.hosts[other.host].speaks_consumer_protocol;
  };
  if (std::ranges::none_of(facts.consumers, has_it)) return {};
  if (error == "GROUP_MAX_SIZE_REACHED") return "its group had as many members as group.consumer.max.size allows";
  if (error == "INCONSISTENT_GROUP_PROTOCOL")
    return "its group has the consumer protocol, and lets no classic member in";
  if (error == "GROUP_ID_NOT_FOUND") return "its coordinator had no group of the consumer protocol by that name";
  if (error == "UNKNOWN_SERVER_ERROR")
    return "Kafka answers so if it cannot convert a classic group, as while that waits for its first members";
  if (error == "UNSUPPORTED_VERSION") return "its brokers did not have the consumer protocol turned on";
  return {};
}

std::string_view meaning_of_exit(std::string_view error) {
  constexpr std::pair<std::string_view, std::string_view> meanings[] = {
      {"GROUP_MAX_SIZE_REACHED", "its group had as many members as group.max.size allows"},
      {"INCONSISTENT_GROUP_PROTOCOL", "it has no assignor in common with the other members of its group"},
      {"INVALID_SESSION_TIMEOUT", "the brokers do not allow its session.timeout.ms"},
      {"INVALID_TRANSACTION_TIMEOUT", "its transaction.timeout.ms is above the brokers' transaction.max.timeout.ms"},
      {"LOG_TRUNCATION", "records that it had read were truncated, and auto.offset.reset is none"},
      {"NO_OFFSET_FOR_PARTITION", "its group had no committed offset, and auto.offset.reset is none"},
      {"OFFSET_OUT_OF_RANGE", "its position was no longer in the log, and auto.offset.reset is none"},
      {"PROCESSING_FAILED", "it stops at a record that fails"},
      {"PRODUCER_FENCED", "its coordinator holds another epoch for its transactional.id"},
      {"RECORD_TOO_LARGE", "a record was larger than its settings allow"},
      {"UNRELEASED_INSTANCE_ID", "a member with the same group.instance.id had not left, and its session still ran"},
      {"UNSUPPORTED_ASSIGNOR", "its group.remote.assignor is not among the brokers' group.consumer.assignors"},
  };
  for (const auto& [name, meaning] : meanings) {
    if (name == error) return meaning;
  }
  return {};
}

}  // namespace

std::optional<Explanation> explain_exit(const MeasureQuery& query) {
  const Facts& facts = query.facts;
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    const HostFacts& host = facts.hosts[fault.host];
    if (fault.kind != FaultKind::exited || !query.covers({host.name, host.client})) continue;
    std::string cause = query.say.fault(id);
    const std::string& error = query.say.name(fault.detail);
    if (const std::string fencing = is_fencing(error) ? fencing_of(query, fault) : ""; !fencing.empty()) {
      cause += ": " + fencing;
    } else if (error == "FENCED_INSTANCE_ID") {
      cause += fmt::format(": {} joined with the same group.instance.id, and took its place", rival_of(query, fault));
    } else if (const std::string_view special = meaning_with_consumer_protocol(facts, host, error); !special.empty()) {
      cause += fmt::format(": {}", special);
    } else if (const std::string_view meaning = meaning_of_exit(error); !meaning.empty()) {
      cause += fmt::format(": {}", meaning);
    }
    return Explanation{Reason::exit, query.say.host(fault.host), cause, {.host = fault.host, .fault = id}};
  }
  return std::nullopt;
}

}  // namespace klamm::check
