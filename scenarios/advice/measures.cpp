// The cures for measures that are higher than someone wanted.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

using check::Explanation;
using check::FaultKind;
using check::Reason;

constexpr int64_t quick_session_ms = 3000;
constexpr int64_t quick_request_ms = 4000;

bool is_silent(FaultKind kind) {
  return kind == FaultKind::isolated || kind == FaultKind::paused || kind == FaultKind::powered_off;
}

bool cuts_off(FaultKind kind) { return check::takes_down(kind) && kind != FaultKind::blocked; }

void give_up_on_requests_sooner(AdviceBuilder& advice, const std::string& topic) {
  for (const ProducerSpec& spec : advice.scenario.producers) {
    Configurable& producer = advice.producer(spec.name);
    if (spec.topic != topic) continue;
    advice.lower(producer, "request.timeout.ms", quick_request_ms);
    advice.lower(producer, "socket.timeout.ms", quick_request_ms);
  }
}

void give_up_on_brokers_sooner(AdviceBuilder& advice, Configurable& brokers) {
  if (advice.cluster_spec(brokers.name).rules.has(protocol::Rule::zookeeper))
    return advice.lower(brokers, "zookeeper.session.timeout.ms", quick_session_ms);
  advice.lower(brokers, "broker.session.timeout.ms", quick_session_ms);
  advice.lower(brokers, "broker.heartbeat.interval.ms", quick_session_ms / 6);
}

// Shortens the timeouts that the wait was for, and adds the replicas that it lacked.
void get_past_fault(AdviceBuilder& advice, const Postmortem::Partition& partition, sim::Instant from, sim::Instant to) {
  if (spread_replicas(advice, partition, from, to)) return;
  const auto hit = [&](bool (*counts)(FaultKind)) { return replicas_hit(advice, partition, from, to, counts); };
  const std::string& topic = partition.topic;
  Configurable& brokers = advice.brokers(cluster_of(topic));
  const int64_t down = hit(cuts_off);
  const bool was_planned = down > 0 && hit([](FaultKind kind) { return kind == FaultKind::stopped; }) == down;
  const bool is_split = hit([](FaultKind kind) { return kind == FaultKind::blocked; }) > 0;
  if (!was_planned && to - from <= sim::millis(quick_session_ms + quick_request_ms)) return;
  if (is_split) {
    // A leader that its followers cannot reach goes on alone, if it may.
    if (down == 0 && partition.min_isr == 1 && advice.run.isr_shrank(partition.id, from, to))
      advice.lower(brokers, "replica.lag.time.max.ms", quick_session_ms);
    return;
  }
  if (down == 0) {
    const auto drops_requests = [](const Step& step) {
      const auto* intercept = std::get_if<Intercept>(&step.arguments);
      return intercept != nullptr && intercept->times && intercept->action <= Intercept::Action::drop_response;
    };
    if (std::ranges::any_of(advice.scenario.steps, drops_requests)) give_up_on_requests_sooner(advice, topic);
    return;
  }
  if (std::ssize(partition.assigned) < partition.min_isr + down) {
    outlive_brokers(advice, partition, down);
    if (advice.empty()) return;
  }
  if (was_planned) return;
  give_up_on_brokers_sooner(advice, brokers);
  if (hit(is_silent) > 0) give_up_on_requests_sooner(advice, topic);
}

void shorten_ack(AdviceBuilder& advice, const Explanation& explanation) {
  const Postmortem::Send send = advice.run.send(explanation.evidence.send);
  Configurable& producer = advice.producer(send.producer);
  if (!producer.is_real() && 2 * producer.settings.duration("linger.ms") > send.answered_at - send.at)
    return advice.set(producer, "linger.ms", "0");
  if (const check::FaultId dead_end = advice.run.dead_end_of(send.host, send.at, send.answered_at);
      dead_end != check::none)
    return leave_dead_end(advice, producer, dead_end);
  get_past_fault(advice, advice.run.partitions[send.destinations.front()], send.at, send.answered_at);
}

