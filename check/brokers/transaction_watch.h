// Reads what real transaction coordinators write to their log.
#pragma once

#include "check/brokers/replica_watch.h"

namespace klamm::brokers {

class TransactionWatch final : public LeaderListener {
 public:
  explicit TransactionWatch(Watched& watched) : watched_(watched) {}

  void hear(const WatchedNode& node, const Exchange& exchange);
  void answer(const WatchedNode& node, const Exchange& exchange);

  void appended(WatchedNode& node, Replica& replica, protocol::BatchView batch) override;

 private:
  Watched& watched_;
  std::set<std::string> placed_;
  // The request that a coordinator is serving for an id, which tells why it aborts.
  std::map<std::pair<sim::HostId, std::string>, protocol::ApiKey> serving_;
};

}  // namespace klamm::brokers
