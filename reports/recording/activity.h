// What the clients do over time, which the history keeps only as totals: throughput, lag, ownership and rebalances.
#pragma once

#include <array>
#include <map>
#include <set>

#include "check/history/facts.h"
#include "reports/recording/series.h"

namespace klamm::reports {

// From this moment on a figure has this value.
struct Level {
  sim::Instant at;
  int64_t value;
};

class Activity {
 public:
  static constexpr std::array flows{check::Metric::sent, check::Metric::acked, check::Metric::failed,
                                    check::Metric::processed};

  struct Group {
    Series lag;
    int64_t last_lag = 0;
    std::vector<Level> rebalancing;  // 1 or 0
  };
  struct Member {
    std::set<sim::Name> partitions;
    std::vector<Level> owned;  // how many
  };

  explicit Activity(const check::Facts& facts) : facts_(facts) {}

  void observe(const sim::Event& event);

  // Of each of `flows`.
  const std::array<Series, flows.size()>& throughput() const { return throughput_; }
  const std::map<check::GroupId, Group>& groups() const { return groups_; }
  const std::map<sim::HostId, Member>& members() const { return members_; }

 private:
  struct Handler;

  const check::Facts& facts_;
  std::array<Series, flows.size()> throughput_;
  std::array<int64_t, flows.size()> totals_{};
  std::map<check::GroupId, Group> groups_;
  std::map<sim::HostId, Member> members_;
};

}  // namespace klamm::reports
