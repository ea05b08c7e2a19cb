#include "scenarios/run/declared_applications.h"

#include <algorithm>

#include "check/explain/story.h"
#include "scenarios/programs/checks.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

using world::Pace;

// Beyond this a wait jumps over quiet time, as `skip` does.
constexpr sim::Duration longest_plain_wait = 1h;
constexpr sim::Duration least_patience = 10min;
constexpr sim::Duration longest_delivery_awaited = 2h;
constexpr sim::Duration usual_program_delivery = 5min;
constexpr sim::Duration progress_check_interval = 1min;

// The longest that an application may rightly go without sending, finishing or giving up a record.
sim::Duration patience_for(const Scenario& scenario) {
  sim::Duration longest{0};
  for (const ProducerSpec& producer : scenario.producers) {
    const sim::Duration delivery =
        std::min(producer.settings.duration("delivery.timeout.ms"), longest_delivery_awaited);
    const sim::Duration hold = producer.transaction ? producer.transaction->hold : 0s;
    longest = std::max(longest, producer.every + delivery + hold + producer.on_error.backoff);
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    longest = std::max(longest, consumer.process_batch + consumer.process_record + consumer.on_error.backoff +
                                    (consumer.slow ? consumer.slow->process : 0s));
  }
  for (const ProgramSpec& program : scenario.programs) {
    if (program.input) longest = std::max(longest, program.input->every + usual_program_delivery);
  }
  for (const CallerSpec& caller : scenario.callers) longest = std::max(longest, caller.every + caller.timeout);
  return longest + least_patience;
}

}  // namespace

DeclaredApplications::DeclaredApplications(Run& run, std::shared_ptr<Guests> guests)
    : run_(run), patience_(patience_for(scenario_)), guests_(std::move(guests)) {
  if (guests_) {
    drain_.emplace(run.topology(), guests_->supervisor());
    run.topology().listen_for_endings(std::bind_front(&Supervisor::note_step, &guests_->supervisor()));
  }
  for (const ProducerSpec& producer : scenario_.producers) producers_.push_back(world_.find_host(producer.name));
  for (const CallerSpec& caller : scenario_.callers) producers_.push_back(world_.find_host(caller.name));
  for (const ProgramSpec& program : scenario_.programs) {
    if (program.input) producers_.push_back(world_.find_host(program.name));
  }
}

const sim::Host* DeclaredApplications::awaited() const {
  for (const sim::Host* host : producers_) {
    if (programs_.is_alive(*host)) return host;
  }
  return programs_.yet_to_read();
}

void DeclaredApplications::await_work() {
  if (scenario_.until) {
    const sim::Instant end = world_.origin() + *scenario_.until;
    run_.advance(nullptr, std::min(end, world_.origin() + longest_plain_wait));
    run_.advance(nullptr, end, Pace::skip);
    return;
  }
  const auto finished = [this] { return awaited() == nullptr && run_.steps_are_over(); };
  while (!stands_still_ && !wait_for(finished)) stands_still_ = !run_.give_up_a_step();
  if (stands_still_) {
    run_.problems().push_back(describe_standstill());
  } else {
    exits_.wait_under_faults();
  }
}

void DeclaredApplications::await_exits() {
  if (!guests_) return;
  simulation_.heal_all();
  guests_->supervisor().heal();
  if (!stands_still_) {
    exits_.wait_once_healed();
    exits_.report(run_.problems(), caveats_);
  }
  drain_->begin();
}

void DeclaredApplications::await_checks() {
  if (!guests_) return;
  drain_->wait_out();
  checks_ = run_checks(guests_);
  // A check may have sent records, and time has passed.
  if (!checks_.empty()) drain_->catch_up();
}

bool DeclaredApplications::wait_for(const world::Predicate& done) {
  world::Agenda& agenda = simulation_.agenda();
  sim::Instant last_progress = world_.now();
  while (world_.now() - last_progress < patience_) {
    const int64_t before = progress();
    const bool expects_more = agenda.has_timed_actions();
    const bool is_long = world_.now() - world_.origin() >= longest_plain_wait;
    const sim::Instant end =
        expects_more ? agenda.next_time() : world_.now() + (is_long ? patience_ : progress_check_interval);
    if (end - world_.now() > longest_plain_wait) agenda.skip_until(end);
    if (run_.advance(done, end, is_long ? Pace::skip : Pace::wait)) return true;
    if (expects_more || agenda.has_timed_actions() || progress() != before) last_progress = world_.now();
  }
  return false;
}

int64_t DeclaredApplications::progress() const {
  using check::Metric;
  const check::History& history = simulation_.history();
  return history.count(Metric::sent) + history.count(Metric::acked) + history.count(Metric::failed) +
         history.count(Metric::processed) - history.count(Metric::reprocessed);
}

std::string DeclaredApplications::describe_standstill() const {
  if (const std::optional<std::string> problem = exits_.first_ignored_stop()) return *problem;
  const sim::Host* busy = awaited();
  const ClientSpec* client = nullptr;
  if (busy != nullptr) client = scenario_.find_producer(busy->name());
  if (busy != nullptr && client == nullptr) client = scenario_.find_program(busy->name());
  if (busy != nullptr && client == nullptr) client = scenario_.find_caller(busy->name());
  const std::string why =
      busy != nullptr ? check::tell_if_left_behind(simulation_.history(), busy->id(), world_.now() - patience_) : "";
  return (client != nullptr ? client->place : scenario_.place)
      .describe(fmt::format("the scenario can never finish: {} has made no progress for {}{}; end the fault that "
                            "holds it up, or set 'until'",
                            client != nullptr ? client->name : "a restart", span_text(patience_), why));
}

// With nothing sent, or all of it rolled back, no count could show harm.
void DeclaredApplications::report_idle_producers(std::vector<std::string>& problems) const {
  if (expects_exits(scenario_)) return;
  for (const ProducerSpec& producer : scenario_.producers) {
    const sim::Name error = simulation_.history().error_before_first_record(world_.find_host(producer.name)->id(),
                                                                            producer.transaction.has_value());
    if (error == sim::Name::none) continue;
    problems.push_back(producer.place.describe(fmt::format("{} exits with {} before it has {} a record", producer.name,
                                                           world_.names().text_of(error),
                                                           producer.transaction ? "committed" : "sent")));
  }
}

void DeclaredApplications::report(RunResult& result, check::Settled settled) {
  if (settled == check::Settled::yes) {
    report_idle_producers(result.problems);
    result.caveats = caveats_;
    callers_.report(result);
    for (const std::string& client : run_.topology().clients_never_started())
      result.caveats.push_back(client + " was never started");
  }
  programs_.report(result);
  if (guests_) guests_->report(result);
  result.checks = checks_;
  if (guests_) guests_->entrances().logins().report(result, settled);
  if (const std::shared_ptr<Transcript> transcript = programs_.transcript())
    std::ranges::move(transcript->quotes_for(result), std::back_inserter(result.story));
}

}  // namespace klamm::scenarios
