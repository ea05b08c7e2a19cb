// Follows the groups of the consumer protocol (KIP-848) by what their real coordinator stores: it writes every change
// of a member or an epoch. Such a group may have classic members too.
#pragma once

#include "check/brokers/stored_records.h"
#include "check/brokers/watched.h"
#include "protocol/events/groups.h"

namespace klamm::brokers {

class ConsumerGroupWatch {
 public:
  explicit ConsumerGroupWatch(Watched& watched) : watched_(watched) {}

  // Whether that coordinator has the group under this protocol.
  bool has(const WatchedNode& node, const std::string& group) const;

  void note_heartbeat(const WatchedNode& node, const std::string& group, const std::string& member);
  void note_leave(const WatchedNode& node, const std::string& group, const std::string& member);

  // The coordinator takes that partition of the offsets topic over, and is about to read it.
  void forget(const WatchedNode& node, sim::Name home);
  // One record; `member` is empty in those of the whole group, and a null value is a tombstone.
  void read(const WatchedNode& node, sim::Name home, stored::GroupKeyType type, const std::string& group,
            const std::string& member, const sim::Bytes* value);
  // A classic group's record has followed this group's tombstones. False if there were none.
  bool hand_over(const WatchedNode& node, const std::string& group, const stored::ClassicGroup& successor);
  // After each batch, since one change takes several records. What is only `loaded` has no history to tell.
  void publish(const WatchedNode& node, bool loaded);

 private:
  struct Member {
    stored::ConsumerProfile profile{};
    stored::ConsumerProgress progress{};
    sim::Instant last_heard{};
    sim::Instant revoking_since{};
    bool leaves = false;
  };
  struct Group {
    sim::Name home{};
    bool exists = true;
    int32_t epoch = 0;
    int32_t assignment_epoch = 0;
    std::map<std::string, Member> members{};
    // Since it was last published
    std::map<std::string, Member> gone{};
    std::vector<int32_t> passed_epochs{};

    events::GroupState state() const;
  };
  using Key = std::pair<sim::HostId, std::string>;

  Member* find_member(const WatchedNode& node, const std::string& group, const std::string& member);
  void publish_removals(const WatchedNode& node, const std::string& name, const Group& group) const;

  Watched& watched_;
  std::map<Key, Group> groups_;
  std::set<Key> changed_;
};

}  // namespace klamm::brokers