void spread_key(AdviceBuilder& advice, const Explanation& explanation) {
  const std::string& topic = advice.run.partitions[explanation.evidence.partition].topic;
  constexpr std::string_view deed = "spread that key over the partitions, if its records need no order";
  advice.otherwise("Have the producer " + std::string{deed} + ".");
  if (explanation.key.empty() || advice.run.topic(topic).partitions < 2) return;
  for (const ProducerSpec& spec : advice.scenario.producers) {
    if (spec.topic == topic && (!spec.keys.empty() || spec.key_count > 0))
      advice.have(advice.producer(spec.name), deed, {"partitioner", "spread"},
                  "[" + json_string(explanation.key) + "]");
  }
}

void fill_batches(AdviceBuilder& advice, const Explanation& explanation) {
  Configurable& producer = advice.producer(explanation.evidence.producer);
  const ProducerSpec* spec = advice.producer_spec(producer);
  if (spec != nullptr && spec->send == ProducerSpec::Send::sync)
    advice.have(producer, "go on without waiting for each result", {"send"}, json_string("async"));
  const sim::Duration linger = spec != nullptr ? std::max<sim::Duration>(20 * spec->every, 100ms) : 100ms;
  if (linger <= 5s) advice.raise(producer, "linger.ms", sim::to_millis(linger));
  if (spec != nullptr && !advice.empty() && 4 * spec->size > producer.settings.integer("batch.size"))
    advice.raise(producer, "batch.size", std::min<int64_t>(20 * spec->size, 1'000'000));
}

void clean_sooner(AdviceBuilder& advice, const Postmortem::Partition& partition) {
  Configurable& topic = advice.topic(partition.topic);
  const sim::Duration span = advice.run.now - advice.run.origin;
  if (span < 2 * advice.brokers(cluster_of(topic.name)).settings.duration("log.cleaner.backoff.ms")) return;
  advice.explain("A segment rolls at the first append after segment.ms.");
  advice.lower(topic, "segment.ms", round_millis(std::min<sim::Duration>(span / 10, 1h)));
  if (topic.settings.number("min.cleanable.dirty.ratio") > 0.01) advice.set(topic, "min.cleanable.dirty.ratio", "0.01");
}

void delete_old_keys(AdviceBuilder& advice, const Postmortem::Partition& partition) {
  Configurable& topic = advice.topic(partition.topic);
  advice.otherwise("Write tombstones for the keys that are done with.");
  if (topic.settings.duration("retention.ms") < greatest_age(advice) - 10min)
    advice.set(topic, "cleanup.policy", "compact,delete");
}

// As the last step, once each `for` is over.
void add_last_step(AdviceBuilder& advice, Verb verb, Step::Arguments arguments, std::string words) {
  std::vector<Step>& steps = advice.step_lists().front();
  sim::Duration longest{};
  for (const Step& step : steps) longest = std::max(longest, step.lasts.value_or(0s));
  steps.push_back({.after = longest + 30s, .verb = verb, .arguments = std::move(arguments)});
  advice.describe(std::move(words));
}

void use_new_broker(AdviceBuilder& advice, const Postmortem::Host& broker) {
  for (const Postmortem::Partition& partition : advice.run.partitions) {
    const std::string& topic = partition.topic;
    if (cluster_of(topic) != cluster_of(broker.name) || !partition.exists ||
        advice.scenario.find_topic(topic) == nullptr)
      continue;
    Reassign::Move move{.partition = {topic, 0}, .replicas = {partition.assigned.begin(), partition.assigned.end()}};
    move.replicas.front() = static_cast<int32_t>(broker.broker);
    return add_last_step(advice, Verb{"reassign"}, Reassign{{move}},
                         fmt::format("reassign partitions to {}, such as {}", broker.name, move.partition.text()));
  }
}

