// A host that runs nothing but a LogManager with the log of orders-0, and does what a test tells it.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "broker/log/log_manager.h"
#include "protocol/records/control.h"
#include "protocol/settings/settings.h"
#include "sim/world.h"

namespace klamm::broker::test {

using SettingList = std::vector<std::pair<std::string, std::string>>;

struct MachineOptions {
  SettingList topic;
  SettingList broker;
  // 3.9 is the last release that allows tiny segments.
  std::string release = "3.9";
  uint64_t seed = 1;
};

class LogMachine {
 public:
  static constexpr protocol::Uuid topic_id{1, 1};

  explicit LogMachine(const MachineOptions& options = {})
      : release_(*protocol::find_release(options.release)),
        settings_(protocol::Scope::broker, release_),
        rules(release_),
        world(options.seed),
        host(world.add_host("broker", [this](sim::Host& self) { serve(self); })) {
    settings_.set("log.dirs", "a");
    for (const auto& [name, value] : options.broker) settings_.set(name, value);
    auto topic = protocol::Settings::topic_defaults(settings_);
    for (const auto& [name, value] : options.topic) topic.set(name, value);
    config = LogConfig::from(topic);
    world.set_origin();
    start();
  }
  ~LogMachine() { world.shut_down(); }

  void start() {
    host.start();
    world.run_until([&] { return logs || !host.running(); });
  }
  void shut_down() {
    run([&] { logs->shutdown(7); });
    host.kill();
  }

  // Returns at once; the work is done in a fiber of the host.
  void begin(std::function<void()> work) {
    work_ = std::move(work);
    work_arrived_->notify();
  }
  void run(std::function<void()> work) {
    begin(std::move(work));
    world.run_until([&] { return !work_ || !host.running(); });
  }

  AppendResult append(const sim::Bytes& batch, const AppendOptions& options = {}) {
    AppendResult result;
    run([&] { result = log->append_as_leader(batch.span(), options); });
    return result;
  }
  void commit_all() {
    run([&] { log->set_high_watermark(log->log_end_offset()); });
  }

  // Calls `visit(batch)` for what a reader gets from the offset on.
  template <class Visit>
  void read_all(Offset from, Visit visit) {
    for (Offset last = protocol::no_offset; last != from;) {
      last = from;
      const ReadResult read = log->read(from, 1 << 20, Isolation::log_end, true);
      for (const protocol::BatchView batch : protocol::Batches(read.records)) {
        visit(batch);
        from = batch.next_offset();
      }
    }
  }

  // "0:k=v 1:k=null 2:commit"
  std::string contents() {
    std::string text;
    read_all(log->log_start_offset(), [&](protocol::BatchView batch) {
      for (const protocol::RecordView& record : protocol::Records(batch)) {
        text += (text.empty() ? "" : " ") + std::to_string(record.offset) + ':';
        if (const auto marker = protocol::read_marker(batch)) {
          text += marker->is_commit ? "commit" : "abort";
        } else {
          text += std::string(record.key.value_or("")) + '=' + std::string(record.value.value_or("null"));
        }
      }
    });
    return text;
  }

 private:
  void serve(sim::Host& self) {
    struct Forget {
      LogMachine& machine;
      ~Forget() {
        machine.logs = nullptr;
        machine.log = nullptr;
        machine.work_ = nullptr;
      }
    } const forget{*this};
    LogManager manager(self, settings_, rules, "klamm");
    sim::Signal work_arrived(self);
    work_arrived_ = &work_arrived;
    log = manager.open({"orders", 0}, topic_id, config, false);
    for (logs = &manager;; work_ = nullptr) {
      while (!work_) work_arrived.wait();
      work_();
    }
  }

  protocol::Release release_;
  protocol::Settings settings_;
  std::function<void()> work_;
  sim::Signal* work_arrived_ = nullptr;

 public:
  // Both apply from the next start.
  protocol::Rules rules;
  LogConfig config;
  LogManager* logs = nullptr;
  Log* log = nullptr;
  sim::World world;
  sim::Host& host;
};

}  // namespace klamm::broker::test
