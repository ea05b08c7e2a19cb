// The cures for measures that are higher than someone wanted.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/advice/cures.h"
#include "sim/world.h"

namespace klamm::scenarios {
namespace {

using check::Account;
using check::Reason;
using check::Trouble;

constexpr int64_t quick_session_ms = 3000;
constexpr int64_t quick_request_ms = 4000;

bool is_silent(Trouble trouble) {
  return trouble == Trouble::isolated || trouble == Trouble::paused || trouble == Trouble::powered_off;
}

bool takes_down(Trouble trouble) {
  return trouble <= Trouble::paused && trouble != Trouble::slowed && trouble != Trouble::blocked;
}

void give_up_on_requests_sooner(Remedy& remedy, const std::string& topic) {
  for (const ProducerSpec& spec : remedy.scenario.producers) {
    Configurable& producer = remedy.producer(spec.name);
    if (spec.topic != topic) continue;
    remedy.lower(producer, "request.timeout.ms", quick_request_ms);
    remedy.lower(producer, "socket.timeout.ms", quick_request_ms);
  }
}

void give_up_on_brokers_sooner(Remedy& remedy, Configurable& brokers) {
  if (remedy.scenario.find_cluster(brokers.name)->rules.has(protocol::Rule::zookeeper))
    return remedy.lower(brokers, "zookeeper.session.timeout.ms", quick_session_ms);
  remedy.lower(brokers, "broker.session.timeout.ms", quick_session_ms);
  remedy.lower(brokers, "broker.heartbeat.interval.ms", quick_session_ms / 6);
}

// Shortens the timeouts that the wait was for, and adds the replicas that it lacked.
void get_past_fault(Remedy& remedy, const check::PartitionFacts& partition, sim::Instant from, sim::Instant to) {
  const auto hit = [&](bool (*counts)(Trouble)) { return replicas_hit(remedy, partition, from, to, counts); };
  const std::string& topic = remedy.facts.text_of(partition.topic);
  Configurable& brokers = remedy.brokers(cluster_of(topic));
  const int64_t down = hit(takes_down);
  const bool was_planned = down > 0 && hit([](Trouble trouble) { return trouble == Trouble::stopped; }) == down;
  const bool is_split = hit([](Trouble trouble) { return trouble == Trouble::blocked; }) > 0;
  if (!was_planned && to - from <= sim::millis(quick_session_ms + quick_request_ms)) return;
  if (is_split) {
    // A leader that its followers cannot reach goes on alone, if it may.
    if (down == 0 && partition.min_isr == 1 && partition.isr_at(to).size() < partition.isr_at(from).size())
      remedy.lower(brokers, "replica.lag.time.max.ms", quick_session_ms);
    return;
  }
  if (down == 0) {
    const auto drops_requests = [](const Step& step) {
      const auto* intercept = std::get_if<Intercept>(&step.arguments);
      return intercept != nullptr && intercept->times && intercept->action <= Intercept::Action::drop_response;
    };
    if (std::ranges::any_of(remedy.scenario.steps, drops_requests)) give_up_on_requests_sooner(remedy, topic);
    return;
  }
  if (std::ssize(partition.assigned) < partition.min_isr + down) {
    outlive_brokers(remedy, partition, down);
    if (remedy.empty()) return;
  }
  if (was_planned) return;
  give_up_on_brokers_sooner(remedy, brokers);
  if (hit(is_silent) > 0) give_up_on_requests_sooner(remedy, topic);
}

void shorten_ack(Remedy& remedy, const Account& account) {
  const check::Send send = remedy.facts.sends[account.evidence.send];
  Configurable& producer = remedy.producer(send.producer);
  if (!producer.is_real() && 2 * producer.settings.duration("linger.ms") > send.answered_at - send.at)
    return remedy.set(producer, "linger.ms", "0");
  get_past_fault(remedy, remedy.facts.partitions[send.partition], send.at, send.answered_at);
}

void spread_key(Remedy& remedy, const Account& account) {
  const std::string& topic = remedy.facts.text_of(remedy.facts.partitions[account.evidence.partition].topic);
  constexpr std::string_view deed = "spread that key over the partitions, if its records need no order";
  remedy.otherwise("Have the producer " + std::string{deed} + ".");
  if (account.key.empty() ||
      remedy.facts.topics.at(remedy.facts.partitions[account.evidence.partition].topic).partitions.size() < 2)
    return;
  for (const ProducerSpec& spec : remedy.scenario.producers) {
    if (spec.topic == topic && (!spec.keys.empty() || spec.key_count > 0))
      remedy.have(remedy.producer(spec.name), deed, {"partitioner", "spread"}, "[" + json_string(account.key) + "]");
  }
}

void fill_batches(Remedy& remedy, const Account& account) {
  Configurable& producer = remedy.producer(account.evidence.producer);
  const ProducerSpec* spec = remedy.producer_spec(producer);
  if (spec != nullptr && spec->send == ProducerSpec::Send::sync)
    remedy.have(producer, "go on without waiting for each result", {"send"}, json_string("async"));
  const sim::Duration linger = spec != nullptr ? std::max<sim::Duration>(20 * spec->every, 100ms) : 100ms;
  if (linger <= 5s) remedy.raise(producer, "linger.ms", sim::to_millis(linger));
  if (spec != nullptr && !remedy.empty() && 4 * spec->size > producer.settings.integer("batch.size"))
    remedy.raise(producer, "batch.size", std::min<int64_t>(20 * spec->size, 1'000'000));
}

void clean_sooner(Remedy& remedy, const check::PartitionFacts& partition) {
  Configurable& topic = remedy.topic(partition.topic);
  const sim::Duration span = remedy.facts.world.now() - remedy.facts.world.origin();
  if (span < 2 * remedy.brokers(cluster_of(topic.name)).settings.duration("log.cleaner.backoff.ms")) return;
  remedy.explain("A segment rolls at the first append after segment.ms.");
  remedy.lower(topic, "segment.ms", round_millis(std::min<sim::Duration>(span / 10, 1h)));
  if (topic.settings.number("min.cleanable.dirty.ratio") > 0.01) remedy.set(topic, "min.cleanable.dirty.ratio", "0.01");
}

void delete_old_keys(Remedy& remedy, const check::PartitionFacts& partition) {
  Configurable& topic = remedy.topic(partition.topic);
  remedy.otherwise("Write tombstones for the keys that are done with.");
  if (topic.settings.duration("retention.ms") < greatest_age(remedy) - 10min)
    remedy.set(topic, "cleanup.policy", "compact,delete");
}

// As the last step, once each `for` is over.
void add_last_step(Remedy& remedy, Verb verb, Step::Arguments arguments, std::string words) {
  std::vector<Step>& steps = remedy.step_lists().front();
  sim::Duration longest{};
  for (const Step& step : steps) longest = std::max(longest, step.lasts.value_or(0s));
  Step& step = steps.emplace_back();
  step.after = longest + 30s;
  step.verb = verb;
  step.arguments = std::move(arguments);
  remedy.describe(std::move(words));
}

void use_new_broker(Remedy& remedy, const check::HostFacts& broker) {
  const check::Facts& facts = remedy.facts;
  for (const check::PartitionFacts& partition : facts.partitions) {
    const std::string& topic = facts.text_of(partition.topic);
    if (partition.cluster != broker.cluster || !partition.exists() || remedy.scenario.find_topic(topic) == nullptr)
      continue;
    Reassign::Move move{.partition = {topic, 0}, .replicas = {partition.assigned.begin(), partition.assigned.end()}};
    move.replicas.front() = static_cast<int32_t>(broker.broker);
    return add_last_step(
        remedy, Verb{"reassign"}, Reassign{{move}},
        fmt::format("reassign partitions to {}, such as {}", facts.text_of(broker.name), move.partition.text()));
  }
}

void add_instances(Remedy& remedy, const Account& account) {
  const check::PartitionFacts& partition = remedy.facts.partitions[account.evidence.partition];
  Configurable& consumer = reader_in(remedy, account.evidence);
  const ConsumerSpec* spec = remedy.consumer_spec(consumer);
  remedy.otherwise("Make the work cheaper, as by doing it in batches.");
  if (spec == nullptr || !spec->assign.empty() || spec->process_record == 0s || spec->instances > 50) return;
  const auto partitions = std::ssize(remedy.facts.topics.at(partition.topic).partitions);
  const int64_t wanted = spec->instances > partitions ? spec->instances : 2 * spec->instances;
  if (wanted > partitions) add_partitions(remedy, partition.topic, wanted);
  if (wanted > spec->instances) remedy.have(consumer, "run more instances", {"instances"}, std::to_string(wanted));
}

void limit_rates(Remedy& remedy, const Account& account) {
  std::vector<const ConsumerSpec*> consumers;
  int64_t instances = 0;
  for (const ConsumerSpec& spec : remedy.scenario.consumers) {
    if (!account.scope.empty() && spec.name != account.scope) continue;
    consumers.push_back(&spec);
    instances += spec.instances;
  }
  if (instances == 0) return;
  const int64_t rate = std::max<int64_t>(remedy.verdict.value("max_rate", account.scope) / instances / 4, 1);
  for (const ConsumerSpec* spec : consumers)
    remedy.have(remedy.consumer(spec->name), "pause its partitions above a limit", {"rate"}, std::to_string(rate));
}

void keep_places(Remedy& remedy, Configurable& consumer) {
  if (consumer.settings.has_value("group.instance.id") ||
      !protocol::Rules{remedy.scenario.kafka}.has(protocol::Rule::static_membership))
    return;
  remedy.explain("A member with a group.instance.id of its own returns within its session without a rebalance.");
  remedy.set(consumer, "group.instance.id", consumer.name);
}

void employ_instances(Remedy& remedy, const Account& account) {
  const check::Facts& facts = remedy.facts;
  const check::GroupFacts& group = facts.groups[account.evidence.group];
  if (account.reason == Reason::whole_partitions)
    return add_partitions(remedy, facts.partitions[account.evidence.partition].topic, std::ssize(group.live_consumers));
  for (const sim::Name client : group.clients) {
    Configurable& consumer = remedy.consumer(facts.text_of(client));
    remedy.set(consumer, "partition.assignment.strategy",
               consumer.is_librdkafka() ? "roundrobin" : "org.apache.kafka.clients.consumer.RoundRobinAssignor");
  }
}

void improve_consumer(Remedy& remedy, const Account& account) {
  const Evidence& evidence = account.evidence;
  Configurable& consumer = reader_in(remedy, evidence);
  switch (account.reason) {
    case Reason::open_transaction: return time_transactions_out(remedy, remedy.producer(evidence.producer), 10s);
    case Reason::dead_member:
      remedy.explain("It is max.poll.interval.ms that allows for slow work.");
      if (consumer.is_real() || consumer.settings.integer("session.timeout.ms") > 10'000)
        set_session(remedy, consumer, 10'000);
      return;
    case Reason::not_running:
      remedy.otherwise("Keep an instance running.");
      return start_again(remedy, consumer, check::none);
    case Reason::other_partitions: return remedy.lower(consumer, "max.partition.fetch.bytes", 16384);
    case Reason::backlog: return account.key.empty() ? add_instances(remedy, account) : spread_key(remedy, account);
    case Reason::first_rebalance:
      return remedy.lower(
          remedy.brokers(cluster_of(remedy.facts.text_of(remedy.facts.partitions[evidence.partition].topic))),
          "group.initial.rebalance.delay.ms", 0);
    case Reason::slow_poll: return poll_in_time(remedy, consumer);
    case Reason::restarts: return keep_places(remedy, consumer);
    case Reason::silent_member: return outlast_silence(remedy, consumer);
    case Reason::whole_partitions:
    case Reason::uneven_assignor: return employ_instances(remedy, account);
    case Reason::shared_group: {
      const check::GroupFacts& group = remedy.facts.groups[evidence.group];
      remedy.explain("Each service that needs every record needs a group of its own.");
      for (const sim::Name client : group.clients) {
        const std::string& name = remedy.facts.text_of(client);
        if (name != without_cluster(remedy.facts.text_of(group.name)))
          remedy.set(remedy.consumer(name), "group.id", name);
      }
      return;
    }
    default: return;
  }
}

}  // namespace

void improve(Remedy& remedy, const Account& account) {
  const check::Facts& facts = remedy.facts;
  const Evidence& evidence = account.evidence;
  const auto partition = [&]() -> const check::PartitionFacts& { return facts.partitions[evidence.partition]; };
  switch (account.reason) {
    case Reason::exit: return prevent_exit(remedy, evidence.fault);
    case Reason::latency:
    case Reason::slow_ack: return shorten_ack(remedy, account);
    case Reason::no_metadata: {
      Configurable& producer = remedy.producer(evidence.producer);
      const ProducerSpec* spec = remedy.producer_spec(producer);
      if (producer.is_real() || (spec != nullptr && !spec->prefetch_metadata))
        remedy.have(producer, "fetch the metadata when it starts", {"prefetch_metadata"}, "true");
      return;
    }
    case Reason::buffer_full: return enlarge_buffer(remedy, remedy.producer(evidence.producer));
    case Reason::small_batches: return fill_batches(remedy, account);
    case Reason::no_election: return keep_controllers(remedy, cluster_of(facts.text_of(partition().topic)));
    case Reason::overlapping_faults:
      separate_faults(remedy, facts.faults[account.earlier_fault], facts.faults[evidence.fault]);
      if (!remedy.empty()) return;
      [[fallthrough]];
    case Reason::outage: return get_past_fault(remedy, partition(), evidence.at, evidence.at + account.length);
    case Reason::refusals: return get_through(remedy, evidence.send);
    case Reason::hot_key: return spread_key(remedy, account);
    case Reason::not_cleaned: return clean_sooner(remedy, partition());
    case Reason::ever_new_keys: return delete_old_keys(remedy, partition());
    case Reason::never_reassigned: return use_new_broker(remedy, facts.hosts[evidence.host]);
    case Reason::not_preferred: {
      const std::string cluster{cluster_of(facts.text_of(facts.hosts[evidence.host].name))};
      return add_last_step(remedy, Verb{"elect_preferred"}, OfTopic{.cluster = cluster},
                           "elect the preferred leaders once the brokers are back (`elect_preferred`)");
    }
    case Reason::catching_up: return limit_rates(remedy, account);
    default: return improve_consumer(remedy, account);
  }
}

}  // namespace klamm::scenarios
