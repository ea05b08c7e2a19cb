// Follows what the responses to a program's fetches bring it.
#include "check/history/facts.h"
#include "check/history/fetching.h"
#include "protocol/events/outside.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

struct FetchHandler {
  Facts& facts;
  const sim::Event& event;

  ConsumerId id_of(int64_t serial) const { return facts.hosts[event.host].by_serial.get(serial); }
  GroupFacts& group_of(int64_t serial) const { return facts.groups[facts.consumers[id_of(serial)].group]; }

  void on(const events::FetchSent& sent) const { facts.consumers[id_of(sent.consumer)].last_fetch_sent = event.at; }

  void on(const events::FetchMoved& moved) const {
    const PartitionId partition = facts.partition_id(moved.partition);
    facts.consumers[id_of(moved.consumer)].positions[partition].is_fetched = true;
    group_of(moved.consumer).progress[partition].fetches_at = moved.offset;
  }

  void on(const events::BatchFetched& batch) const {
    const PartitionId partition = facts.partition_id(batch.partition);
    const ConsumerId consumer = id_of(batch.consumer);
    const bool is_of_framework = facts.is_of_framework(facts.partitions[partition].topic);
    for (Offset offset = batch.from; offset < batch.to; ++offset) {
      const CopyId id = facts.find_copy(facts.partitions[partition], offset, batch.leader_epoch);
      if (id == none) continue;
      if (facts.copies[id].marker == Marker::aborted && facts.consumers[consumer].settings.read_committed != 0)
        continue;
      give(consumer, id, is_of_framework);
    }
  }

  void on(const events::ReportsItsWork& reports) const { group_of(reports.consumer).fetching.reports_its_work = true; }

  void on(const events::OffsetCommitted& committed) const {
    GroupFacts& group = facts.group_named(committed.group);
    const Offset first = group.progress.get(facts.partition_ids.get(committed.partition)).fetched_from;
    group.fetching.commits |= first >= 0 && committed.offset > first;
  }

  // A client drops what it has fetched ahead when it gives a partition up in good order, and nobody has seen that.
  bool may_have_finished(const GroupFacts& group, const Fetched& before) const {
    const ConsumerFacts& earlier = facts.consumers[before.by];
    if (std::ranges::count(group.live_consumers, before.by) == 0) {
      if (earlier.ending == none) return !facts.world.host(earlier.host).stop_requested();
      const FaultKind ending = facts.faults[earlier.ending].kind;
      return !group.fetching.commits || (ending != FaultKind::stopped && ending != FaultKind::finished);
    }
    using enum DisruptionKind;
    return std::ranges::any_of(std::array{session_timeout, rebalance_timeout, offset_lowered, transaction_aborted},
                               [&](DisruptionKind kind) {
                                 const std::vector<Disruption>& all = group.disrupted_by(kind);
                                 return !all.empty() && all.back().at >= before.at;
                               });
  }

  void give(ConsumerId consumer_id, CopyId id, bool is_of_framework) const {
    ConsumerFacts& consumer = facts.consumers[consumer_id];
    GroupFacts& group = facts.groups[consumer.group];
    Fetching& fetching = group.fetching;
    const Copy copy = facts.copies[id];
    const CopyId twin = fetched_copy(facts, group, copy.record);
    const Fetched before = fetching.copies.get(id);
    const bool is_new = before.by == none;
    const bool is_redelivered = !is_new && !before.is_redelivered && may_have_finished(group, before);
    const bool opens = consumer.fetched_in.insert(copy.partition).second && is_new;
    fetching.copies[id] = {event.at, consumer_id, before.times + 1, opens, is_redelivered || before.is_redelivered};
    consumer.last_batch_fetched = event.at;
    if (const std::pair reread{before.at, event.at};
        !is_new && (fetching.rereads.empty() || fetching.rereads.back().second != event.at))
      fetching.rereads.push_back(reread);
    if (is_of_framework) return;

    Progress& progress = group.progress[copy.partition];
    if (progress.fetched_from < 0 || copy.offset < progress.fetched_from) progress.fetched_from = copy.offset;
    progress.fetched_to = std::max(progress.fetched_to, copy.offset + 1);
    fetching.first_at = std::min(fetching.first_at, event.at);
    fetching.copy_count += is_new ? 1 : 0;
    if (!is_new && !is_redelivered) return;
    const PartitionFacts& partition = facts.partitions[copy.partition];
    const Scopes scopes{consumer.client, facts.hosts[consumer.host].name, partition.topic, partition.name};
    fetching.as_fetched.add(Metric::processed, scopes);
    if (twin == none) return;
    const bool is_first = fetching.repeated.insert(copy.record).second;
    const CopyId earlier = is_new ? twin : id;
    fetching.redeliveries.push_back(
        {id, consumer_id, event.at, earlier, is_new ? fetching.copies.get(twin) : before, is_first});
    if (!is_new) fetching.as_fetched.add(Metric::reprocessed, scopes);
    if (is_first) fetching.as_fetched.add(Metric::repeated, scopes);
  }
};

}  // namespace

bool track_fetches(Facts& facts, const sim::Event& event) {
  return dispatch<events::FetchSent, events::FetchMoved, events::BatchFetched, events::ReportsItsWork,
                  events::OffsetCommitted>(event, FetchHandler{facts, event});
}

}  // namespace klamm::check
