#include "check/timeline/journeys.h"

#include "check/judges/final_logs.h"
#include "protocol/events/application.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// Calls `visit` with the copy that a log holds at each offset in the range. Markers have none.
template <class Visit>
void for_each_copy(const Facts& facts, PartitionId partition, const LogEpochs& log, Offset from, Offset to,
                   Visit visit) {
  for (Offset offset = from; offset < std::min(to, log.end()); ++offset) {
    const Epoch epoch = log.epoch_at(offset);
    const CopyId id = epoch == LogEpochs::unknown ? none : facts.find_copy(facts.partitions[partition], offset, epoch);
    if (id != none) visit(id);
  }
}

}  // namespace

struct Journeys::Handler {
  using Kind = Hop::Kind;

  Journeys& self;
  const Facts& facts;
  const sim::Event& event;

  int32_t id_of(int64_t serial) const { return facts.hosts[event.host].by_serial.get(serial); }

  // None for one of Kafka's own.
  PartitionId users_partition(sim::Name name) const {
    const PartitionId id = facts.partition_ids.get(name);
    return id == none || facts.partitions[id].internal ? none : id;
  }

  void emit_send(SendId send, Kind kind, sim::Name name = {}, int64_t detail = 0,
                 sim::HostId peer = sim::no_host) const {
    if (send != none) self.emit_record(facts.sends[send].record, {kind, event.at, event.host, peer, name, detail});
  }

  void emit_copy(CopyId copy, Kind kind, sim::Name name = {}, int64_t detail = 0,
                 sim::HostId peer = sim::no_host) const {
    if (copy != none) self.emit_copy(copy, {kind, event.at, event.host, peer, name, detail});
  }

  // Events do not say whom a fetch went to. It is certain only while the leader that wrote the copy still leads.
  sim::HostId source_of(CopyId id) const {
    const Copy& copy = facts.copies[id];
    return facts.partitions[copy.partition].begun_epoch == copy.epoch ? copy.leader : sim::no_host;
  }

  CopyId copy_at(sim::Name partition, Offset offset, Epoch epoch) const {
    const PartitionId id = users_partition(partition);
    return id == none ? none : facts.find_copy(facts.partitions[id], offset, epoch);
  }

  void on(const events::RecordSent& sent) const {
    const SendId id = id_of(sent.send);
    if (id == none) return;
    const Send& send = facts.sends[id];
    emit_send(id, Kind::sent, sent.topic, send.input != none ? 1 : 0);
    if (facts.producers[send.producer].transactional()) self.in_transaction_[send.producer].push_back(id);
  }

  void on(const events::SendBlocked& blocked) const {
    const int64_t held_ms = blocked.for_metadata_ms + blocked.for_memory_ms;
    constexpr int64_t noticeable_ms = 10;
    if (held_ms >= noticeable_ms) emit_send(id_of(blocked.send), Kind::blocked, {}, held_ms);
  }

  void on(const events::RecordTransmitted& transmitted) const {
    const SendId id = id_of(transmitted.send);
    if (id == none) return;
    self.sent_to_[id] = self.servers_.get(transmitted.connection);
    self.batches_[facts.sends[id].batch].push_back(id);
    emit_send(id, Kind::transmitted, transmitted.partition, 0, self.sent_to_[id]);
  }

  void on(const events::BatchRetried& retried) const {
    const SendId first = id_of(retried.send);
    if (first == none) return;
    for (const SendId id : self.batches_.get(facts.sends[first].batch)) emit_send(id, Kind::retried, retried.error);
  }

  void on(const events::RecordAcked& acked) const {
    const SendId id = id_of(acked.send);
    if (id == none) return;
    const bool was_answered = facts.producers[facts.sends[id].producer].settings.acks != 0;
    emit_send(id, Kind::acked, {}, was_answered ? 1 : 0, was_answered ? self.sent_to_.get(id) : sim::no_host);
  }

