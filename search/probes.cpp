#include "search/probes.h"

#include <array>

#include "protocol/events/consumer.h"
#include "protocol/events/controller.h"
#include "protocol/events/groups.h"
#include "protocol/events/log.h"
#include "protocol/events/producer.h"
#include "protocol/events/replication.h"
#include "protocol/events/transactions.h"
#include "sim/events.h"

namespace klamm::search {
namespace {

using namespace protocol::events;

struct Probe {
  std::string_view name;
  uint64_t event_id;
  bool (*matches)(const sim::Event& event);
};

template <class Fields>
constexpr Probe any(std::string_view name) {
  return {name, Fields::type.id, [](const sim::Event& /*event*/) { return true; }};
}

template <class Fields, class Test>
constexpr Probe where(std::string_view name, Test /*test*/) {
  return {name, Fields::type.id, [](const sim::Event& event) { return Test{}(event.as<Fields>()); }};
}

// For an event whose enumeration member has the value that the test names.
#define KLAMM_IS(member, value) [](const auto& event) { return event.member == decltype(event.member)::value; }

constexpr std::array probes{
    any<sim::UnsyncedDataLost>("unsynced data lost"),
    where<LogOpened>("torn log recovered", [](const auto& event) { return event.discarded_bytes > 0; }),
    any<LogCompacted>("log compacted"),
    any<LogStartMoved>("log start moved"),
    any<LogDirectoryFailed>("log directory failed"),
    any<BrokerHalted>("broker halted"),
    where<FollowerTruncating>("follower diverged", KLAMM_IS(reason, diverging_epoch)),
    where<FollowerTruncating>("follower out of range", KLAMM_IS(reason, out_of_range)),
    where<ControllerElected>("controller re-elected", [](const auto& event) { return event.epoch > 1; }),
    where<BrokerStandingChanged>("broker fenced", KLAMM_IS(standing, fenced)),
    where<PartitionChanged>("partition offline", [](const auto& event) { return event.leader < 0; }),
    where<PartitionChanged>("eligible leader elected", KLAMM_IS(election, eligible)),
    where<PartitionChanged>("last known leader elected", KLAMM_IS(election, last_known_leader)),
    where<PartitionChanged>("unclean election", KLAMM_IS(election, unclean)),
    any<BatchRetried>("batch retried"),
    any<SequencesReset>("producer sequences reset"),
    any<RecordFailed>("send failed"),
    where<MemberRemoved>("session timed out", KLAMM_IS(reason, session_timeout)),
    where<MemberRemoved>("rebalance timed out", KLAMM_IS(reason, rebalance_timeout)),
    any<CommitFailed>("commit failed"),
    any<OffsetExpired>("offset expired"),
    where<PositionSet>("consumer out of range", KLAMM_IS(source, out_of_range)),
    where<PositionSet>("consumer saw truncation", KLAMM_IS(source, truncation)),
    where<TransactionDecided>("transaction timed out", KLAMM_IS(decision, timed_out)),
    where<TransactionDecided>("transaction fenced", KLAMM_IS(decision, fenced)),
    where<TransactionEnded>("transaction outcome unknown", KLAMM_IS(outcome, unknown)),
};
static_assert(probes.size() <= 64);

}  // namespace

void Probes::observe(const sim::Event& event) {
  for (size_t index = 0; index < probes.size(); ++index) {
    if (probes[index].event_id == event.type->id && probes[index].matches(event)) reached_ |= uint64_t{1} << index;
  }
}

std::map<std::string, uint64_t> Probes::reached() const {
  std::map<std::string, uint64_t> table;
  for (size_t index = 0; index < probes.size(); ++index) table.emplace(probes[index].name, (reached_ >> index) & 1);
  return table;
}

}  // namespace klamm::search