void add_instances(AdviceBuilder& advice, const Explanation& explanation) {
  const Postmortem::Partition& partition = advice.run.partitions[explanation.evidence.partition];
  Configurable& consumer = reader_in(advice, explanation.evidence);
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  advice.otherwise("Make the work cheaper, as by doing it in batches.");
  if (spec == nullptr || !spec->assign.empty() || spec->process_record == 0s || spec->instances > 50) return;
  // A share group's members are not bounded by the partitions.
  const int64_t partitions = spec->shares ? INT32_MAX : advice.run.topic(partition.topic).partitions;
  const int64_t wanted = spec->instances > partitions ? spec->instances : 2 * spec->instances;
  if (wanted > partitions) add_partitions(advice, partition.topic, wanted);
  if (wanted > spec->instances) advice.have(consumer, "run more instances", {"instances"}, std::to_string(wanted));
}

void limit_rates(AdviceBuilder& advice, const Explanation& explanation) {
  std::vector<const ConsumerSpec*> consumers;
  int64_t instances = 0;
  for (const ConsumerSpec& spec : advice.scenario.consumers) {
    if (!explanation.scope.empty() && spec.name != explanation.scope) continue;
    consumers.push_back(&spec);
    instances += spec.instances;
  }
  if (instances == 0) return;
  const int64_t rate = std::max<int64_t>(advice.verdict.value("max_rate", explanation.scope) / instances / 4, 1);
  for (const ConsumerSpec* spec : consumers)
    advice.have(advice.consumer(spec->name), "pause its partitions above a limit", {"rate"}, std::to_string(rate));
}

void keep_places(AdviceBuilder& advice, Configurable& consumer) {
  if (consumer.settings.has_value("group.instance.id") ||
      !protocol::Rules{advice.scenario.kafka}.has(protocol::Rule::static_membership))
    return;
  // Under the consumer protocol, a static member that has not left keeps its successor out.
  const auto died = [&](const check::Fault& fault) {
    return (fault.kind == FaultKind::killed || fault.kind == FaultKind::powered_off) &&
           advice.run.host(fault.host).client == consumer.name;
  };
  if (speaks_consumer_protocol(consumer) && std::ranges::any_of(advice.run.faults, died)) return;
  advice.explain("A member with a group.instance.id of its own returns within its session without a rebalance.");
  advice.set(consumer, "group.instance.id", consumer.name);
}

void employ_instances(AdviceBuilder& advice, const Explanation& explanation) {
  const Postmortem& run = advice.run;
  const Postmortem::Group group = run.group(explanation.evidence.group);
  if (explanation.reason == Reason::whole_partitions)
    return add_partitions(advice, run.partitions[explanation.evidence.partition].topic, group.members);
  for (const std::string& client : group.clients) {
    Configurable& consumer = advice.consumer(client);
    if (speaks_consumer_protocol(consumer)) {
      advice.set(consumer, "group.remote.assignor", "uniform");
      continue;
    }
    advice.set(consumer, "partition.assignment.strategy",
               consumer.is_librdkafka() ? "roundrobin" : "org.apache.kafka.clients.consumer.RoundRobinAssignor");
  }
}

