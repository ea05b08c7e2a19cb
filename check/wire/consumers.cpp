#include "check/wire/consumers.h"

#include "check/history/facts.h"
#include "protocol/events/outside.h"
#include "protocol/records/batch.h"
#include "sim/world.h"

namespace klamm::wire {
namespace {

using events::PositionSource;

// Kept for a client that may never report. They only explain what was skipped.
constexpr size_t most_untold_starts = 10'000;

}  // namespace

Consumers::Consumer& Consumers::consumer_on(sim::Host& client) {
  Consumer& consumer = consumers_[client.id()];
  if (consumer.incarnation != client.incarnation()) consumer = {client.incarnation()};
  return consumer;
}

void Consumers::commits(sim::Host& client, sim::Name group) {
  members_[group].insert(client.id());
  if (Consumer& consumer = consumer_on(client); consumer.group == sim::Name::none) consumer.group = group;
}

void Consumers::joins(sim::Host& client, sim::Name group) {
  members_[group].insert(client.id());
  Consumer& consumer = consumer_on(client);
  if (consumer.has_left || consumer.group != group) {
    leaves(client);
    consumer = {.incarnation = consumer.incarnation,
                .group = group,
                .read_committed = consumer.read_committed,
                .untold = std::move(consumer.untold)};
  }
  consumer.placed.clear();
}

void Consumers::leaves(sim::Host& client) {
  Consumer& consumer = consumer_on(client);
  if (!std::exchange(consumer.has_left, true) && consumer.serial != 0)
    world_.emit(client.id(), events::ConsumerClosed{consumer.serial});
}

void Consumers::all_leave() {
  for (const auto& [id, consumer] : consumers_) leaves(world_.host(id));
}

void Consumers::fetches(sim::Host& client, bool read_committed) {
  Consumer& consumer = consumer_on(client);
  consumer.read_committed = read_committed;
  // Not before this, as only a fetch shows the isolation level.
  if (followed_.contains(client.id())) introduce(client, consumer);
}

void Consumers::fetches_from(sim::Host& client, const std::string& partition, protocol::Offset offset, bool is_sure) {
  Consumer& consumer = consumer_on(client);
  const sim::Name name = client.intern(partition);
  if (consumer.serial == 0) return;
  const check::GroupFacts& group = facts_.groups[facts_.hosts[client.id()].declared_group];
  if (consumer.fetched.insert(name).second || group.progress.get(facts_.partition_ids.get(name)).fetches_at != offset)
    world_.emit(client.id(), events::FetchMoved{consumer.serial, name, offset, is_sure});
}

void Consumers::keeps_fetching(sim::Host& client) {
  if (const int64_t serial = consumer_on(client).serial; serial != 0)
    world_.emit(client.id(), events::FetchSent{serial});
}

void Consumers::given(sim::Host& client, const std::string& partition, protocol::Offset from, sim::ByteSpan batches) {
  const int64_t serial = consumer_on(client).serial;
  if (serial == 0) return;
  for (const protocol::BatchView batch : protocol::Batches{batches}) {
    if (batch.magic() != protocol::batch_magic || batch.is_control() || batch.next_offset() <= from) continue;
    world_.emit(client.id(), events::BatchFetched{serial, client.intern(partition), std::max(from, batch.base_offset()),
                                                  batch.next_offset(), batch.leader_epoch()});
  }
}

void Consumers::joins_share_group(sim::Host& client, sim::Name group) {
  joins(client, group);
  introduce(client, consumer_on(client));
}

void Consumers::shares(sim::Host& client, const std::string& partition) {
  Consumer& consumer = consumer_on(client);
  const sim::Name name = world_.names().find(partition);
  const check::PartitionId id = facts_.partition_ids.get(name);
  if (consumer.serial != 0 && id != check::none && consumer.placed.insert(id).second)
    world_.emit(client.id(), events::OwnershipChanged{consumer.serial, name, events::Ownership::assigned});
}

void Consumers::told_committed(sim::Host& client, std::string_view partition, protocol::Offset offset) {
  Consumer& consumer = consumer_on(client);
  const sim::Name name = world_.names().find(partition);
  const check::PartitionId id = facts_.partition_ids.get(name);
  if (consumer.group == sim::Name::none || id == check::none || !consumer.placed.insert(id).second) return;
  if (offset < 0) {
    consumer.resetting[name] = PositionSource::no_committed_offset;
  } else {
    start_at(client, consumer, {name, offset, PositionSource::committed});
  }
}

void Consumers::told_out_of_range(sim::Host& client, std::string_view partition) {
  consumer_on(client).resetting[world_.names().find(partition)] = PositionSource::out_of_range;
}

void Consumers::told_offset(sim::Host& client, std::string_view partition, protocol::Offset offset) {
  Consumer& consumer = consumer_on(client);
  const auto reset = consumer.resetting.extract(world_.names().find(partition));
  if (reset && reset.key() != sim::Name::none) start_at(client, consumer, {reset.key(), offset, reset.mapped()});
}

void Consumers::start_at(sim::Host& client, Consumer& consumer, const Start& start) {
  if (consumer.serial == 0) {
    if (consumer.untold.size() < most_untold_starts) consumer.untold.push_back(start);
    return;
  }
  take(client, consumer, start.partition);
  world_.emit(client.id(), events::PositionSet{consumer.serial, start.partition, start.offset, start.source});
}

void Consumers::take(sim::Host& client, Consumer& consumer, sim::Name partition) {
  const check::PartitionId taken = facts_.partition_ids.get(partition);
  if (!consumer.owned.insert(taken).second) return;
  for (auto& [id, other] : consumers_) {
    if (&other == &consumer || other.group != consumer.group || other.owned.erase(taken) == 0) continue;
    other.placed.erase(taken);
    world_.emit(id, events::OwnershipChanged{other.serial, partition, events::Ownership::revoked});
  }
  world_.emit(client.id(), events::OwnershipChanged{consumer.serial, partition, events::Ownership::assigned});
}

void Consumers::follow(sim::Host& client) { followed_.insert(client.id()); }

void Consumers::introduce(sim::Host& client, Consumer& consumer) {
  if (consumer.serial != 0) return;
  const sim::Name name = client.intern(client.name());
  if (consumer.group == sim::Name::none) consumer.group = name;
  consumer.serial = client.next_serial();
  world_.emit(client.id(), events::ConsumerStarted{consumer.serial, name, consumer.group, consumer.read_committed, 0,
                                                   events::OffsetReset::none, events::unseen, events::unseen});
  for (const Start& start : std::exchange(consumer.untold, {})) start_at(client, consumer, start);
  if (consumer.has_left) world_.emit(client.id(), events::ConsumerClosed{consumer.serial});
}

// A report names a record, not an offset. A consumer meets the copies of a record in the order that they were stored.
check::CopyId Consumers::likeliest_copy(const Consumer& consumer, check::GroupId group, std::string_view id) const {
  const check::GroupFacts& known = facts_.groups[group];
  const auto rank = [&](check::CopyId copy_id) {
    const check::Copy copy = facts_.copies[copy_id];
    const bool is_hidden = consumer.read_committed && copy.marker == check::Marker::aborted;
    const bool is_finished = known.copies.get(copy_id).finished_by != check::none;
    const bool is_truncated = facts_.committed_copy(facts_.partitions[copy.partition], copy.offset) != copy_id;
    return std::tuple{facts_.partitions[copy.partition].deleted_at != check::never,
                      known.progress.get(copy.partition).client == sim::Name::none,
                      copy.readable_at == check::never,
                      is_hidden,
                      is_finished,
                      is_truncated,
                      copy_id};
  };
  check::CopyId best = check::none;
  for (const check::RecordId record : by_id_.find(id)) {
    for (check::CopyId copy = facts_.records[record].last_copy; copy != check::none;
         copy = facts_.copies[copy].earlier_of_record) {
      if (best == check::none || rank(copy) < rank(best)) best = copy;
    }
  }
  return best;
}

// A program that names each record that it finishes begins with the first that it gets, and soon has named most.
bool Consumers::shows_a_habit(check::GroupId group, check::CopyId reported) {
  const check::Fetching& fetching = facts_.groups[group].fetching;
  if (fetching.reports_its_work || !facts_.sources.has_programs()) return false;
  std::set<check::CopyId>& all = plainly_reported_[group];
  all.insert(reported);
  if (facts_.groups[group].is_queue) {
    const check::QueueFacts& queue = facts_.queue_of(facts_.groups[group]);
    return queue.openers.contains(reported) || 2 * std::ssize(all) > queue.copy_count;
  }
  return fetching.copies.get(reported).opens || 2 * std::ssize(all) > fetching.copy_count;
}

check::CopyId Consumers::process(sim::Host& client, std::string_view id, bool is_plain) {
  Consumer& consumer = consumer_on(client);
  follow(client);
  introduce(client, consumer);
  const check::GroupId group = facts_.consumers[facts_.hosts[client.id()].by_serial.get(consumer.serial)].group;
  const check::CopyId copy_id = likeliest_copy(consumer, group, id);
  if (copy_id == check::none) return copy_id;
  const check::Copy copy = facts_.copies[copy_id];
  const sim::Name partition = facts_.partitions[copy.partition].name;
  if (facts_.partition_ids.get(partition) != copy.partition) return check::none;
  if (is_plain && shows_a_habit(group, copy_id)) world_.emit(client.id(), events::ReportsItsWork{consumer.serial});
  if (consumer.placed.empty()) take(client, consumer, partition);
  world_.emit(client.id(), events::RecordHanded{consumer.serial, partition, copy.offset, copy.epoch});
  return copy_id;
}

std::vector<sim::Host*> Consumers::members_of(sim::Name group) const {
  std::vector<sim::Host*> hosts;
  if (const auto found = members_.find(group); found != members_.end()) {
    for (const sim::HostId id : found->second) hosts.push_back(&world_.host(id));
  }
  return hosts;
}

}  // namespace klamm::wire
