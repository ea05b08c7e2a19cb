#include "scenarios/workloads/consumer_app.h"

#include <algorithm>
#include <memory>
#include <span>

#include "scenarios/model/group_protocol.h"
#include "scenarios/workloads/consumer_output.h"
#include "scenarios/workloads/pauses.h"
#include "scenarios/workloads/record_work.h"
#include "scenarios/workloads/worker_pool.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

namespace {

namespace events = protocol::events;
using clients::ClientError;
using clients::ConsumerRecord;
using clients::PartitionOffset;
using clients::Partitions;

struct Deployment {
  ConsumerSpec spec;
  const check::History& history;
  ConsumerDatabase database{};
};

CommitMode commit_mode(const ConsumerSpec& spec) {
  if (spec.workers) return spec.workers->commit;
  return spec.commit == CommitMode::automatic && spec.is_transactional() ? CommitMode::after_batch : spec.commit;
}

clients::ClientConfig consumer_config(const ConsumerSpec& spec, int32_t instance) {
  clients::ClientConfig config{spec.settings, spec.rules, id_of_cluster(spec.cluster)};
  protocol::Settings& settings = config.settings;
  number_setting(settings, "group.instance.id", spec, instance);
  spec.fill_in_rack(settings, instance);
  if (spec.is_transactional() || commit_mode(spec) == CommitMode::finished) settings.set("enable.auto.commit", "false");
  if (spec.rules.has(protocol::Rule::librdkafka)) return config;
  // A limit means little if one poll can overrun it many times.
  int64_t batch = settings.integer("max.poll.records");
  if (spec.rate) batch = std::min(batch, (*spec.rate + 9) / 10);
  if (spec.workers && spec.workers->queue) batch = std::min(batch, (*spec.workers->queue + 1) / 2);
  settings.set("max.poll.records", std::to_string(batch));
  return config;
}

// One process of a scenario's consumer.
class ConsumerApp {
 public:
  ConsumerApp(sim::Host& host, Deployment& deployment, int32_t instance)
      : host_(host),
        spec_(deployment.spec),
        database_(deployment.database),
        work_(host, spec_, deployment.history, database_),
        consumer_(host, consumer_config(spec_, instance),
                  [this](const ConsumerRecord& record) { work_.decode(record); }),
        output_(host, spec_, instance),
        pauses_(host, consumer_),
        stop_watcher_(host.spawn([this] {
          host_.wait_for_stop();
          consumer_.wakeup();
        })) {
    if (!spec_.workers) return;
    pool_.emplace(
        host, spec_.workers->count,
        [this](const ConsumerRecord& record, const bool& abandoned) { return work_in_pool(record, abandoned); },
        [this] {
          if (pool_->backlog() == 0 || (pauses_.is_full() && has_room())) consumer_.wakeup();
        });
  }

  void run() {
    guarded([this] {
      output_.open();
      attach();
    });
    while (!is_ending()) guarded([this] { take_turn(); });
    if (mode_ == CommitMode::queued) {
      pool_->drain();
      if (spec_.commit == CommitMode::automatic) store(pool_->take_finished());
    }
    release(consumer_.assignment(), true);
    consumer_.close();
    output_.close();
    set_backlog(0);
    if (!gave_up_.empty()) host_.exit(gave_up_);
  }

 private:
  bool is_ending() const { return host_.stop_requested() || !gave_up_.empty(); }

  // The database cannot stand in for Kafka's offsets where an output may still be on its way.
  bool reads_stored_offsets() const { return mode_ == CommitMode::external && !spec_.output; }

  bool commits_finished_work() const {
    return mode_ == CommitMode::after_batch || mode_ == CommitMode::after_record || mode_ == CommitMode::finished ||
           (mode_ == CommitMode::external && spec_.output) || (mode_ == CommitMode::before && transactional_) ||
           (mode_ == CommitMode::automatic && stores_offsets_);
  }

  // Whether a queue that is at most half full could take a whole poll.
  bool has_room() const { return !spec_.workers->queue || pool_->backlog() <= *spec_.workers->queue / 2; }

