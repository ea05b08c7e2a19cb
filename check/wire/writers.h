// The records behind Produce requests: which are new, which are retries, and what each was told.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "check/history/packed_list.h"
#include "check/wire/doubts.h"
#include "check/wire/readers.h"
#include "check/wire/wire_tap.h"
#include "protocol/messages/produce.h"

namespace klamm::wire {

class Writers {
 public:
  Writers(const check::Facts& facts, Labels& labels, Producers& producers, Readers& readers, Identify identify);

  // Each request that has acks is followed in its turn by `answer`, unless its connection closes first.
  void transmit(const Peer& peer, int32_t correlation_id, const protocol::ProduceRequest& request);
  void answer(const Peer& peer, const protocol::ProduceResponse& response);
  void closed(const Peer& peer);

  void report_sent(sim::Host& client, std::string_view id);
  void report_failed(sim::Host& client, std::string_view id);
  void declare_output(sim::Host& client, sim::Name topic) { outputs_.emplace(client.id(), topic); }

  bool saw_any() const { return saw_any_; }
  bool awaits_answers() const { return !flights_.empty(); }

 private:
  // A record as its batch shows it.
  struct Seen {
    int64_t key;
    int64_t value;
    uint64_t content;
    int64_t timestamp;
    int64_t sequence;
    std::string_view id;  // empty if it has none; valid only while the request is read
    check::SendId send = check::none;
  };
  struct Batch {
    sim::Name topic;
    sim::Name partition;
    Stamp stamp;
    Producers::Id producer = check::none;
    std::vector<Seen> records{};
    bool is_overdue = false;
  };
  struct Flight {
    sim::Instant at;
    sim::Duration timeout;
    std::vector<Batch> batches{};
  };
  // An idempotent producer's batch.
  struct Numbered {
    Stamp stamp;
    int64_t first_sequence;
    std::vector<std::pair<check::SendId, uint32_t>> sends;  // each with some of its content's hash
  };

  void doubt_overdue(const Peer& peer, sim::Name partition);
  std::vector<Producers::Lead> leads_for(const sim::Host& client, const Seen& first) const;
  void find_sends(sim::Host& client, Batch& batch);
  check::SendId labelled_send(sim::Host& client, const Batch& batch, const Seen& seen);
  check::SendId unlabelled_send(sim::Host& client, const Batch& batch, const Seen& seen);
  check::RecordId take_over(const Batch& batch, const Seen& seen);
  bool is_retry(const Doubt& doubt, const Batch& batch, const Seen& seen) const;
  bool went_with_its_topic(check::RecordId record) const;
  template <class Event>
  check::SendId add_send(const sim::Host& client, const Event& event);
  void acknowledge(const sim::Host& client, const Batch& batch, int64_t offset);
  void doubt(const Batch& batch, sim::Instant sent_at, protocol::ErrorCode error, int64_t stale_connection = -1);
  void turn_away(const sim::Host& client, const Batch& batch, protocol::ErrorCode error);
  void refuse(const sim::Host& client, const Batch& batch, protocol::ErrorCode error);

  sim::World& world_;
  const check::Facts& facts_;
  Labels& labels_;
  Producers& producers_;
  Readers& readers_;
  Identify identify_;
  bool saw_any_ = false;
  std::map<sim::HostId, int64_t> unlabelled_counts_;
  std::set<std::pair<sim::HostId, sim::Name>> outputs_;
  check::PackedTable<int64_t> serials_;                                    // by send; 0 unless it came through the tap
  std::map<std::pair<sim::HostId, int64_t>, std::deque<Flight>> flights_;  // by connection
  std::map<std::pair<Producers::Id, check::PartitionId>, std::vector<Numbered>> numbered_;  // the last few
  Doubts doubts_;
};

}  // namespace klamm::wire
