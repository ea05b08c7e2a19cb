// Why a process ended itself.
#include <fmt/core.h>

#include <ranges>

#include "check/explain/inquiry.h"

namespace klamm::check {
namespace {

// The member that joined the group last before this host was fenced.
std::string rival_of(const Inquiry& inquiry, const Fault& exit) {
  const Facts& facts = inquiry.facts;
  std::string rival = "another member";
  for (const ConsumerFacts& other : facts.consumers) {
    if (other.group == facts.hosts[exit.host].declared_group && other.host != exit.host &&
        other.started_at <= exit.from)
      rival = inquiry.say.host(other.host);
  }
  return rival;
}

// Empty unless the host's last producer is transactional, and something is known to have ended its epoch.
std::string fencing_of(const Inquiry& inquiry, const Fault& exit) {
  for (const ProducerFacts& producer : inquiry.facts.producers | std::views::reverse) {
    if (producer.host == exit.host && producer.started_at <= exit.from && producer.transactional())
      return inquiry.say.fencing_of(producer, producer.started_at, exit.from);
  }
  return "";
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
  };
  for (const auto& [name, meaning] : meanings) {
    if (name == error) return meaning;
  }
  return {};
}

}  // namespace

std::optional<Account> account_for_exit(const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    const HostFacts& host = facts.hosts[fault.host];
    if (fault.trouble != Trouble::exited || !inquiry.covers({host.name, host.client})) continue;
    std::string cause = inquiry.say.fault(id);
    const std::string& error = inquiry.say.name(fault.detail);
    if (const std::string fencing = is_fencing(error) ? fencing_of(inquiry, fault) : ""; !fencing.empty()) {
      cause += ": " + fencing;
    } else if (error == "FENCED_INSTANCE_ID") {
      cause += fmt::format(": {} joined with the same group.instance.id, and took its place", rival_of(inquiry, fault));
    } else if (const std::string_view meaning = meaning_of_exit(error); !meaning.empty()) {
      cause += fmt::format(": {}", meaning);
    }
    return Account{Reason::exit, inquiry.say.host(fault.host), cause, {.host = fault.host, .fault = id}};
  }
  return std::nullopt;
}

}  // namespace klamm::check
