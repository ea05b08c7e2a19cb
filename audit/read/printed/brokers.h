// A broker that has printed all its settings, to its log or to kafka-configs.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// Of whatever else a broker prints, no value is kept.
[[nodiscard]] bool is_of_use_in_a_broker(std::string_view name);
// Those that are kept although they are defaults, and without which a broker's list counts as cut short.
inline constexpr std::string_view deciding_in_a_broker =
    "default.replication.factor min.insync.replicas offsets.topic.replication.factor unclean.leader.election.enable";

// A list of a broker's or a topic's settings that has fewer was shortened on purpose.
inline constexpr size_t fewest_in_a_printed_list = 20;

// The first of `deciding_in_a_broker` that no line has. Empty if there is none.
[[nodiscard]] std::string_view first_missing(const Lines& lines);
void assume_defaults(Statements& statements, const Place& place);
// Leaves out what does not act, and what is a default unless it is among the `stated`.
[[nodiscard]] ClusterStatement printed_broker(Statements& statements, Source source,
                                              const std::set<std::string>& stated,
                                              std::optional<protocol::Release> release);
// Of "3.7.1", of a vendor's "3.4.0.7.1" and of Confluent's "7.6.1".
[[nodiscard]] std::optional<protocol::Release> printed_release(Statements& statements, const Place& place,
                                                               std::string_view version);

}  // namespace klamm::audit
