// A follower's side of a fetch session (KIP-227): each request names only the partitions that changed since the last.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "broker/replication/fetch_session_id.h"
#include "broker/replication/partition.h"

namespace klamm::broker {

class FollowerSession {
 public:
  // Adds the partition to the next request, or changes what is asked of it.
  void put(const Uuid& topic_id, const protocol::FetchRequest::Partition& fetch);
  void remove(const Uuid& topic_id, PartitionIndex index);
  bool empty() const { return wanted_count_ == 0; }

  // Sets the session and the partitions of the next request.
  void fill(protocol::FetchRequest& request);
  // Returns whether the response is of use.
  bool accept(const protocol::FetchResponse& response);
  // The next request names everything.
  void restart() { epoch_ = opening_session_epoch; }

 private:
  struct Entry {
    Uuid topic_id;
    protocol::FetchRequest::Partition fetch;
    bool wanted = false;
    bool known_to_leader = false;
    bool changed = false;
  };

  void mark_changed(Entry& entry);

  std::map<std::pair<Uuid, PartitionIndex>, Entry> entries_;
  std::vector<Entry*> changed_;
  size_t wanted_count_ = 0;
  int32_t id_ = no_session;
  int32_t epoch_ = opening_session_epoch;
};

}  // namespace klamm::broker