void improve_consumer(AdviceBuilder& advice, const Explanation& explanation) {
  const Evidence& evidence = explanation.evidence;
  Configurable& consumer = reader_in(advice, evidence);
  switch (explanation.reason) {
    case Reason::open_transaction: return time_transactions_out(advice, advice.producer(evidence.producer), 10s);
    case Reason::dead_member:
      advice.explain("It is max.poll.interval.ms that allows for slow work.");
      if (session_of(advice, consumer).value_or(INT32_MAX) > 10'000) set_session(advice, consumer, 10'000);
      return;
    case Reason::not_running:
      advice.otherwise("Keep an instance running.");
      return start_again(advice, consumer, check::none);
    case Reason::other_partitions: return advice.lower(consumer, "max.partition.fetch.bytes", 16384);
    case Reason::backlog:
      return explanation.key.empty() ? add_instances(advice, explanation) : spread_key(advice, explanation);
    case Reason::store_starves: return outwait_store(advice, evidence.partition);
    case Reason::store_is_slow:
      return advice.otherwise(
          "A fetch answers only once the object store has: read old records with a consumer of their own, and in large "
          "fetches.");
    case Reason::first_rebalance:
      return advice.lower(advice.brokers(cluster_of(advice.run.partitions[evidence.partition].topic)),
                          "group.initial.rebalance.delay.ms", 0);
    case Reason::slowest_member: return rebalance_incrementally(advice, advice.run.group(evidence.group));
    case Reason::next_heartbeat: return hand_over_sooner(advice, consumer);
    case Reason::follower_behind: return outrun_follower(advice, consumer, explanation);
    case Reason::dead_end: return leave_dead_end(advice, consumer, evidence.fault);
    case Reason::slow_poll: return poll_in_time(advice, consumer);
    case Reason::restarts: return keep_places(advice, consumer);
    case Reason::silent_member: return outlast_silence(advice, consumer);
    case Reason::whole_partitions:
    case Reason::uneven_assignor: return employ_instances(advice, explanation);
    case Reason::shared_group: {
      const Postmortem::Group group = advice.run.group(evidence.group);
      advice.explain("Each service that needs every record needs a group of its own.");
      for (const std::string& name : group.clients) {
        if (name != without_cluster(group.name)) advice.set(advice.consumer(name), "group.id", name);
      }
      return;
    }
    default: return;
  }
}

}  // namespace

void improve(AdviceBuilder& advice, const Explanation& explanation) {
  const Postmortem& run = advice.run;
  const Evidence& evidence = explanation.evidence;
  const auto partition = [&]() -> const Postmortem::Partition& { return run.partitions[evidence.partition]; };
  switch (explanation.reason) {
    case Reason::exit: return prevent_exit(advice, evidence.fault);
    case Reason::latency:
    case Reason::slow_ack: return shorten_ack(advice, explanation);
    case Reason::no_metadata: {
      Configurable& producer = advice.producer(evidence.producer);
      const ProducerSpec* spec = advice.producer_spec(producer);
      if (producer.is_real() || (spec != nullptr && !spec->prefetch_metadata))
        advice.have(producer, "fetch the metadata when it starts", {"prefetch_metadata"}, "true");
      return;
    }
    case Reason::buffer_full: return enlarge_buffer(advice, advice.producer(evidence.producer));
    case Reason::small_batches: return fill_batches(advice, explanation);
    case Reason::no_election: return keep_controllers(advice, cluster_of(partition().topic));
    case Reason::overlapping_faults:
      separate_faults(advice, run.faults[explanation.earlier_fault], run.faults[evidence.fault]);
      if (!advice.empty()) return;
      [[fallthrough]];
    case Reason::outage: return get_past_fault(advice, partition(), evidence.at, evidence.at + explanation.length);
    case Reason::refusals: return get_through(advice, evidence.send);
    case Reason::hot_key: return spread_key(advice, explanation);
    case Reason::not_cleaned: return clean_sooner(advice, partition());
    case Reason::ever_new_keys: return delete_old_keys(advice, partition());
    case Reason::never_reassigned: return use_new_broker(advice, run.host(evidence.host));
    case Reason::not_preferred: {
      const std::string cluster{cluster_of(run.host(evidence.host).name)};
      return add_last_step(advice, Verb{"elect_preferred"}, OfTopic{.cluster = cluster},
                           "elect the preferred leaders once the brokers are back (`elect_preferred`)");
    }
    case Reason::catching_up: return limit_rates(advice, explanation);
    default: return improve_consumer(advice, explanation);
  }
}

}  // namespace klamm::scenarios
