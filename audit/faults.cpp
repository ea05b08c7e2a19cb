#include "audit/faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using namespace std::chrono_literals;
using sim::Duration;

constexpr Duration aftermath = 5s;
constexpr Duration restart_time = 10s;
constexpr Duration longest_gap = 2500ms;

// Between two of the producer's requests.
Duration gap_of(const Setup& setup) {
  const Duration linger = std::chrono::ceil<std::chrono::milliseconds>(setup.producer.settings.duration("linger.ms"));
  return std::min(Script{}.every + linger, longest_gap);
}

// By then the partition has records, and the group has formed and read some.
Duration start_of(const Setup& setup) {
  return 5s + std::min<Duration>(setup.broker.duration("group.initial.rebalance.delay.ms"), 1min) +
         std::chrono::floor<std::chrono::seconds>(2 * gap_of(setup));
}

std::string brokers_text(int32_t first, int32_t last) {
  std::string names;
  for (int32_t id = first; id <= last; ++id) names += fmt::format("{}broker-{}", id == first ? "" : ", ", id);
  return first == last ? names : "[" + names + "]";
}

std::string step_at(Duration moment, std::string_view step) {
  return fmt::format("{{at: {}, {}}}", duration_text(moment), step);
}

std::string step_after(Duration pause, std::string_view step) {
  return fmt::format("{{after: {}, {}}}", duration_text(pause), step);
}

// A fault that comes with the producer at work, which goes on until it is over.
Script under_load(const Setup& setup, Duration length, const std::string& step) {
  return {.steps = {step_at(start_of(setup), step)}, .sending = start_of(setup) + length + aftermath};
}

std::string lasting(std::string_view verb, std::string_view target, Duration outage) {
  return fmt::format("{}: {}, for: {}", verb, target, duration_text(outage));
}

// Under load, followers run a few requests behind. Broker 1 leads.
Script on_leader(const Setup& setup, Duration outage, std::string_view verb) {
  const bool loses_pod = setup.ephemeral && (verb == "stop" || verb == "power_off");
  const std::string fault = loses_pod ? fmt::format("{}: broker-1", verb) : lasting(verb, "broker-1", outage);
  Script script = under_load(setup, outage, fault);
  if (setup.replicas > 1) {
    const Duration gap = gap_of(setup);
    script =
        under_load(setup, outage,
                   fmt::format("intercept: {{api: Fetch, from: {0}, to: broker-1, times: always, do: {{delay: {1}}}}}, "
                               "for: {1}, optional: true",
                               brokers_text(2, setup.replicas), duration_text(4 * gap)));
    script.steps.push_back(step_after(3 * gap, fault));
  }
  if (loses_pod) script.steps.push_back(step_after(0s, lasting("wipe", "broker-1", outage)));
  return script;
}

Script no_fault(const Setup& setup, Duration /*outage*/, std::string_view /*verb*/) {
  return {.sending = start_of(setup) + aftermath};
}

Script coordinator_wiped(const Setup& setup, Duration outage, std::string_view /*verb*/) {
  return under_load(setup, outage, lasting("wipe", "coordinator of consumer", outage));
}

Script answer_lost(const Setup& setup, Duration /*outage*/, std::string_view /*verb*/) {
  return under_load(setup, 0s, "intercept: {api: Produce, from: producer, do: drop-response}, optional: true");
}

// On a slow link, so that later requests are under way behind the one that is refused.
Script batch_refused(const Setup& setup, Duration /*outage*/, std::string_view /*verb*/) {
  Script script = under_load(
      setup, 0s, fmt::format("slow: {{host: producer, latency: {}}}, for: 10s", duration_text(gap_of(setup))));
  script.steps.emplace_back(
      "{after: 1s, intercept: {api: Produce, from: producer, do: {error: NOT_ENOUGH_REPLICAS}}, optional: true}");
  return script;
}

// Just after a send, so that its buffer is not empty.
Script on_producer(const Setup& setup, Duration /*outage*/, std::string_view verb) {
  return {.steps = {fmt::format("{{when: next send, not_before: {}, {}}}", duration_text(start_of(setup)),
                                lasting(verb, "producer", restart_time))},
          .sending = start_of(setup) + restart_time + aftermath};
}

// The record that is due when the faults begin.
int64_t record_at_start(const Setup& setup) { return start_of(setup) / Script{}.every + 1; }

// In the middle of a batch, and of a record that takes longer than one commit is from the next. An earlier slow record
// has let that batch pile up.
Script on_consumer(const Setup& setup, Duration outage, std::string_view verb) {
  constexpr int64_t finished_in_batch = 4;
  const protocol::Settings& settings = setup.consumer.settings;
  const Duration into_work = std::min<Duration>(
      {settings.duration("auto.commit.interval.ms") + 2s, settings.duration("max.poll.interval.ms") / 4, 1min});
  const Duration slow = into_work * 3 / 2;
  const Duration moment = start_of(setup) + gap_of(setup) + slow + into_work;
  const int64_t first = record_at_start(setup);
  // Under the consumer protocol, a static member that died is turned away until its old session is over.
  if (verb == "kill" && clients::asks_for_consumer_protocol(settings) && settings.has_value("group.instance.id"))
    outage = std::max<Duration>(outage, setup.broker.duration("group.consumer.session.timeout.ms") + 1s);
  return {.steps = {step_at(moment, lasting(verb, "consumer", outage))},
          .sending = moment + aftermath,
          .consumer_keys = fmt::format("slow: {{records: [producer-{}, producer-{}], process: {}}}", first,
                                       first + finished_in_batch + 1, duration_text(slow))};
}

