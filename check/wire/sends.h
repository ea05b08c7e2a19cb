// The records behind Produce requests: which are new, which are retries, and what each was told.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "check/history/packed_list.h"
#include "check/wire/consumers.h"
#include "check/wire/unacked_sends.h"
#include "check/wire/wire_tap.h"
#include "protocol/messages/produce.h"

namespace klamm::wire {

class Sends {
 public:
  Sends(const check::Facts& facts, RecordsById& by_id, Producers& producers, Consumers& consumers, Identify identify);

  // Each request that has acks is followed in its turn by `answer`, unless its connection closes first.
  void transmit(const Peer& peer, int32_t correlation_id, const protocol::ProduceRequest& request);
  void answer(const Peer& peer, const protocol::ProduceResponse& response);
  void closed(const Peer& peer);

  void report_sent(sim::Host& client, std::string_view id);
  void report_failed(sim::Host& client, std::string_view id);
  void declare_output(sim::Host& client, sim::Name topic) { outputs_.emplace(client.id(), topic); }
  void look_for_calls(FindCalls find) { find_calls_ = std::move(find); }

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
    std::vector<check::RecordName> further_calls{};
  };
  struct Batch {
    sim::Name topic;
    sim::Name partition;
    ProducerIdAndEpoch id_and_epoch;
    Producers::Id producer = check::none;
    std::vector<Seen> records{};
    bool is_overdue = false;
  };
  struct InFlight {
    sim::Instant at;
    sim::Duration timeout;
    std::vector<Batch> batches{};
  };
  // An idempotent producer's batch.
  struct Numbered {
    ProducerIdAndEpoch id_and_epoch;
    int64_t first_sequence;
    std::vector<std::pair<check::SendId, uint32_t>> sends;  // each with some of its content's hash
  };

  void note_overdue(const Peer& peer, sim::Name partition);
  std::vector<Producers::RetryHint> hints_for(const sim::Host& client, const Seen& first) const;
  void find_sends(sim::Host& client, Batch& batch);
  check::SendId send_with_id(sim::Host& client, const Batch& batch, const Seen& seen);
  check::SendId send_without_id(sim::Host& client, const Batch& batch, const Seen& seen);
  check::RecordId take_over(const Batch& batch, const Seen& seen);
  bool is_retry(const UnackedSend& unacked, const Batch& batch, const Seen& seen) const;
  bool went_with_its_topic(check::RecordId record) const;
  template <class Event>
  check::SendId add_send(const sim::Host& client, const Event& event);
  void acknowledge(const sim::Host& client, const Batch& batch, protocol::Offset offset);
  void note_unacked(const Batch& batch, sim::Instant sent_at, protocol::ErrorCode error, int64_t stale_connection = -1);
  void turn_away(const sim::Host& client, const Batch& batch, protocol::ErrorCode error);
  void refuse(const sim::Host& client, const Batch& batch, protocol::ErrorCode error);

  sim::World& world_;
  const check::Facts& facts_;
  RecordsById& by_id_;
  Producers& producers_;
  Consumers& consumers_;
  Identify identify_;
  FindCalls find_calls_;
  std::map<sim::HostId, int64_t> counts_without_id_;
  std::set<std::pair<sim::HostId, sim::Name>> outputs_;
  check::PackedTable<int64_t> serials_;  // by send; 0 unless it came through the tap
  std::map<std::pair<sim::HostId, int64_t>, std::deque<InFlight>> in_flight_;               // by connection
  std::map<std::pair<Producers::Id, check::PartitionId>, std::vector<Numbered>> numbered_;  // the last few
  UnackedSends unacked_;
};

}  // namespace klamm::wire