  // An error that may pass is waited out. Any other ends the application, as an uncaught exception would.
  template <class Part>
  void guarded(const Part& part) {
    try {
      return part();
    } catch (const ClientError& error) {
      host_.log(sim::LogLevel::warn, "{}", error.what());
      if (host_.stop_requested()) return;
      // Under the consumer protocol, Java's poll throws UNKNOWN_MEMBER_ID if an OffsetFetch is the first to hear so.
      const protocol::ErrorCode code = error.code();
      // Under it, UNKNOWN_SERVER_ERROR in a heartbeat ends the membership for good.
      const bool may_pass = protocol::is_retriable(code) || code == protocol::ErrorCode::unknown_member_id ||
                            (code == protocol::ErrorCode::unknown_server_error && !speaks_consumer_protocol(spec_));
      if (!may_pass) return give_up(error.name());
    }
    host_.sleep(1s);
  }

  void give_up(std::string_view error) {
    if (!gave_up_.empty()) return;
    gave_up_ = error;
    consumer_.wakeup();
    host_.emit(events::ApplicationGaveUp{host_.intern(spec_.name), host_.intern(error)});
  }

  void set_backlog(int64_t records) {
    const int64_t before = std::exchange(backlog_, records);
    if (records > before || (records == 0 && before > 0)) host_.emit(events::BacklogChanged{records});
  }

  void attach() {
    if (!spec_.assign.empty()) {
      Partitions partitions;
      for (const PartitionName& name : spec_.assign) {
        partitions.push_back({std::string{without_cluster(name.topic)}, protocol::PartitionIndex::of(name.index)});
      }
      consumer_.assign(partitions);
      return take_over(partitions);
    }
    auto topics = mapped(spec_.topics, [](const std::string& topic) { return std::string{without_cluster(topic)}; });
    consumer_.subscribe(std::move(topics),
                        {.on_assigned = [this](const Partitions& partitions) { take_over(partitions); },
                         .on_revoked = [this](const Partitions& partitions) { release(partitions, true); },
                         .on_lost = [this](const Partitions& partitions) { release(partitions, false); }});
  }

  void take_over(const Partitions& partitions) {
    pauses_.apply();
    if (!reads_stored_offsets()) return;
    for (const protocol::TopicPartition& partition : partitions) {
      const auto stored = database_.offsets.find(partition);
      if (stored != database_.offsets.end()) consumer_.seek(stored->second);
    }
  }

  void release(const Partitions& partitions, bool still_owned) {
    failed_batch_.clear();
    if (mode_ == CommitMode::finished) {
      for (const PartitionOffset& offset : pool_->abandon(partitions)) clients::note_offset(finished_, offset);
    }
    if (still_owned) commit_finished();
    std::erase_if(finished_, [&](const auto& offset) { return std::ranges::count(partitions, offset.partition) > 0; });
  }

  // A batch that is due for another attempt, or else what a poll returns.
  std::vector<ConsumerRecord> next_records() {
    if (!failed_batch_.empty() && host_.now() >= next_attempt_) {
      std::vector<PartitionOffset> ends;
      for (const ConsumerRecord& record : failed_batch_) clients::note_offset(ends, record.next());
      for (const PartitionOffset& end : ends) consumer_.seek(end);
      return std::exchange(failed_batch_, {});
    }
    pauses_.apply();
    return consumer_.poll(spec_.poll);
  }

  void take_turn() {
    std::vector<ConsumerRecord> records;
    FailSpec::In stage = FailSpec::In::process;
    try {
      records = next_records();
    } catch (const clients::UndecodableRecord& error) {
      records = {error.record()};
      stage = FailSpec::In::deserialize;
    }
    if (spec_.rate && !records.empty()) {
      pauses_.hold_all(host_.now() + sim::Duration{1s} * static_cast<int64_t>(records.size()) / *spec_.rate);
    }
    if (pool_ && stage == FailSpec::In::process) return feed_pool(std::move(records));
    if (records.empty()) return;
    // Its partitions are back at its start, so a later poll has it again.
    failed_batch_.clear();
    set_backlog(backlog_ + records.size());
    work_through(records, stage);
    // An application that has given up still holds the rest of its poll, until it has closed.
    if (gave_up_.empty()) set_backlog(pool_ ? pool_->backlog() : 0);
  }

