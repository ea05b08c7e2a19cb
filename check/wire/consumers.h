// The consumers behind the wire: where each starts in its partitions, and which copy of a record it has processed.
// Fetches show only what a client buffers, so nothing counts as read until the application reports it. Of a program
// they are published too, in case that it reports nothing.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "check/history/history.h"
#include "check/wire/peer.h"
#include "check/wire/records_by_id.h"
#include "protocol/events/consumer.h"
#include "sim/bytes.h"

namespace klamm::wire {

class Consumers {
 public:
  Consumers(sim::World& world, const check::Facts& facts, const RecordsById& by_id)
      : world_(world), facts_(facts), by_id_(by_id) {}

  void joins(sim::Host& client, sim::Name group);
  void commits(sim::Host& client, sim::Name group);
  void leaves(sim::Host& client);
  void all_leave();
  void fetches(sim::Host& client, bool read_committed);
  // These three are for a program's group, after `fetches`.
  void fetches_from(sim::Host& client, const std::string& partition, protocol::Offset offset, bool is_sure);
  void keeps_fetching(sim::Host& client);
  void given(sim::Host& client, const std::string& partition, protocol::Offset from, sim::ByteSpan batches);
  // It fetches from the partition for its share group, as other members may. What it is given is for ShareWatch to see.
  void shares(sim::Host& client, const std::string& partition);
  // Under either group protocol, a consumer asks for the committed offset when it is given a partition.
  void told_committed(sim::Host& client, std::string_view partition, protocol::Offset offset);
  void told_out_of_range(sim::Host& client, std::string_view partition);
  void told_offset(sim::Host& client, std::string_view partition, protocol::Offset offset);

  // Its reading is judged from now on, whether or not it reports.
  void joins_share_group(sim::Host& client, sim::Name group);
  void follow(sim::Host& client);
  // The copy that it takes the client to have read. `none` if there is none, or its topic has been made anew.
  check::CopyId process(sim::Host& client, std::string_view id, bool is_plain = true);

  std::vector<sim::Host*> members_of(sim::Name group) const;

 private:
  struct Start {
    sim::Name partition;
    protocol::Offset offset;
    events::PositionSource source;
  };
  struct Consumer {
    uint32_t incarnation = 0;
    sim::Name group{};
    bool read_committed = false;
    bool has_left = false;
    int64_t serial = 0;  // 0 until the history is told of it
    std::set<check::PartitionId> owned;
    std::set<check::PartitionId> placed;  // since it last joined
    std::map<sim::Name, events::PositionSource> resetting;
    std::vector<Start> untold;
    std::set<sim::Name> fetched;
  };

  Consumer& consumer_on(sim::Host& client);
  void introduce(sim::Host& client, Consumer& consumer);
  void take(sim::Host& client, Consumer& consumer, sim::Name partition);
  void start_at(sim::Host& client, Consumer& consumer, const Start& start);
  bool shows_a_habit(check::GroupId group, check::CopyId reported);
  check::CopyId likeliest_copy(const Consumer& consumer, check::GroupId group, std::string_view id) const;

  sim::World& world_;
  const check::Facts& facts_;
  const RecordsById& by_id_;
  std::map<sim::HostId, Consumer> consumers_;
  std::set<sim::HostId> followed_;
  std::map<check::GroupId, std::set<check::CopyId>> plainly_reported_;  // until that is a habit
  std::map<sim::Name, std::set<sim::HostId>> members_;
};

}  // namespace klamm::wire
