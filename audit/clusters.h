// Which statements are of one cluster, and which topics it holds.
#pragma once

#include "audit/statements.h"

namespace klamm::audit {

struct Cluster : ClusterStatement {
  std::vector<TopicStatement> topics;  // not Kafka's own

  // Whether a file gives its brokers' settings, be they only the defaults.
  [[nodiscard]] bool is_described() const { return !has_more_brokers || !config.empty() || !nodes.empty(); }
  // Its file, and its name if that file has others.
  std::string title;
};

// At least one. Doubts files that disagree about one of them.
[[nodiscard]] std::vector<Cluster> clusters_of(Statements& statements);

}  // namespace klamm::audit