Script record_throws(const Setup& setup, Duration /*outage*/, std::string_view /*verb*/) {
  Script script{.sending = start_of(setup) + restart_time + aftermath};
  const bool ends = setup.consumer.conduct.failure == Conduct::Failure::restart;
  if (ends) script.steps = {step_at(start_of(setup) + restart_time, "start: consumer")};
  int64_t record = record_at_start(setup);
  if (setup.consumer.conduct.whole_batch) {
    // A slow record lets the next batch pile up.
    script.consumer_keys = fmt::format("slow: {{records: [producer-{}], process: 1s}}\n", record);
    record += 5;
  }
  script.consumer_keys += fmt::format("fail: {{records: [producer-{}], times: {}}}", record, ends ? "1" : "always");
  return script;
}

Script consumer_away(const Setup& setup, Duration /*outage*/, std::string_view /*verb*/) {
  Script script = under_load(setup, 0s, "stop: consumer");
  script.steps.push_back(step_after(2 * aftermath, "skip: " + duration_text(consumer_absence)));
  script.steps.emplace_back("{start: consumer}");
  return script;
}

// Some replicas stop and fall behind. Then the others are hit, and the stale ones come back.
Script stale_replicas_return(const Setup& setup, int32_t first_stale, Duration outage, std::string_view verb) {
  const std::string stale = brokers_text(first_stale, setup.replicas);
  Script script = under_load(setup, aftermath, "stop: " + stale);
  if (setup.ephemeral) script.steps.push_back(step_after(0s, "wipe: " + stale));
  script.steps.push_back(step_after(aftermath, lasting(verb, brokers_text(1, first_stale - 1), outage)));
  script.steps.push_back(step_after(1s, "start: " + stale));
  script.has_consumer = false;
  return script;
}

Script on_isr_of_one(const Setup& setup, Duration outage, std::string_view verb) {
  return stale_replicas_return(setup, 2, outage, verb);
}

Script on_shrunken_isr(const Setup& setup, Duration outage, std::string_view verb) {
  return stale_replicas_return(setup, setup.replicas, outage, verb);
}

// It begins with a record, which then has to wait for all of it.
Script whole_outage(const Setup& setup, Duration outage, std::string_view /*verb*/) {
  const Duration every = std::max<Duration>(std::chrono::ceil<std::chrono::seconds>(outage / 10), 1s);
  const Duration start = std::max(every, start_of(setup));
  return {.steps = {fmt::format("{{when: next send, not_before: {}, {}}}", duration_text(start - 1ms),
                                lasting("reject", "producer", outage))},
          .sending = start + outage + every,
          .every = every,
          .has_consumer = false};
}

using Needs = BatteryFault::Needs;

constexpr BatteryFault faults[] = {
    {"none", "nothing goes wrong", true, Needs::nothing, no_fault},
    {"leader-stop", "the leader is shut down", true, Needs::nothing, on_leader, "stop"},
    {"leader-kill", "the leader is killed", true, Needs::nothing, on_leader, "kill"},
    {"leader-power_off", "the leader loses power", true, Needs::nothing, on_leader, "power_off"},
    {"leader-pause", "the leader freezes", true, Needs::nothing, on_leader, "pause"},
    {"leader-isolate", "the leader is cut off", true, Needs::nothing, on_leader, "isolate"},
    {"leader-wipe", "the leader's disk is lost", true, Needs::nothing, on_leader, "wipe"},
    {"coordinator-wipe", "the coordinator's disk is lost", true, Needs::nothing, coordinator_wiped},
    {"answer-lost", "an acknowledgement is lost", true, Needs::producer, answer_lost},
    {"batch-refused", "one batch is refused", true, Needs::producer, batch_refused},
    {"producer-stop", "the producer is shut down", true, Needs::producer, on_producer, "stop"},
    {"consumer-stop", "the consumer is shut down", true, Needs::consumer, on_consumer, "stop"},
    {"consumer-kill", "the consumer is killed", true, Needs::consumer, on_consumer, "kill"},
    {"shrunken-isr-wipe", "an ISR of one loses its disk", false, Needs::followers, on_isr_of_one, "wipe"},
    {"shrunken-isr-kill", "a shrunken ISR is killed", false, Needs::followers, on_shrunken_isr, "kill"},
    {"producer-kill", "the producer is killed", false, Needs::producer, on_producer, "kill"},
    {"record-throws", "a record throws", false, Needs::consumer, record_throws},
    {"consumer-away", "the consumer is away for 3 days", false, Needs::nothing, consumer_away},
    {"long-outage", "an outage lasts too long", false, Needs::producer, whole_outage},
};

}  // namespace

bool BatteryFault::applies_to(const Setup& setup) const {
  if (needs == Needs::producer) return setup.producer.is_stated();
  if (needs == Needs::consumer) return setup.consumer.is_stated();
  return needs != Needs::followers || setup.replicas > 1;
}

bool BatteryFault::is_alike_for(const Setup& one, const Setup& other) const {
  return (needs == Needs::producer && one.producer == other.producer) ||
         (needs == Needs::consumer && one.consumer == other.consumer);
}

std::span<const BatteryFault> battery() { return faults; }

std::string topic_name(const Setup& setup) {
  constexpr size_t longest = 200;  // leaves room for .DLT
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  const std::string& name = setup.topics.front();
  const bool is_taken = starts_with_any(name, {"producer", "consumer", "broker", "controller", "."});
  return is_taken || name.size() > longest || name.find_first_not_of(allowed) != std::string::npos ? "topic" : name;
}

}  // namespace klamm::audit
