// A simulated world of Kafka clusters and the user's own functions. It advances only when the test asks it to.
//
// Whatever is wrong is thrown as a std::exception that says so: a bad name or setting, a broken invariant, a step that
// never fired, an exception that left a host's function.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "klamm/host.h"
#include "klamm/plan.h"
#include "klamm/record.h"
#include "klamm/store.h"
#include "klamm/verdict.h"

namespace klamm {

struct ClusterOptions {
  std::string name{};  // needed only where there are several; its hosts are then NAME/broker-1, ...
  int32_t brokers = 3;
  int32_t controllers = 1;
  bool combined = false;  // the controllers run on the first three brokers
  Config config{};
  // These two hold for the whole world, so every cluster must state the same.
  std::string kafka{};  // "2.8"; empty: 4.2
  std::map<std::string, bool> bugs{};
  // As in a scenario's `cluster`.
  std::optional<Config> controller_config{};
  Config features{};
  std::vector<std::string> racks{};
};

class Cluster {
 public:
  Cluster(sdk::Session& session, std::string name) : session_(session), name_(std::move(name)) {}

  // Runs the world until every partition has a leader.
  void create_topic(const std::string& topic, const TopicOptions& options = {});
  // Runs the world until a read_committed consumer has read the topic, partition by partition.
  std::vector<ConsumerRecord> read(const std::string& topic);

  // Hosts' names. These two are empty while there is none.
  std::string leader_of(const std::string& topic, int32_t partition) const;
  std::string active_controller() const;
  std::vector<std::string> brokers() const;
  std::vector<std::string> isr_of(const std::string& topic, int32_t partition) const;

 private:
  sdk::Session& session_;
  std::string name_;
};

// The counts that are known while the world runs.
struct Counts {
  int64_t sent = 0;
  int64_t acked = 0;
  int64_t failed = 0;
  int64_t processed = 0;
};

class World {
 public:
  using Main = std::function<void(Host&)>;
  using Condition = std::function<bool()>;
  // How long until a fault is undone; none: until the test undoes it, or `settle`.
  using Lasting = std::optional<Duration>;

  explicit World(uint64_t seed);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  // Unwinds the functions that are still running.
  ~World();

  uint64_t seed() const;

  // Runs the world until the cluster is up. Clusters come first. Time 0 is when they and the topics that are created
  // before any host or fault are ready.
  Cluster& cluster(const ClusterOptions& options = {});
  // Starts a function on a host of its own. It runs again after each restart. `settle` waits for it to return.
  void host(const std::string& name, Main main);
  // As `host`, for a function that runs until it is stopped.
  void service(const std::string& name, Main main);
  // Makes one of those part of the target "rack NAME".
  void put_in_rack(const std::string& host, const std::string& rack);
  // It is asked after every event, so it must be cheap, and must change nothing.
  void invariant(std::string name, Condition holds);

  Duration now() const;
  void run_for(Duration duration);
  // As `run_for`, but jumps over quiet time.
  void skip(Duration duration);
  // Returns at the very event that makes it true, and throws if none does in time.
  void run_until(const Condition& condition, Duration limit = 10min);
  // By a step's `when`: "shop.acked >= 50", "isr of orders-0 == 1".
  void run_until(std::string_view condition, Duration limit = 10min);
  // Waits for the steps, then for the functions of `host` to return. Heals everything, lets replicas and groups catch
  // up, and judges. `limit` bounds each wait.
  Verdict settle(Duration limit = 10min);

  // The verbs of a scenario, at once.
  void isolate(const Targets& targets, Lasting lasting = {}) { fault("isolate", targets, lasting); }
  void reject(const Targets& targets, Lasting lasting = {}) { fault("reject", targets, lasting); }
  void partition(const Targets& one_side, const Targets& other_side, Lasting lasting = {});
  void heal(const Targets& targets = "all") { fault("heal", targets); }
  void stop(const Targets& targets, Lasting lasting = {}) { fault("stop", targets, lasting); }
  void kill(const Targets& targets, Lasting lasting = {}) { fault("kill", targets, lasting); }
  void power_off(const Targets& targets, Lasting lasting = {}) { fault("power_off", targets, lasting); }
  void start(const Targets& targets) { fault("start", targets); }
  void pause(const Targets& targets, Lasting lasting = {}) { fault("pause", targets, lasting); }
  void resume(const Targets& targets) { fault("resume", targets); }
  void readdress(const Targets& brokers) { fault("readdress", brokers); }
  void drop_idle(const Targets& targets, Duration after, Lasting lasting = {});
  // Any verb that takes just a target, such as "wipe" or "fill_disk".
  void fault(std::string_view verb, const Targets& targets, Lasting lasting = {});
  // Begins to restart those brokers and controllers one by one, on that release.
  void upgrade(const Targets& targets, const std::string& release);
  // Whether that, or a `set_features`, is under way.
  bool is_upgrading() const;
  // These two ask for the change, and do not wait for it.
  void alter_topic_config(const std::string& topic, const Config& changes);
  void set_features(const Config& levels, const std::string& cluster = "");
  // Likewise, of the settings that brokers keep for a group id, such as consumer.session.timeout.ms.
  void alter_group_config(const std::string& group, const Config& changes);

  // Takes one step or a list of them as the world runs on, written as under `steps:`.
  void play(std::string_view steps);
  void play(const Plan& plan);
  // Plays random faults, drawn from the seed. If the test then fails, they are shrunk and printed.
  void random_faults(const FaultOptions& options = {});

  Counts counts() const;
  bool running(const std::string& host) const;
  // What a host's Store holds now, even while the host is down. Valid until the world next runs.
  const Entries& stored(const std::string& host, const std::string& store = "default") const;
  // The faults so far, and what came of them, a line each.
  std::vector<std::string> story() const;
  // Covers every event and every byte so far.
  uint64_t trace_hash() const;
  // Settings that have no effect.
  std::vector<std::string> warnings() const;

  // For `draw` in klamm/rapidcheck.h. The value is what `seed` generates, followed by its shrinks at these indexes.
  struct Draw {
    uint64_t seed;
    std::vector<size_t> shrink_path;
  };
  Draw begin_draw();
  void end_draw(const std::string& value_as_text, bool path_exists);

  sdk::Session& session() const { return *session_; }

 private:
  std::unique_ptr<sdk::Session> session_;
};

}  // namespace klamm