  void on(const events::RecordFailed& failed) const { emit_send(id_of(failed.send), Kind::failed, failed.error); }
  void on(const events::FailureSeen& seen) const { emit_send(id_of(seen.send), Kind::failure_seen); }

  void on(const events::TransactionEnded& ended) const {
    std::vector<SendId>& sends = self.in_transaction_[id_of(ended.producer)];
    for (const SendId id : sends) emit_send(id, Kind::told, {}, static_cast<int64_t>(ended.outcome));
    if (ended.outcome != events::TransactionOutcome::unknown) sends.clear();
  }

  void on(const events::BatchAccepted& accepted) const {
    for (; self.next_copy_ < std::ssize(facts.copies); ++self.next_copy_) {
      emit_copy(self.next_copy_, Kind::appended, accepted.partition, accepted.leader_epoch);
    }
  }

  void on(const events::LogAppended& appended) const {
    const PartitionId id = users_partition(appended.partition);
    if (id == none) return;
    LogEpochs& log = self.logs_[{id, event.host}];
    log.append(appended.base_offset, appended.end_offset, appended.leader_epoch);
    for_each_copy(facts, id, log, appended.base_offset, appended.end_offset, [&](CopyId copy) {
      const bool is_first_write = facts.copies[copy].leader == event.host && source_of(copy) == event.host;
      if (!is_first_write) emit_copy(copy, Kind::replicated, {}, 0, source_of(copy));
    });
  }

  void cut_log(sim::Name partition, Offset start, Offset end, bool at_restart) const {
    const PartitionId id = users_partition(partition);
    if (id == none) return;
    LogEpochs& log = self.logs_[{id, event.host}];
    for_each_copy(facts, id, log, end, log.end(),
                  [&](CopyId copy) { emit_copy(copy, Kind::truncated, {}, at_restart ? 1 : 0); });
    if (start == end) log.set_end(0);
    log.set_end(end);
  }

  void on(const events::LogTruncated& cut) const { cut_log(cut.partition, cut.start_offset, cut.end_offset, false); }
  void on(const events::LogOpened& log) const { cut_log(log.partition, log.start_offset, log.end_offset, true); }
  void on(const events::LogRemoved& removed) const {
    self.logs_.erase({users_partition(removed.partition), event.host});
  }

  void note_commits(sim::Name partition) const {
    const PartitionId id = users_partition(partition);
    if (id == none) return;
    const LogEpochs& committed = facts.partitions[id].committed;
    const Offset from = std::exchange(self.committed_to_[id], committed.end());
    for_each_copy(facts, id, committed, from, committed.end(), [&](CopyId copy) { emit_copy(copy, Kind::committed); });
  }

  void on(const events::HighWatermarkMoved& moved) const { note_commits(moved.partition); }
  void on(const events::BecameLeader& became) const { note_commits(became.partition); }

  void on(const events::RecordHanded& handed) const {
    const CopyId id = copy_at(handed.partition, handed.offset, handed.leader_epoch);
    if (id != none) emit_copy(id, Kind::handed, {}, 0, source_of(id));
  }

  void on(const events::RecordHandled& handled) const {
    emit_copy(copy_at(handled.partition, handled.offset, handled.leader_epoch), Kind::handled, {},
              static_cast<int64_t>(handled.handling));
  }

  void note_group_offset(sim::Name group, sim::Name partition, Offset offset, bool in_database) const {
    const PartitionId id = users_partition(partition);
    if (id == none) return;
    const Offset from = std::exchange(self.group_offsets_[{id, group}], offset);
    for_each_copy(facts, id, facts.partitions[id].committed, from, offset,
                  [&](CopyId copy) { emit_copy(copy, Kind::offset_committed, group, in_database ? 1 : 0); });
  }

  void on(const events::OffsetCommitted& commit) const {
    note_group_offset(commit.group, commit.partition, commit.offset, false);
  }

