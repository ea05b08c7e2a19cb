// The cure that is a later release, or a feature of this one.
#include <fmt/core.h>

#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

using protocol::Release;
using protocol::Rule;

bool is_of_clients_alone(Rule rule) {
  return rule == Rule::delivery_timeout || rule == Rule::no_records_after_revoking_commit;
}

bool is_of_clients(Rule rule) {
  return is_of_clients_alone(rule) || rule == Rule::consumer_detects_truncation ||
         rule == Rule::generation_fences_transactional_commit || rule == Rule::epoch_bump_per_transaction ||
         rule == Rule::idempotence_and_transactions;
}

std::optional<Release> first_release_with(Rule rule, Release from) {
  for (const Release line : protocol::release_lines()) {
    if (line >= from && protocol::Rules{line}.has(rule)) return line;
  }
  return std::nullopt;
}

void upgrade_brokers(AdviceBuilder& advice, Rule rule, std::string_view cluster) {
  Configurable& brokers = advice.brokers(cluster);
  const protocol::Rules& rules = advice.cluster_spec(brokers.name).rules;
  if (rules.has(rule)) return;
  if (rule == Rule::eligible_leader_replicas) advice.set(brokers, "eligible.leader.replicas.version", "1");
  if (rule == Rule::epoch_bump_per_transaction) advice.set(brokers, "transaction.version", "2");
  const std::optional<Release> release = first_release_with(rule, advice.scenario.kafka);
  const bool has_feature =
      rule == Rule::eligible_leader_replicas && brokers.settings.exists("eligible.leader.replicas.version");
  if (!release || has_feature) return;
  if (!protocol::Rules{advice.scenario.kafka}.has(rule))
    advice.change({"kafka"}, json_string(release->name()), fmt::format("use Kafka {} or later", release->name()));
  const bool keeps_zookeeper =
      rule != Rule::isr_checks_broker_epoch &&
      protocol::Settings{protocol::Scope::broker, *release}.exists("zookeeper.session.timeout.ms");
  if (rules.has(Rule::zookeeper) && !keeps_zookeeper)
    advice.change(below(brokers.path, {"mode"}), json_string("kraft"), "move from ZooKeeper to KRaft");
}

}  // namespace

void upgrade_for(AdviceBuilder& advice, Rule rule, std::string_view cluster, Configurable* client) {
  if (!is_of_clients_alone(rule)) upgrade_brokers(advice, rule, cluster);
  if (client == nullptr || client->spec == nullptr || client->is_librdkafka() || !is_of_clients(rule)) return;
  const Release own = client->spec->rules.release();
  const bool follows_brokers = own == advice.scenario.kafka && !is_of_clients_alone(rule);
  const std::optional<Release> release = first_release_with(rule, own);
  if (!release || protocol::Rules{own}.has(rule)) return;
  if (!follows_brokers) advice.have(*client, "use a later client", {"client"}, json_string("java " + release->name()));
  protocol::Settings later{client->settings.scope(), *release};
  later.merge(client->settings);
  client->settings = later;
}

}  // namespace klamm::scenarios
