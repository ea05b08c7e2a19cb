// The partitions that one consumer or follower is fetching from this broker (KIP-227), and the answering of its
// fetches.
//
// Kafka reads every partition of a session on every fetch. Here a partition tells its sessions when it changes, and a
// fetch visits only those that did, or that the request names: the answers are the same.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "broker/replication/partition.h"

namespace klamm::broker {

class RemoteFetch;

class FetchSession {
 public:
  FetchSession(Broker& broker, bool uses_topic_ids);

  bool uses_topic_ids() const { return uses_topic_ids_; }
  bool empty() const { return size_ == 0; }
  sim::PulseInstant last_used() const { return source_.last_fetch; }

  // Takes in a request as it arrives: its new and changed partitions, and those to forget.
  void update(const protocol::FetchRequest& request, NodeId replica_id, bool may_read_followers);
  // Records a follower's progress, then blocks until there is enough to answer with or the time is up.
  void await_data(int32_t min_bytes, sim::Duration max_wait);
  // Names every partition that has news; the first time, all of them. Call it straight after await_data.
  // What lies in the object store is left to `remote`.
  void read(int64_t max_bytes, protocol::FetchResponse& response, RemoteFetch& remote);

  // That of the next request.
  int32_t epoch = 0;

 private:
  struct Topic;

  struct Entry final : PartitionWatcher {
    Entry(FetchSession& owner, const Topic& of_topic) : session(owner), topic(of_topic) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() override;

    void on_change(PartitionChange change) override;

    FetchSession& session;
    const Topic& topic;
    Partition* partition = nullptr;  // null while the broker does not host it
    protocol::FetchRequest::Partition fetch;
    FetchCheck check;
    NodeId read_replica = protocol::no_node;  // the follower to send a consumer to
    Offset sent_high_watermark = protocol::no_offset;
    Offset sent_log_start = protocol::no_offset;
    uint64_t turn = 0;  // partitions are read in this order, and one that gave records goes to the back
    bool is_due = false;
  };

  struct Topic {
    std::string name;  // one of these two is empty
    Uuid id;
    std::vector<std::unique_ptr<Entry>> entries;  // by partition index
  };

  Topic& topic_for(const std::string& name, const Uuid& id);
  void put(Topic& topic, const protocol::FetchRequest::Partition& fetch);
  void forget(Topic& topic, PartitionIndex index);
  void mark_due(Entry& entry);
  void mark_all_due();
  void check(Entry& entry);
  static bool is_in_store(const Entry& entry);
  bool has_enough(int32_t min_bytes) const;
  protocol::FetchResponse::Partition read(Entry& entry, int64_t max_bytes, bool is_first_with_records) const;
  bool may_rest(Entry& entry);

  Broker& broker_;
  bool uses_topic_ids_;
  FetchSource source_;
  std::string rack_;  // of a consumer
  Isolation isolation_ = Isolation::high_watermark;
  sim::Signal changed_;
  std::vector<Entry*> due_;
  std::list<Topic> topics_;
  size_t size_ = 0;
  uint64_t next_turn_ = 0;
};

}  // namespace klamm::broker
