#include "protocol/settings/roles.h"

#include "protocol/settings/group_bounds.h"
#include "protocol/settings/tiering.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

constexpr std::string_view decided_by_controllers =
    "auto.leader.rebalance.enable broker.session.timeout.ms controller.quorum.election.backoff.max.ms "
    "controller.quorum.election.timeout.ms controller.quorum.fetch.timeout.ms controller.quorum.request.timeout.ms "
    "delete.topic.enable leader.imbalance.check.interval.seconds unclean.leader.election.enable "
    "unclean.leader.election.interval.ms";

constexpr std::string_view topic_counts = "default.replication.factor num.partitions";
// Before it, a broker sent its own counts, even those that were only defaults.
constexpr Release first_to_leave_counts_out{4, 3, 0};

}  // namespace

bool is_read_by_controllers(std::string_view name) {
  return name == "min.insync.replicas" || name == cluster_tiering_switch || is_listed(name, topic_counts) ||
         is_listed(name, decided_by_controllers) || bears_on_group_settings(name);
}

bool is_left_to_controller(std::string_view name, const Settings& broker, const Rules& rules) {
  // KIP-966: the first controller stores its own as the default of the whole cluster.
  if (name == "min.insync.replicas") return rules.has(Rule::eligible_leader_replicas);
  if (is_listed(name, topic_counts)) return broker.release() >= first_to_leave_counts_out && !broker.is_stated(name);
  return is_listed(name, decided_by_controllers);
}

}  // namespace klamm::protocol
