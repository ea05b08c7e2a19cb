#include "scenarios/workloads/share_consumer_app.h"

#include <algorithm>
#include <memory>
#include <span>

#include "clients/share/share_consumer.h"
#include "scenarios/workloads/consumer_output.h"
#include "scenarios/workloads/record_work.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using clients::AcknowledgeType;
using clients::ClientError;
using clients::ConsumerRecord;

struct ShareDeployment {
  ConsumerSpec spec;
  const check::History& history;
  ConsumerDatabase database{};
};

clients::ClientConfig share_consumer_config(const ConsumerSpec& spec) {
  clients::ClientConfig config{spec.settings, spec.rules, id_of_cluster(spec.cluster)};
  if (spec.acknowledges_explicitly()) config.settings.set("share.acknowledgement.mode", "explicit");
  // A record's lock runs while it waits for its turn.
  if (spec.rate) {
    config.settings.set("max.poll.records",
                        std::to_string(std::min(spec.settings.integer("max.poll.records"), *spec.rate)));
  }
  return config;
}

// One process of a scenario's share consumer.
class ShareConsumerApp {
 public:
  ShareConsumerApp(sim::Host& host, ShareDeployment& deployment, int32_t instance)
      : host_(host),
        spec_(deployment.spec),
        work_(host, spec_, deployment.history, deployment.database),
        consumer_(host, share_consumer_config(spec_), [this](const ConsumerRecord& record) { work_.decode(record); }),
        output_(host, spec_, instance),
        stop_watcher_(host.spawn([this] {
          host_.wait_for_stop();
          consumer_.wakeup();
        })) {}

  void run() {
    consumer_.subscribe(
        mapped(spec_.topics, [](const std::string& topic) { return std::string{without_cluster(topic)}; }));
    while (!is_ending()) take_turn();
    // Closing accepts nothing by itself.
    if (gave_up_.empty() && !is_cut_short_) commit();
    consumer_.close();
    output_.close();
    if (!gave_up_.empty()) host_.exit(gave_up_);
  }

 private:
  using Records = std::span<const ConsumerRecord>;

  bool is_ending() const { return host_.stop_requested() || !gave_up_.empty(); }

  void give_up(std::string_view error) {
    gave_up_ = error;
    host_.emit(protocol::events::ApplicationGaveUp{host_.intern(spec_.name), host_.intern(error)});
  }

  void take_turn() {
    std::vector<ConsumerRecord> records;
    try {
      records = consumer_.poll(spec_.poll);
    } catch (const clients::UndecodableRecord& error) {
      return get_past_undecodable(error.record());
    } catch (const ClientError& error) {
      // One that may pass is waited out. Any other ends the application, as an uncaught exception would.
      host_.log(sim::LogLevel::warn, "{}", error.what());
      if (!protocol::is_retriable(error.code())) return give_up(error.name());
      return host_.sleep(1s);
    }
    if (records.empty()) return;
    host_.emit(protocol::events::BacklogChanged{std::ssize(records)});
    is_cut_short_ = !work_through(records);
    if (!is_cut_short_) host_.emit(protocol::events::BacklogChanged{0});
  }

  // These three return false if the application ends with some of the records neither finished nor disposed of.
  bool work_through(Records records) {
    if (spec_.commit == CommitMode::before) {
      if (is_explicit_) acknowledge(records, AcknowledgeType::accept);
      commit();
    }
    if (spec_.process_batch > 0s) host_.sleep(spec_.process_batch);
    const size_t step = spec_.on_error.whole_batch ? records.size() : 1;
    for (size_t index = 0; index < records.size(); index += step) {
      if (!work_on(records.subspan(index, step))) return false;
      if (spec_.commit != CommitMode::after_record) continue;
      if (!settle_output()) return false;
      commit();
    }
    if (!settle_output()) return false;
    if (spec_.commit == CommitMode::after_batch) commit();
    return true;
  }

