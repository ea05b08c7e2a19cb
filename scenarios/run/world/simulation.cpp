#include "scenarios/run/world/simulation.h"

#include <algorithm>

#include "sim/disk.h"

namespace klamm::world {
namespace {

constexpr sim::Duration start_limit = 10min;
// Until their first election real voters ask each other without pause, which a slow network makes cheap.
constexpr sim::Duration latency_of_a_real_start = 20ms;
// Whether all has caught up is too dear to ask of a large world after every event.
constexpr sim::Duration settle_check_interval = 100ms;

}  // namespace

Simulation::Simulation(uint64_t seed, const protocol::Rules& promises)
    : world_(seed), history_(world_, promises), agenda_(world_), interceptor_(world_, history_) {}

// Processes refer to the members below the world, so they must end first.
Simulation::~Simulation() { world_.shut_down(); }

Cluster& Simulation::add_cluster(scenarios::ClusterSpec spec) {
  Cluster& cluster = clusters_.emplace_back(world_, history_, std::move(spec));
  const sim::LinkQuality quality = world_.network().quality();
  if (cluster.is_real()) world_.network().set_quality({.latency = latency_of_a_real_start, .jitter = quality.jitter});
  run_until([&] { return cluster.is_up() || !cluster.crash().empty(); }, start_limit);
  world_.network().set_quality(quality);
  if (!cluster.crash().empty()) throw StartFailure{std::string{cluster.crash()}};
  if (!cluster.is_up()) throw StartFailure{"the cluster did not come up with these settings"};
  if (cluster.is_real()) {
    // A real broker opens its port, and hears of the others, a moment after the controller has let it in.
    run_for(1s);
    world_.set_origin_in_place();
  } else {
    world_.set_origin();
  }
  return cluster;
}

void Simulation::administer(Cluster& cluster, const Cluster::AdminJob& job) {
  std::exception_ptr failure;
  cluster.administer([&](clients::Admin& admin) {
    try {
      job(admin);
    } catch (const clients::ClientError&) {
      failure = std::current_exception();
    }
  });
  run_until([&] { return cluster.administrator_is_idle(); }, sim::forever / 4);
  if (failure) std::rethrow_exception(failure);
}

void Simulation::create_topics(Cluster& cluster, const std::vector<clients::NewTopic>& topics) {
  if (topics.empty()) return;
  if (!cluster.is_real()) administer(cluster, [&](clients::Admin& admin) { admin.create_topics(topics); });
  const sim::Instant give_up_at = world_.now() + start_limit;
  for (const clients::NewTopic& topic : topics) {
    // A real broker would deal the logs of one request out to its directories in no certain order.
    if (cluster.is_real()) administer(cluster, [&](clients::Admin& admin) { admin.create_topics({topic}); });
    const sim::Name name = cluster.scoped(topic.name);
    for (sim::Duration pause = 1ms; !history_.topic_is_led(name); pause *= 2) {
      if (world_.now() >= give_up_at) throw StartFailure{fmt::format("topic {} got no leader", topic.name)};
      run_for(pause);
    }
  }
  // A real follower that has asked before its leader was ready backs off, which would hold up the first records.
  if (cluster.is_real()) run_for(cluster.settings().duration("replica.fetch.backoff.ms") + 200ms);
}

Cluster& Simulation::cluster(std::string_view name) {
  const auto found = std::ranges::find(clusters_, name, &Cluster::name);
  KLAMM_ASSERT(found != clusters_.end());
  return *found;
}

Cluster* Simulation::cluster_of_broker(const sim::Host& host) {
  for (Cluster& cluster : clusters_) {
    if (std::ranges::count(cluster.brokers(), &host) > 0) return &cluster;
  }
  return nullptr;
}

bool Simulation::run_until(const Predicate& done, sim::Duration limit) {
  return agenda_.run_until(done, world_.now() + limit);
}

void Simulation::run_for(sim::Duration duration) { run_until(nullptr, duration); }

void Simulation::restart(sim::Host& host) {
  agenda_.when([&host] { return !host.running() || !host.stop_requested(); }, [&host] { host.start(); });
}

void Simulation::repair_disks(sim::Host& host, std::string_view name) {
  bool repaired = false;
  for (const auto& disk : host.disks()) {
    if (name.empty() || disk->name() == name) repaired = disk->repair() || repaired;
  }
  if (!repaired) return;
  // Kafka takes a directory back only when it starts.
  if (history_.count(check::Metric::offline_directories, host.intern(host.name())) > 0) host.request_stop();
}

void Simulation::heal_all() {
  agenda_.hasten();
  interceptor_.disarm_endless();
  for (const auto& host : world_.hosts()) {
    world_.network().heal(host->id());
    host->resume();
    repair_disks(*host);
  }
  for (const Cluster& cluster : clusters_) {
    for (const Hosts* hosts : {&cluster.object_stores(), &cluster.controllers(), &cluster.brokers()}) {
      for (sim::Host* host : *hosts) restart(*host);
    }
  }
}

void Simulation::settle(sim::Duration limit) {
  heal_all();
  const sim::Instant end = world_.now() + limit;
  // Bytes still under way may yet be stored, though nobody waits for them: acks=0, or a request that was held up.
  run_for(std::min(limit, world_.network().time_to_drain() + 1ms));
  while (world_.now() < end && !(agenda_.empty() && history_.caught_up())) {
    run_for(std::min(settle_check_interval, end - world_.now()));
  }
}

}  // namespace klamm::world
