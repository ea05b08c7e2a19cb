// What keeps a world from having caught up. The end of a run waits on these, and `stuck` counts what remains.
#pragma once

#include "check/history/facts.h"

namespace klamm::check {

// It has a leader, a full ISR, and all of the leader's log is committed.
bool is_replicated(const Facts& facts, const PartitionFacts& partition);
// An application was told of a commit whose marker has not reached the partition.
bool awaits_marker(const Facts& facts, const PartitionFacts& partition);
bool awaits_answers(const ProducerFacts& producer);
// It has yet to be answered, or the service has yet to keep its promise. An outbox's relay may take its time.
bool is_outstanding(const Facts& facts, const Call& call);

bool is_running(const Facts& facts, const GroupFacts& group);
bool is_stable(const Facts& facts, const GroupFacts& group);
// The group's running consumer that is furthest along in the partition; null if none has a position there.
const ConsumerFacts* owner_of(const Facts& facts, const GroupFacts& group, PartitionId partition);
// The first committed copy from that offset on that a consumer would be handed, now or once transactions have ended.
CopyId next_to_read(const Facts& facts, const PartitionFacts& partition, Offset from, bool read_committed);
bool has_caught_up(const Facts& facts, const GroupFacts& group);

}  // namespace klamm::check
