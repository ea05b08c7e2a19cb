#include "check/wire/readers.h"

#include "check/history/facts.h"
#include "protocol/events/outside.h"
#include "sim/world.h"

namespace klamm::wire {
namespace {

using events::PositionSource;

// Kept for a client that may never report. They only explain what was skipped.
constexpr size_t most_untold_starts = 10'000;

}  // namespace

Readers::Reader& Readers::reader_on(sim::Host& client) {
  Reader& reader = readers_[client.id()];
  if (reader.incarnation != client.incarnation()) reader = {client.incarnation()};
  return reader;
}

void Readers::commits(sim::Host& client, sim::Name group) {
  members_[group].insert(client.id());
  if (Reader& reader = reader_on(client); reader.group == sim::Name::none) reader.group = group;
}

void Readers::joins(sim::Host& client, sim::Name group) {
  saw_any_ = true;
  members_[group].insert(client.id());
  Reader& reader = reader_on(client);
  if (reader.has_left || reader.group != group) {
    leaves(client);
    reader = {.incarnation = reader.incarnation,
              .group = group,
              .read_committed = reader.read_committed,
              .untold = std::move(reader.untold)};
  }
  reader.placed.clear();
}

void Readers::leaves(sim::Host& client) {
  Reader& reader = reader_on(client);
  if (!std::exchange(reader.has_left, true) && reader.serial != 0)
    world_.emit(client.id(), events::ConsumerClosed{reader.serial});
}

void Readers::all_leave() {
  for (const auto& [id, reader] : readers_) leaves(world_.host(id));
}

void Readers::fetches(sim::Host& client, bool read_committed) {
  saw_any_ = true;
  Reader& reader = reader_on(client);
  reader.read_committed = read_committed;
  // Not before this, as only a fetch shows the isolation level.
  if (followed_.contains(client.id())) introduce(client, reader);
}

void Readers::told_committed(sim::Host& client, std::string_view partition, int64_t offset) {
  Reader& reader = reader_on(client);
  const sim::Name name = world_.names().find(partition);
  const check::PartitionId id = facts_.partition_ids.get(name);
  if (reader.group == sim::Name::none || id == check::none || !reader.placed.insert(id).second) return;
  if (offset < 0) {
    reader.resetting[name] = PositionSource::no_committed_offset;
  } else {
    start_at(client, reader, {name, offset, PositionSource::committed});
  }
}

void Readers::told_out_of_range(sim::Host& client, std::string_view partition) {
  reader_on(client).resetting[world_.names().find(partition)] = PositionSource::out_of_range;
}

void Readers::told_offset(sim::Host& client, std::string_view partition, int64_t offset) {
  Reader& reader = reader_on(client);
  const auto reset = reader.resetting.extract(world_.names().find(partition));
  if (reset && reset.key() != sim::Name::none) start_at(client, reader, {reset.key(), offset, reset.mapped()});
}

void Readers::start_at(sim::Host& client, Reader& reader, const Start& start) {
  if (reader.serial == 0) {
    if (reader.untold.size() < most_untold_starts) reader.untold.push_back(start);
    return;
  }
  take(client, reader, start.partition);
  world_.emit(client.id(), events::PositionSet{reader.serial, start.partition, start.offset, start.source});
}

void Readers::take(sim::Host& client, Reader& reader, sim::Name partition) {
  const check::PartitionId taken = facts_.partition_ids.get(partition);
  if (!reader.owned.insert(taken).second) return;
  for (auto& [id, other] : readers_) {
    if (&other == &reader || other.group != reader.group || other.owned.erase(taken) == 0) continue;
    other.placed.erase(taken);
    world_.emit(id, events::OwnershipChanged{other.serial, partition, events::Ownership::revoked});
  }
  world_.emit(client.id(), events::OwnershipChanged{reader.serial, partition, events::Ownership::assigned});
}

void Readers::follow(sim::Host& client) { followed_.insert(client.id()); }

void Readers::introduce(sim::Host& client, Reader& reader) {
  if (reader.serial != 0) return;
  const sim::Name name = client.intern(client.name());
  if (reader.group == sim::Name::none) reader.group = name;
  reader.serial = client.next_serial();
  world_.emit(client.id(), events::ConsumerStarted{reader.serial, name, reader.group, reader.read_committed, 0,
                                                   events::OffsetReset::none, events::unseen, events::unseen});
  for (const Start& start : std::exchange(reader.untold, {})) start_at(client, reader, start);
  if (reader.has_left) world_.emit(client.id(), events::ConsumerClosed{reader.serial});
}

// A report names a record, not an offset. A consumer meets the copies of a record in the order that they were stored.
check::CopyId Readers::likeliest_copy(const Reader& reader, check::GroupId group, std::string_view id) const {
  const check::GroupFacts& known = facts_.groups[group];
  const auto rank = [&](check::CopyId copy_id) {
    const check::Copy copy = facts_.copies[copy_id];
    const bool is_hidden = reader.read_committed && copy.marker == check::Marker::aborted;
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
  for (const check::RecordId record : labels_.find(id)) {
    for (check::CopyId copy = facts_.records[record].last_copy; copy != check::none;
         copy = facts_.copies[copy].earlier_of_record) {
      if (best == check::none || rank(copy) < rank(best)) best = copy;
    }
  }
  return best;
}

check::CopyId Readers::process(sim::Host& client, std::string_view id) {
  Reader& reader = reader_on(client);
  follow(client);
  introduce(client, reader);
  const check::GroupId group = facts_.consumers[facts_.hosts[client.id()].by_serial.get(reader.serial)].group;
  const check::CopyId copy_id = likeliest_copy(reader, group, id);
  if (copy_id == check::none) return copy_id;
  const check::Copy copy = facts_.copies[copy_id];
  const sim::Name partition = facts_.partitions[copy.partition].name;
  if (facts_.partition_ids.get(partition) != copy.partition) return check::none;
  if (reader.placed.empty()) take(client, reader, partition);
  world_.emit(client.id(), events::RecordHanded{reader.serial, partition, copy.offset, copy.epoch});
  return copy_id;
}

std::vector<sim::Host*> Readers::members_of(sim::Name group) const {
  std::vector<sim::Host*> hosts;
  if (const auto found = members_.find(group); found != members_.end()) {
    for (const sim::HostId id : found->second) hosts.push_back(&world_.host(id));
  }
  return hosts;
}

}  // namespace klamm::wire