  // With FailSpec::In::deserialize, `records` is one that poll refused to return.
  void work_through(std::span<const ConsumerRecord> records, FailSpec::In stage) {
    if (stage == FailSpec::In::process) {
      if (mode_ == CommitMode::before && !transactional_) commit_handed(ends_of(records));
      if (spec_.process_batch > 0s) host_.sleep(spec_.process_batch);
      if (spec_.on_error.whole_batch) return work_on_batch(records);
    }
    Partitions held;
    size_t settled = 0;
    for (size_t index = 0; index < records.size(); ++index) {
      const ConsumerRecord& record = records[index];
      if (std::ranges::count(held, record.partition) > 0) continue;
      if (stage == FailSpec::In::process && work_.process(record)) {
        if (work_.passes_filter(record)) sends_.push_back(output_.forward(record));
      } else if (!get_past(record, stage)) {
        if (!gave_up_.empty()) return;
        held.push_back(record.partition);
        consumer_.seek({record.partition, record.offset});
        pauses_.hold(record.partition, host_.now() + work_.retry_delay());
        continue;
      } else if (stage == FailSpec::In::deserialize) {
        consumer_.seek(record.next());
        // The pool's earlier records may be unfinished; a later one's commit covers this.
        if (pool_) return;
      }
      if (commits_finished_work()) clients::note_offset(finished_, record.next());
      if (mode_ == CommitMode::after_record) {
        if (!settle(records.subspan(settled), held)) return;
        settled = index + 1;
      }
    }
    if (mode_ != CommitMode::after_record || !held.empty()) settle(records.subspan(settled), held);
  }

  void work_on_batch(std::span<const ConsumerRecord> batch) {
    const ConsumerRecord* culprit = work_.process_together(batch);
    if (culprit != nullptr && !get_past(batch, work_.note_failure(batch, *culprit), FailSpec::In::process)) {
      if (!gave_up_.empty()) return;
      // It polls until then, to stay in its group, and no commit may cover the batch meanwhile.
      rewind(batch, {});
      failed_batch_.assign(batch.begin(), batch.end());
      next_attempt_ = host_.now() + work_.retry_delay();
      return;
    }
    for (const ConsumerRecord& record : batch) {
      if (culprit == nullptr && work_.passes_filter(record)) sends_.push_back(output_.forward(record));
      if (commits_finished_work()) clients::note_offset(finished_, record.next());
    }
    settle(batch, {});
  }

  // These deal with what has failed, and return whether it is out of the way.
  bool get_past(const ConsumerRecord& record, FailSpec::In stage) {
    return get_past({&record, 1}, work_.note_failure(record, stage), stage);
  }

  bool get_past(std::span<const ConsumerRecord> records, OnError::Action action, FailSpec::In stage) {
    switch (action) {
      case OnError::Action::ignore:
      case OnError::Action::skip: return true;
      case OnError::Action::dead_letter:
        return std::ranges::all_of(records, [this](const auto& record) { return output_.dead_letter(record); });
      case OnError::Action::stop:
        give_up(stage == FailSpec::In::process ? "PROCESSING_FAILED" : "SERIALIZATION");
        break;
      case OnError::Action::retry: break;
    }
    return false;
  }

  // Makes the work so far last: the output, then the offsets. If it cannot, goes back to read `unsettled` again.
  bool settle(std::span<const ConsumerRecord> unsettled, const Partitions& held) {
    const auto outcome = output_.settle(std::exchange(sends_, {}), finished_, consumer_.group_identity());
    if (transactional_ || outcome != ConsumerOutput::Outcome::kept) finished_.clear();
    if (outcome == ConsumerOutput::Outcome::kept) {
      commit_finished();
      return true;
    }
    if (outcome == ConsumerOutput::Outcome::unknown) {
      consumer_.unsubscribe();
      attach();
      return false;
    }
    // After each record, a held partition is back at its first unsettled record already.
    rewind(unsettled, mode_ == CommitMode::after_record ? held : Partitions{});
    return false;
  }

  // Goes back to the first of these records in each partition that is not `rewound` yet, and waits for a retry.
  void rewind(std::span<const ConsumerRecord> records, Partitions rewound) {
    for (const ConsumerRecord& record : records) {
      if (std::ranges::count(rewound, record.partition) > 0) continue;
      rewound.push_back(record.partition);
      consumer_.seek({record.partition, record.offset});
    }
    pauses_.hold_all(host_.now() + work_.retry_delay());
  }

  // A refused commit is on record as an event, and the next covers it.
  template <class... Offsets>
  bool try_commit(const Offsets&... offsets) {
    try {
      consumer_.commit_sync(offsets...);
      return true;
    } catch (const ClientError& error) {
      host_.log(sim::LogLevel::warn, "the commit failed: {}", error.what());
      return false;
    }
  }

