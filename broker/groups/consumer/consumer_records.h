// A consumer group as records of __consumer_offsets, in Kafka's formats.
#pragma once

#include <optional>
#include <string>

#include "broker/groups/consumer/consumer_state.h"
#include "broker/groups/group_records.h"
#include "protocol/records/record.h"

namespace klamm::broker {

GroupRecords to_records(const std::string& group_id, const ConsumerGroupState& state);
ConsumerGroupState from_records(const GroupRecords& records);

// The group that a record is about, if it is one of these.
std::optional<std::string> consumer_group_of(const protocol::RecordView& record);

}  // namespace klamm::broker
