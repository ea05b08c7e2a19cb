// Follows the members and generations of each classic group by what its real coordinator answers and stores.
#pragma once

#include "check/brokers/consumer_group_watch.h"
#include "check/brokers/replica_watch.h"
#include "check/brokers/stored_records.h"
#include "protocol/events/groups.h"

namespace klamm::brokers {

class MemberWatch {
 public:
  MemberWatch(Watched& watched, ReplicaWatch& replicas) : watched_(watched), replicas_(replicas) {}

  // The log in which that broker keeps the group; null unless it leads that.
  Replica* home_of(WatchedNode& node, const std::string& group);
  // As that coordinator has last shown them.
  int32_t generation_of(const WatchedNode& node, const std::string& group) { return of(node, group).generation; }
  int64_t member_count(const WatchedNode& node, const std::string& group) {
    return std::ssize(of(node, group).members);
  }

  void hear(WatchedNode& node, const Exchange& exchange);
  void answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void idle(WatchedNode& node);

  // From the coordinator's log: as it takes over, and as it writes. Null is a tombstone.
  void load(WatchedNode& node, const std::string& group, const stored::ClassicGroup& stored);
  void store(WatchedNode& node, const std::string& group, const stored::ClassicGroup* stored);
  ConsumerGroupWatch& consumer_groups() { return consumer_groups_; }

 private:
  struct Member {
    std::string client_id;
    std::optional<std::string> instance_id;
    int32_t session_timeout_ms;
    int32_t rebalance_timeout_ms;
    sim::Instant last_heard;
  };
  struct Group {
    events::GroupState state = events::GroupState::empty;
    events::GroupState state_before_joins = events::GroupState::empty;
    int32_t generation = 0;
    std::map<std::string, Member> members{};
  };

  Group& of(const WatchedNode& node, const std::string& group) { return groups_[{node.host.id(), group}]; }
  void set_state(WatchedNode& node, const std::string& group, events::GroupState state);
  void remove(WatchedNode& node, const std::string& group, const std::string& member,
              std::optional<events::RemovalReason> reason = {});
  void keep_only(WatchedNode& node, const std::string& group, const std::set<std::string>& members);
  void answer_join(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void answer_leave(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);

  Watched& watched_;
  ReplicaWatch& replicas_;
  ConsumerGroupWatch consumer_groups_{watched_};
  std::map<std::pair<sim::HostId, std::string>, Group> groups_;
  std::map<std::pair<sim::HostId, int64_t>, std::string> fresh_joins_;  // by connection: the group
  std::set<std::string> leaving_;
};

}  // namespace klamm::brokers
