// How far a program has got that does not say what it finishes, as far as its fetches and commits show.
#pragma once

#include "check/history/facts.h"

namespace klamm::check {

// The copy of the record that the group has been given, if any.
CopyId fetched_copy(const Facts& facts, const GroupFacts& group, RecordId record);
// Where it would go on from.
Offset passed_by_fetches(const Progress& progress);
// The first copy in the partition that it has been given and has not committed.
CopyId first_uncommitted(const Facts& facts, const GroupFacts& group, PartitionId partition);
// Whether that copy has been left lying: whoever fetched it has died, hangs or starts over, and nobody has gone on.
bool is_abandoned(const Facts& facts, const GroupFacts& group, CopyId uncommitted);
// It has been given all there is, and has committed that or has had its time to.
bool has_fetched_all(const Facts& facts, const GroupFacts& group);
// From that offset on, past what a program has finished and committed. Another instance than the partition's owner may
// have finished it, as after Streams has repartitioned it.
Offset past_finished(const Facts& facts, const GroupFacts& group, PartitionId partition, Offset from);
// Streams has yet to get through what it has handed itself by way of a topic.
bool has_own_records_left(const Facts& facts, const GroupFacts& group);
// A program that is going to print ids has had its time to begin, so `when:` can go by the fetches.
bool seems_silent(const Facts& facts, const GroupFacts& group);

}  // namespace klamm::check
