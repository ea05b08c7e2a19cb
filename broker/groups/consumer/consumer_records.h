// A consumer group as records of __consumer_offsets, in Kafka's formats.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "broker/groups/consumer/consumer_state.h"
#include "protocol/records/batch_builder.h"
#include "protocol/records/record.h"

namespace klamm::broker {

// From key to value. An empty value stands for one that is unknown, because its write failed.
using ConsumerRecords = std::map<std::string, std::string>;

ConsumerRecords to_records(const std::string& group_id, const ConsumerGroupState& state);
ConsumerGroupState from_records(const ConsumerRecords& records);

// Appends what turns `stored` into `wanted`, and marks those keys as unknown in `stored`.
void append_changes(ConsumerRecords& stored, const ConsumerRecords& wanted, protocol::Timestamp now,
                    protocol::BatchBuilder& batch);

// The group that a record is about, if it is one of these.
std::optional<std::string> consumer_group_of(const protocol::RecordView& record);

}  // namespace klamm::broker