  void on(const events::OffsetStored& stored) const {
    const GroupId group = facts.hosts[event.host].declared_group;
    if (group != none) note_group_offset(facts.groups[group].name, stored.partition, stored.offset, true);
  }
};

void Journeys::observe(const sim::Event& event) {
  using namespace events;
  dispatch<LogAppended, HighWatermarkMoved, RecordSent, RecordTransmitted, RecordAcked, BatchAccepted, RecordHanded,
           RecordHandled, OffsetCommitted, OffsetStored, SendBlocked, BatchRetried, RecordFailed, FailureSeen,
           TransactionEnded, LogTruncated, LogOpened, LogRemoved, BecameLeader>(event, Handler{*this, facts_, event});
}

sim::Tap::Verdict Journeys::inspect(const Passage& passage, sim::Bytes& /*bytes*/) {
  servers_[passage.connection_id] = passage.server;
  return {};
}

CopyPlace Journeys::place_of(CopyId id) const {
  const Copy copy = facts_.copies[id];
  return {id, copy.partition, copy.offset, copy.epoch};
}

void Journeys::emit_record(RecordId id, Hop hop) const {
  hop.record = facts_.records[id].name;
  on_hop_(hop);
}

void Journeys::emit_copy(CopyId id, Hop hop) const {
  hop.copy = place_of(id);
  emit_record(facts_.copies[id].record, hop);
}

void Journeys::conclude_copies() {
  const FinalLogs logs{facts_};
  for (CopyId id = 0; id < std::ssize(facts_.copies); ++id) {
    const Copy& copy = facts_.copies[id];
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    if (copy.marked_at != never) {
      const Term* term = partition.term_at(copy.marked_at);
      const sim::HostId leader = term != nullptr && term->leader != sim::no_host ? term->leader : copy.leader;
      emit_copy(id, {Hop::Kind::marked, copy.marked_at, leader, sim::no_host, {}, static_cast<int64_t>(copy.marker)});
    }
    const Fate fate = logs.fate(id);
    const Removal* removal = partition.removal_of(copy.offset);
    if (removal != nullptr && (fate == Fate::expired || fate == Fate::deleted)) {
      emit_copy(
          id,
          {Hop::Kind::removed, removal->at, removal->host, sim::no_host, {}, static_cast<int64_t>(removal->reason)});
    }
    emit_copy(id, {.kind = Hop::Kind::fate, .at = facts_.world.now(), .detail = static_cast<int64_t>(fate)});
  }
}

void Journeys::conclude_jumps() {
  for (const GroupFacts& group : facts_.groups) {
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) {
      for (const Jump& jump : group.progress.get(id).jumps) {
        const Hop hop{.kind = Hop::Kind::passed_over,
                      .at = jump.at,
                      .host = facts_.consumers[jump.consumer].host,
                      .detail = static_cast<int64_t>(jump.source)};
        for_each_copy(facts_, id, facts_.partitions[id].committed, jump.from, jump.to, [&](CopyId copy) {
          if (facts_.copies[copy].at <= jump.at) emit_copy(copy, hop);
        });
      }
    }
  }
}

std::vector<std::vector<Timeline::HarmedRecord>> Journeys::finish(std::span<const Finding> findings) {
  conclude_jumps();
  conclude_copies();
  std::vector<std::vector<Timeline::HarmedRecord>> harmed(findings.size());
  for (int64_t index = 0; index < std::ssize(findings); ++index) {
    for (const RecordId id : findings[index].record_ids) {
      emit_record(id, {.kind = Hop::Kind::harmed, .at = facts_.world.now(), .detail = index});
      const Record record = facts_.records[id];
      harmed[index].push_back({id, record.name, facts_.sends[record.first_send].at});
      for (CopyId copy = record.last_copy; copy != none; copy = facts_.copies[copy].earlier_of_record)
        harmed[index].back().copies.push_back(place_of(copy));
    }
  }
  return harmed;
}

}  // namespace klamm::check
