#include "sim/world.h"

#include <xxhash.h>

#include "sim/event_fields.h"
#include "sim/network.h"
#include "sim/scheduler.h"

namespace klamm::sim {
namespace {

constexpr Duration calendar_at_origin = 1'735'689'600s;
// So that `set_origin` moves calendars forward, however long the start took.
constexpr Duration calendar_lead = 1min;

}  // namespace

Crash::Crash(const Host& crashed, std::string_view what)
    : Defect(fmt::format("{}: {}", crashed.name(), what)), host(crashed.id()) {}

World::World(uint64_t seed)
    : seed_(seed),
      calendar_offset_(calendar_at_origin - calendar_lead),
      scheduler_(std::make_unique<Scheduler>()),
      network_(std::make_unique<Network>(*this, *scheduler_)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): an assertion that fails here is to end the program
World::~World() { shut_down(); }

void World::shut_down() {
  observers_.clear();
  logger_.reset();
  log_level_ = LogLevel::off;
  network_->shut_down();
  for (auto host = hosts_.rbegin(); host != hosts_.rend(); ++host) (*host)->cut_off();
}

void World::reseed(uint64_t seed) {
  seed_ = seed;
  for (const auto& host : hosts_) host->reseed();
  network_->reseed();
}

Host& World::add_host(std::string name, Host::Main main) {
  KLAMM_ASSERT(!find_host(name));
  const auto id = static_cast<HostId>(hosts_.size());
  Host& host = *hosts_.emplace_back(std::make_unique<Host>(*this, id, std::move(name), std::move(main)));
  hosts_by_name_.emplace(host.name(), &host);
  network_->add_host();
  return host;
}

Host* World::find_host(std::string_view name) const {
  const auto known = hosts_by_name_.find(name);
  return known == hosts_by_name_.end() ? nullptr : known->second;
}

const Clock& World::clock() const { return scheduler_->clock(); }

void World::set_origin() {
  origin_ = now();
  const Duration shift = calendar_at_origin - (origin_.time_since_epoch() + calendar_offset_);
  calendar_offset_ += shift;
  for (const auto& host : hosts_) host->shift_calendar(shift);
}

void World::move_calendars(Duration by) {
  calendar_offset_ += by;
  for (const auto& host : hosts_) host->jump_calendar(by);
}

Instant World::next_due() { return scheduler_->next_due(); }

bool World::run_until(const std::function<bool()>& done, Duration limit) {
  return scheduler_->run(done ? &done : nullptr, now() + limit);
}

void World::run_for(Duration duration) { run_until(nullptr, duration); }

bool World::skip_until(const std::function<bool()>& done, Duration limit) {
  const Instant end = now() + limit;
  // Whoever asks for the skip may just have changed something that published no event.
  scheduler_->note_change(Change::state);
  while (!run_until(done, std::min<Duration>(1s, end - now()))) {
    if (now() >= end) return false;
    const bool troubled = network_->troubled() || std::any_of(hosts_.begin(), hosts_.end(), [](const auto& host) {
                            return host->paused() || !host->powered();
                          });
    if (Host* awake = scheduler_->jump_if_quiet(end, troubled, network_->longest_travel())) {
      awake->log(LogLevel::trace, "a timer keeps skip from jumping");
    }
  }
  return true;
}

void World::skip(Duration duration) { skip_until(nullptr, duration); }

void World::set_skip_margins(Duration calm, Duration lead) { scheduler_->quiet().set_margins(calm, lead); }

void World::set_budget(uint64_t turns, uint64_t turns_at_one_instant) {
  scheduler_->set_budget(turns, turns_at_one_instant);
}

void World::publish(HostId host, const EventType& type, const void* fields) {
  const Event event{&type, now(), host, fields};
  const uint64_t stamp = type.id + static_cast<uint64_t>(event.at.time_since_epoch().count()) * 65537 + host;
  event_hash_ = XXH3_64bits_withSeed(fields, type.field_count * sizeof(int64_t), event_hash_ ^ stamp);
  ++event_count_;
  scheduler_->note_change(type.change);
  if (log_level_ <= LogLevel::debug) write_log(LogLevel::debug, host, describe(event, *this));
  for (Observer* observer : observers_) observer->observe(event);
  if (!publishes_together_) scheduler_->offer_to_stop();
}

void World::publish_together(const std::function<void()>& publish_all) {
  const uint64_t before = event_count_;
  const bool is_nested = std::exchange(publishes_together_, true);
  publish_all();
  publishes_together_ = is_nested;
  if (!is_nested && event_count_ != before) scheduler_->offer_to_stop();
}

uint64_t World::trace_hash() const {
  const uint64_t deliveries = network_->delivery_hash();
  return XXH3_64bits_withSeed(&deliveries, sizeof deliveries, event_hash_);
}

}  // namespace klamm::sim
