// The producers behind the wire: which records of a request are new, which are retries, and what each was told.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "check/wire/readers.h"
#include "check/wire/wire_tap.h"
#include "protocol/messages/produce.h"

namespace klamm::wire {

class Writers {
 public:
  // The sends in each batch of a request.
  using Flight = std::map<sim::Name, std::vector<int32_t>>;

  Writers(sim::World& world, const check::Facts& facts, Labels& labels, Readers& readers, Identify identify,
          int64_t max_records)
      : world_(world),
        facts_(facts),
        labels_(labels),
        readers_(readers),
        identify_(std::move(identify)),
        allowance_(max_records) {}

  Flight transmit(const Peer& peer, int64_t connection, int32_t correlation_id,
                  const protocol::ProduceRequest& request);
  void answer(const Peer& peer, Flight flight, const protocol::ProduceResponse& response);
  void abandon(const Flight& flight);
  void end_transaction(sim::Host& client, int64_t producer_id, int16_t epoch, bool committed);

  void report_sent(sim::Host& client, std::string_view id);
  void report_failed(sim::Host& client, std::string_view id);
  void declare_output(sim::Host& client, sim::Name topic) { outputs_.emplace(client.id(), topic); }

  bool is_past_limit() const { return allowance_ < 0; }
  bool saw_any() const { return saw_any_; }

 private:
  struct ProducerKey {
    sim::HostId host;
    uint32_t incarnation;
    int64_t id = -1;
    int16_t epoch = -1;
    int16_t acks = -1;
    sim::Name transactional_id{};

    auto operator<=>(const ProducerKey&) const = default;
  };
  enum class Stage : uint8_t { under_way, in_doubt, refused, acked };
  struct Send {
    sim::HostId host;
    check::RecordId record;
    int64_t producer;
    int64_t serial;
    uint64_t content;  // 0 if it has an id
    sim::Name error{};
    Stage stage = Stage::under_way;
  };
  // What the records of a batch share.
  struct Origin {
    sim::Host& client;
    int64_t producer;
    sim::Name topic;
    sim::Name partition;
    bool idempotent;
  };

  // The sends of each batch, by its first sequence number.
  using Numbered = std::map<int64_t, std::vector<int32_t>>;

  // Takes room for that many records. Once false, always false.
  bool admit(int64_t count);
  check::SendId history_id(const Send& send) const;
  int32_t numbered_send(const Numbered& numbered, int64_t sequence, int64_t key, int64_t value) const;
  int64_t producer_for(sim::Host& client, const ProducerKey& key);
  std::vector<int32_t> sends_in(const Origin& origin, protocol::BatchView batch);
  int32_t labelled_send(const Origin& origin, std::string_view id, Send send, int64_t key, int64_t value);
  int32_t unlabelled_send(const Origin& origin, Send send, int64_t key, int64_t value);
  template <class Event>
  int32_t add_send(Send send, const Event& event);
  void doubt(int32_t index, sim::Name error, Stage stage);
  void resume(int32_t index);

  sim::World& world_;
  const check::Facts& facts_;
  Labels& labels_;
  Readers& readers_;
  Identify identify_;
  int64_t allowance_;
  bool saw_any_ = false;
  std::map<ProducerKey, int64_t> producers_;
  std::map<sim::HostId, int64_t> unlabelled_counts_;
  std::set<std::pair<sim::HostId, sim::Name>> outputs_;
  std::deque<Send> sends_;
  std::map<std::tuple<sim::HostId, int64_t, sim::Name>, Numbered> numbered_;  // by producer and partition
  // Only a send that was not acked comes again; any other with the same content is a record of its own.
  std::set<std::pair<uint64_t, int32_t>> doubted_by_content_;
};

}  // namespace klamm::wire
