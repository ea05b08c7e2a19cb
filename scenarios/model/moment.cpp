#include "scenarios/model/moment.h"

#include <algorithm>
#include <array>

#include "protocol/events/application.h"
#include "protocol/events/consumer.h"
#include "protocol/events/controller.h"
#include "protocol/events/groups.h"
#include "protocol/events/log.h"
#include "protocol/events/outside.h"
#include "protocol/events/producer.h"
#include "protocol/events/replication.h"
#include "protocol/events/transactions.h"

namespace klamm::scenarios {
namespace {

namespace events = protocol::events;

template <class Fields>
std::optional<sim::Name> partition_of(const sim::Event& event) {
  return event.is<Fields>() ? std::optional{event.as<Fields>().partition} : std::nullopt;
}

template <class Fields>
std::optional<sim::Name> group_of(const sim::Event& event) {
  return event.is<Fields>() ? std::optional{event.as<Fields>().group} : std::nullopt;
}

template <class Fields>
std::optional<sim::Name> any(const sim::Event& event) {
  return event.is<Fields>() ? std::optional{sim::Name::none} : std::nullopt;
}

using Of = Moment::Of;

constexpr std::array moments{
    Moment{"append", Of::partition, partition_of<events::BatchAccepted>},
    Moment{"high watermark", Of::partition, partition_of<events::HighWatermarkMoved>},
    Moment{"election", Of::partition, partition_of<events::BecameLeader>},
    Moment{"partition change", Of::partition, partition_of<events::PartitionChanged>},
    Moment{"truncation", Of::partition, partition_of<events::LogTruncated>},
    Moment{"compaction", Of::partition, partition_of<events::LogCompacted>},
    Moment{"read", Of::partition, partition_of<events::RecordHanded>},
    Moment{"fetch", Of::partition, partition_of<events::BatchFetched>},
    Moment{"processing", Of::partition, partition_of<events::RecordHandled>},
    Moment{"group change", Of::group, group_of<events::GroupStateChanged>},
    Moment{"commit", Of::group, group_of<events::OffsetCommitted>},
    Moment{"send", Of::nothing, any<events::RecordSent>},
    Moment{"ack", Of::nothing, any<events::RecordAcked>},
    Moment{"answer", Of::nothing, any<events::CallEnded>},
    Moment{"transaction end", Of::nothing, any<events::TransactionDecided>},
    Moment{"controller election", Of::nothing, any<events::ControllerElected>},
};

}  // namespace

std::span<const Moment> all_moments() { return moments; }

const Moment* find_moment(std::string_view name) {
  const auto* found = std::ranges::find(moments, name, &Moment::name);
  return found == moments.end() ? nullptr : found;
}

}  // namespace klamm::scenarios