  // The records succeed or fail together. An application that cannot release them tries again in place.
  bool work_on(Records records) {
    keep_rate(std::ssize(records));
    while (const ConsumerRecord* culprit = work_.process_together(records)) {
      const OnError::Action action = spec_.on_error.whole_batch ? work_.note_failure(records, *culprit)
                                                                : work_.note_failure(*culprit, FailSpec::In::process);
      if (action == OnError::Action::stop) {
        give_up("PROCESSING_FAILED");
        return false;
      }
      const bool is_disposed_of = dispose_of(records, action);
      if (is_disposed_of || acknowledges_each_) {
        if (!is_disposed_of && spec_.on_error.backoff > 0s) host_.sleep(spec_.on_error.backoff);
        if (acknowledges_each_)
          acknowledge(records, is_disposed_of ? AcknowledgeType::reject : AcknowledgeType::release);
        return true;
      }
      if (is_ending()) return false;
      host_.sleep(work_.retry_delay());
    }
    for (const ConsumerRecord& record : records) {
      if (work_.passes_filter(record)) {
        sends_.emplace_back(&record, output_.forward(record));
      } else if (acknowledges_each_) {
        acknowledge({&record, 1}, AcknowledgeType::accept);
      }
    }
    return true;
  }

  // A record is accepted only once its output is written.
  bool settle_output() {
    for (auto& [record, send] : std::exchange(sends_, {})) {
      while (send.wait().error && !acknowledges_each_) {
        if (is_ending()) return false;
        host_.sleep(work_.retry_delay());
        send = output_.forward(*record);
      }
      if (acknowledges_each_)
        acknowledge({record, 1}, send.wait().error ? AcknowledgeType::release : AcknowledgeType::accept);
    }
    return true;
  }

  // Returns whether records that have failed are out of the way.
  bool dispose_of(Records records, OnError::Action action) {
    if (action != OnError::Action::dead_letter) return action != OnError::Action::retry;
    return std::ranges::all_of(records, [this](const ConsumerRecord& record) { return output_.dead_letter(record); });
  }

  // The client has released it already, and only explicit mode can say otherwise.
  void get_past_undecodable(const ConsumerRecord& record) {
    host_.emit(protocol::events::BacklogChanged{1});
    const OnError::Action action = work_.note_failure(record, FailSpec::In::deserialize);
    if (action == OnError::Action::stop) return give_up("SERIALIZATION");
    if (!dispose_of({&record, 1}, action)) {
      if (spec_.on_error.backoff > 0s) host_.sleep(spec_.on_error.backoff);
    } else if (is_explicit_) {
      acknowledge({&record, 1}, AcknowledgeType::reject);
    }
    host_.emit(protocol::events::BacklogChanged{0});
  }

  void keep_rate(int64_t records) {
    if (!spec_.rate) return;
    if (next_turn_ > host_.now()) host_.sleep(next_turn_ - host_.now());
    next_turn_ = host_.now() + sim::Duration{1s} * records / *spec_.rate;
  }

  void acknowledge(Records records, AcknowledgeType type) {
    for (const ConsumerRecord& record : records) consumer_.acknowledge(record.partition, record.offset, type);
  }

  // A failure is on record as an event, and the records come again.
  void commit() {
    try {
      consumer_.commit_sync();
    } catch (const ClientError& error) {
      host_.log(sim::LogLevel::warn, "the commit failed: {}", error.what());
    }
  }

  sim::Host& host_;
  const ConsumerSpec& spec_;
  const bool is_explicit_ = spec_.acknowledges_explicitly();
  const bool acknowledges_each_ = is_explicit_ && spec_.commit != CommitMode::before;
  RecordWork work_;
  clients::ShareConsumer consumer_;
  ConsumerOutput output_;
  // They point into the records of the present poll.
  std::vector<std::pair<const ConsumerRecord*, clients::SendFuture>> sends_;
  sim::Instant next_turn_{};
  bool is_cut_short_ = false;
  // The error's name.
  std::string gave_up_;
  sim::Task stop_watcher_;
};

}  // namespace

std::vector<sim::Host::Main> share_consumer_app(const ConsumerSpec& spec, const check::History& history) {
  const auto deployment = std::make_shared<ShareDeployment>(ShareDeployment{spec, history});
  std::vector<sim::Host::Main> instances;
  for (int32_t instance = 1; instance <= spec.instances; ++instance) {
    instances.emplace_back([deployment, instance](sim::Host& host) {
      host.emit(protocol::events::ApplicationStarted{host.intern(deployment->spec.name), deployment->spec.commit});
      ShareConsumerApp{host, *deployment, instance}.run();
    });
  }
  return instances;
}

}  // namespace klamm::scenarios