  void commit_handed(const std::vector<PartitionOffset>& ends) {
    store(ends);
    try_commit();
  }

  void commit_finished() {
    if (transactional_ || finished_.empty() || !sends_.empty()) return;
    if (mode_ == CommitMode::automatic) {
      store(std::exchange(finished_, {}));
    } else if (try_commit(finished_)) {
      finished_.clear();
    }
  }

  // A pool may finish records of a partition that has been taken away.
  void store(const std::vector<PartitionOffset>& offsets) {
    if (!stores_offsets_ || offsets.empty()) return;
    const Partitions owned = consumer_.assignment();
    for (const PartitionOffset& offset : offsets) {
      if (std::ranges::find(owned, offset.partition) != owned.end()) consumer_.store_offset(offset);
    }
  }

  std::vector<PartitionOffset> ends_of(std::span<const ConsumerRecord> records) const {
    std::vector<PartitionOffset> ends;
    if (!stores_offsets_) return ends;
    for (const ConsumerRecord& record : records) clients::note_offset(ends, record.next());
    return ends;
  }

  void feed_pool(std::vector<ConsumerRecord> records) {
    if (!records.empty()) {
      set_backlog(pool_->backlog() + records.size());
      if (spec_.process_batch > 0s) host_.sleep(spec_.process_batch);
      const std::vector<PartitionOffset> ends = ends_of(records);
      for (ConsumerRecord& record : records) pool_->submit(std::move(record));
      const bool by_hand = spec_.commit != CommitMode::automatic && spec_.commit != CommitMode::none;
      if (mode_ == CommitMode::queued && by_hand) commit_handed(ends);
    }
    const int64_t unfinished = pool_->backlog();
    const std::vector<PartitionOffset> finished = pool_->take_finished();
    if (mode_ == CommitMode::finished && !finished.empty()) {
      for (const PartitionOffset& offset : finished) clients::note_offset(finished_, offset);
      commit_finished();
    } else if (spec_.commit == CommitMode::automatic) {
      store(finished);
    }
    set_backlog(unfinished);
    pauses_.set_full(!has_room());
  }

  // A worker cannot seek, so it retries in place.
  bool work_in_pool(const ConsumerRecord& record, const bool& abandoned) {
    while (gave_up_.empty()) {
      if (work_.process(record)) {
        if (!work_.passes_filter(record) || !output_.forward(record).wait().error) return true;
      } else if (get_past(record, FailSpec::In::process)) {
        return true;
      }
      if (abandoned || is_ending()) break;
      host_.sleep(work_.retry_delay());
    }
    return false;
  }

  sim::Host& host_;
  const ConsumerSpec& spec_;
  ConsumerDatabase& database_;
  const CommitMode mode_ = commit_mode(spec_);
  const bool transactional_ = spec_.is_transactional();
  // With librdkafka's own storing off, a commit covers only what the application has stored.
  const bool stores_offsets_ =
      spec_.rules.has(protocol::Rule::librdkafka) && !spec_.settings.flag("enable.auto.offset.store");
  RecordWork work_;
  clients::Consumer consumer_;
  ConsumerOutput output_;
  Pauses pauses_;
  // Finished and not yet committed.
  std::vector<PartitionOffset> finished_;
  std::vector<clients::SendFuture> sends_;
  // With `whole_batch`: the records that are to be tried again, unless the partitions change hands before.
  std::vector<ConsumerRecord> failed_batch_;
  sim::Instant next_attempt_;
  int64_t backlog_ = 0;
  // The error's name.
  std::string gave_up_;
  std::optional<WorkerPool> pool_;
  sim::Task stop_watcher_;
};

}  // namespace

std::vector<sim::Host::Main> consumer_app(const ConsumerSpec& spec, const check::History& history) {
  const auto deployment = std::make_shared<Deployment>(Deployment{spec, history});
  std::vector<sim::Host::Main> instances;
  for (int32_t instance = 1; instance <= spec.instances; ++instance) {
    instances.emplace_back([deployment, instance](sim::Host& host) {
      host.emit(events::ApplicationStarted{host.intern(deployment->spec.name), commit_mode(deployment->spec)});
      ConsumerApp{host, *deployment, instance}.run();
    });
  }
  return instances;
}

}  // namespace klamm::scenarios
