// The share sessions on this broker, and the share-partitions that it leads.
//
// A session belongs to a member and to the connection that opened it. It lists the partitions to fetch, and when it
// ends, the member's records in those are released.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/share/leader/share_partition.h"

namespace klamm::broker {

struct ShareSession {
  // Epochs of requests that are not a session's.
  static constexpr int32_t opening = 0;
  static constexpr int32_t closing = -1;

  struct Entry {
    PartitionById partition;
    bool must_answer = true;  // even if there is nothing to tell
  };

  std::string group_id;
  DeliveryWindow::Holder holder;
  int64_t connection_id;
  ShareSettings settings;
  int32_t next_epoch = 1;
  std::vector<Entry> entries = {};  // the one that had records last comes last
};

class ShareLeader {
 public:
  // Null with an error.
  template <class Thing>
  struct Found {
    std::shared_ptr<Thing> it = {};
    ErrorCode error = ErrorCode::none;
  };

  ShareLeader(Broker& broker, Persister& persister) : broker_(broker), persister_(persister) {}

  // Replaces the member's session, if it has one. What it holds, it keeps.
  Found<ShareSession> open_session(const std::string& group_id, const std::string& member_id, int64_t connection_id);
  // Checks a later request's epoch, and counts it.
  Found<ShareSession> continue_session(const std::string& group_id, const std::string& member_id, int32_t epoch);
  void close_session(const ShareSession& session);
  void on_disconnect(int64_t connection_id);
  // Share groups have been switched off.
  void forget_all();

  // Null if there is none, or it has ended.
  std::shared_ptr<SharePartition> find(const ShareKey& key);
  Found<SharePartition> find_or_load(const ShareKey& key, std::string_view topic);

 private:
  using SessionKey = std::pair<std::string, DeliveryWindow::Holder>;

  Broker& broker_;
  Persister& persister_;
  std::map<SessionKey, std::shared_ptr<ShareSession>> sessions_;
  std::map<int64_t, SessionKey> last_opened_on_;  // by connection
  std::map<ShareKey, std::shared_ptr<SharePartition>> partitions_;
};

}  // namespace klamm::broker
