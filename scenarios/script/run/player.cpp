#include "scenarios/script/run/player.h"

#include <algorithm>

#include "scenarios/script/run/administration.h"
#include "scenarios/script/run/conditions.h"

namespace klamm::script {
namespace {

using world::Pace;

// Beyond this a wait jumps over quiet time, as `skip` does.
constexpr sim::Duration longest_plain_wait = 1h;
constexpr sim::Duration least_patience = 10min;
constexpr sim::Duration longest_delivery_awaited = 2h;
constexpr sim::Duration progress_check_interval = 1min;

// The longest that an application may rightly go without sending, finishing or giving up a record.
sim::Duration patience_for(const Scenario& scenario) {
  sim::Duration longest{0};
  for (const ProducerSpec& producer : scenario.producers) {
    const sim::Duration delivery = std::min(producer.settings.duration("delivery.timeout.ms"), longest_delivery_awaited);
    const sim::Duration hold = producer.transaction ? producer.transaction->hold : 0s;
    longest = std::max(longest, producer.every + delivery + hold + producer.on_error.backoff);
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    longest = std::max(longest, consumer.process_batch + consumer.process_record + consumer.on_error.backoff +
                                    (consumer.slow ? consumer.slow->process : 0s));
  }
  return longest + least_patience;
}

bool none_running(const world::Hosts& hosts) {
  return std::none_of(hosts.begin(), hosts.end(), [](const sim::Host* host) { return host->running(); });
}

}  // namespace

Player::Player(Stage& stage)
    : stage_(stage),
      scenario_(stage.scenario()),
      simulation_(stage.simulation()),
      world_(simulation_.world()),
      faults_(stage),
      until_(world_.origin() + scenario_.until.value_or(sim::forever / 4)),
      patience_(patience_for(scenario_)) {}

void Player::play() {
  for (const Step& step : scenario_.steps) {
    try {
      await(step);
    } catch (const StepFailure& failure) {
      fail(step, fmt::format("never fired: {}", failure.what()));
      // Later steps were written for a world in which this one had happened.
      if (step.optional) continue;
      break;
    }
    try {
      take(step);
    } catch (const StepFailure& failure) {
      fail(step, fmt::format("failed: {}", failure.what()));
    }
  }
  await_end();
}

void Player::await(const Step& step) {
  const world::Hosts stopping = std::exchange(stopping_, {});
  if (step.when) {
    const world::Predicate holds = watch(*step.when, stage_);
    if (wait_for(holds)) return;
    throw StepFailure{fmt::format("'{}' did not come true", step.when->text())};
  }
  const auto has_ended = [](const sim::Host* host) { return !host->running() || !host->stop_requested(); };
  if (!step.at && !wait_for([&] { return std::all_of(stopping.begin(), stopping.end(), has_ended); })) {
    throw StepFailure{"the stop before it did not finish"};
  }
  const sim::Instant due = step.at ? world_.origin() + *step.at : world_.now() + step.after.value_or(0s);
  if (due < world_.now()) {
    throw StepFailure{fmt::format("its time had passed at {:.3f} s, when the step before it was taken",
                                  sim::to_seconds(world_.now() - world_.origin()))};
  }
  if (due > until_) throw StepFailure{"its time is after 'until'"};
  wait_until(due, Pace::wait);
}

void Player::take(const Step& step) {
  if (step.verb == Verb::skip) {
    const sim::Duration length = std::min(std::get<Span>(step.arguments).length, until_ - world_.now());
    simulation_.history().note(fmt::format("{} pass", duration_text(length)));
    wait_until(world_.now() + length, Pace::skip);
  } else if (is_administrative(step.verb)) {
    administer(step, stage_, [this, &step](const std::string& cause) { fail(step, "failed: " + cause); });
  } else {
    world::Hosts hit = faults_.apply(step);
    if (step.verb == Verb::stop) stopping_ = std::move(hit);
  }
}

void Player::await_end() {
  if (scenario_.until) {
    wait_until(until_, Pace::wait);
    return;
  }
  world::Hosts producers;
  for (const ProducerSpec& producer : scenario_.producers) producers.push_back(world_.find_host(producer.name));
  const auto& clusters = simulation_.clusters();
  const auto finished = [&] {
    return simulation_.agenda().empty() && none_running(producers) &&
           std::all_of(clusters.begin(), clusters.end(), [](const auto& each) { return each.administrator_is_idle(); });
  };
  if (wait_for(finished)) return;
  const auto busy = std::find_if(producers.begin(), producers.end(), [](const sim::Host* host) { return host->running(); });
  const Place& place = busy == producers.end() ? scenario_.place : scenario_.find_producer((*busy)->name())->place;
  problems_.push_back(place.describe(fmt::format(
      "the scenario can never finish: {} has made no progress for {}; end the fault that holds it up, or set 'until'",
      busy == producers.end() ? "a stop or restart" : (*busy)->name(), duration_text(patience_))));
}

void Player::wait_until(sim::Instant time, Pace pace) {
  simulation_.agenda().run_until(nullptr, time, time - world_.now() > longest_plain_wait ? Pace::skip : pace);
}

bool Player::wait_for(const world::Predicate& done) {
  const sim::Instant began = world_.now();
  sim::Instant last_progress = began;
  int64_t seen = progress();
  while (world_.now() - last_progress < patience_ && world_.now() < until_) {
    const bool is_long = world_.now() - began > longest_plain_wait;
    const sim::Duration stride = is_long ? world_.now() - began : progress_check_interval;
    const bool was_expecting = simulation_.agenda().has_timed_actions();
    const sim::Duration allowed = was_expecting ? stride : std::min(stride, patience_);
    if (simulation_.agenda().run_until(done, std::min(until_, world_.now() + allowed), is_long ? Pace::skip : Pace::wait)) {
      return true;
    }
    if (std::exchange(seen, progress()) != progress() || was_expecting) last_progress = world_.now();
  }
  return done();
}

int64_t Player::progress() const {
  using check::Metric;
  const check::History& history = simulation_.history();
  return history.count(Metric::sent) + history.count(Metric::acked) + history.count(Metric::failed) +
         history.count(Metric::processed) - history.count(Metric::reprocessed);
}

void Player::fail(const Step& step, std::string_view what) {
  if (!step.optional) problems_.push_back(step.place.describe(fmt::format("the step {} {}", step.text(), what)));
}

std::vector<std::string> Player::problems() {
  for (const Step* step : faults_.idle_interceptions()) fail(*step, "matched no request");
  return std::move(problems_);
}

}  // namespace klamm::script
