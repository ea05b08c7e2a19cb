// The log against a list of batches in memory: step by step, through power loss, and under compaction.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <map>

#include "tests/broker/log/log_machine.h"

namespace klamm::broker::test {
namespace {

struct ModelBatch {
  enum class Kind { plain, transactional, commit, abort };

  bool is_marker() const { return kind == Kind::commit || kind == Kind::abort; }
  Offset end() const { return base + count; }

  Kind kind = Kind::plain;
  ProducerId producer = protocol::no_producer_id;
  int count = 1;
  Timestamp timestamp = 0;
  int key = 0;
  bool is_tombstone = false;
  Offset base = 0;
  LeaderEpoch epoch = 0;
  int32_t sequence = protocol::no_sequence;
};
using Kind = ModelBatch::Kind;

struct ModelTransaction {
  ProducerId producer;
  Offset first;
  Offset marker = INT64_MAX;
  bool aborted = false;
};

struct ModelLog {
  Offset end() const { return batches.empty() ? Offset{0} : batches.back().end(); }

  const ModelBatch& append(ModelBatch batch) {
    batch.base = end();
    batch.epoch = epoch;
    if (batch.kind == Kind::transactional) {
      batch.sequence = 0;
      for (const ModelBatch& earlier : batches) {
        if (earlier.producer == batch.producer && !earlier.is_marker()) batch.sequence += earlier.count;
      }
    }
    return batches.emplace_back(batch);
  }
  void truncate(Offset offset) {
    std::erase_if(batches, [&](const ModelBatch& batch) { return batch.end() > offset; });
    high_watermark = std::min(high_watermark, end());
  }

  std::vector<ModelTransaction> transactions() const {
    std::vector<ModelTransaction> all;
    std::map<ProducerId, size_t> open;
    for (const ModelBatch& batch : batches) {
      if (batch.kind == Kind::transactional && open.emplace(batch.producer, all.size()).second) {
        all.push_back({batch.producer, batch.base});
      } else if (const auto ended = batch.is_marker() ? open.extract(batch.producer) : decltype(open)::node_type{}) {
        all[ended.mapped()].marker = batch.base;
        all[ended.mapped()].aborted = batch.kind == Kind::abort;
      }
    }
    return all;
  }

  // If transactions hold it back only while their marker is at or above `from`.
  Offset last_stable_offset(Offset from) const {
    Offset stable = high_watermark;
    for (const ModelTransaction& transaction : transactions()) {
      if (transaction.marker >= from) stable = std::min(stable, transaction.first);
    }
    return stable;
  }

  std::vector<ModelBatch> batches;
  Offset start = 0;
  Offset high_watermark = 0;
  LeaderEpoch epoch = 0;
  // A snapshot does not say which markers were still unreplicated, so those below this may have been forgotten.
  Offset reloaded_at = 0;
};

constexpr Timestamp origin_ms = 1'735'689'600'000;

template <class T>
T pick(T low, T high) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(low, high + 1));
}

ModelBatch draw_batch() {
  ModelBatch batch{.kind = *rc::gen::element(Kind::plain, Kind::plain, Kind::transactional, Kind::transactional,
                                             Kind::commit, Kind::abort),
                   .timestamp = origin_ms + pick(0, 50)};
  if (batch.kind != Kind::plain) batch.producer = ProducerId::of(pick(1, 2));
  if (batch.is_marker()) return batch;
  batch.count = pick(1, 3);
  batch.key = pick(0, 5);
  batch.is_tombstone = pick(0, 5) == 0;
  return batch;
}

std::string key_of(const ModelBatch& batch, int index) { return std::to_string(batch.key + index); }

sim::Bytes encode(const ModelBatch& batch) {
  if (batch.is_marker()) {
    return protocol::make_marker_batch(batch.producer, 0, {batch.kind == Kind::commit, 0}, batch.timestamp);
  }
  protocol::BatchBuilder builder;
  if (batch.kind == Kind::transactional) builder.set_producer(batch.producer, 0, batch.sequence, true);
  for (int index = 0; index < batch.count; ++index) {
    builder.append(batch.timestamp, key_of(batch, index), batch.is_tombstone ? protocol::NullableBytes{} : "value");
  }
  return builder.finish();
}

AppendOptions options_for(const ModelBatch& batch) {
  return {batch.epoch, batch.is_marker() ? AppendOrigin::coordinator : AppendOrigin::client};
}

MachineOptions draw_machine(const std::string& cleanup_policy) {
  return {.topic = {{"segment.bytes", std::to_string(pick(120, 700))},
                    {"index.interval.bytes", std::to_string(pick(0, 200))},
                    {"cleanup.policy", cleanup_policy},
                    {"min.cleanable.dirty.ratio", "0"},
                    {"delete.retention.ms", "10s"}},
          .broker = {{"transaction.partition.verification.enable", "false"}},
          .seed = pick<uint64_t>(0, 1'000'000)};
}

void check_batches(const ModelLog& model, Log& log) {
  int64_t bytes_on_disk = 0;
  for (const Segment& segment : log.segments()) bytes_on_disk += segment.size();
  RC_ASSERT(log.size() == bytes_on_disk);
  for (const ModelBatch& expected : model.batches) {
    const ReadResult read = log.read(expected.end() - 1, 1, Isolation::log_end, true);
    if (expected.end() <= model.start) {
      RC_ASSERT(read.error == ErrorCode::offset_out_of_range);
      continue;
    }
    RC_ASSERT(read.records.size() >= protocol::batch_header_size);
    const protocol::BatchView batch(read.records.data());
    RC_ASSERT(batch.size() == read.records.size() && batch.is_intact());
    RC_ASSERT(batch.base_offset() == expected.base && batch.next_offset() == expected.end());
    RC_ASSERT(batch.leader_epoch() == expected.epoch && log.epoch_at(expected.base) == expected.epoch);
    RC_ASSERT(log.end_offset_for_epoch(expected.epoch).end_offset >= expected.end());
    if (expected.base > model.start && log.epoch_at(expected.base - 1) != expected.epoch) {
      RC_ASSERT(log.end_offset_for_epoch(expected.epoch - 1).end_offset == expected.base);
    }
    const bool is_visible = !log.read(expected.base, 1, Isolation::high_watermark, true).records.empty();
    RC_ASSERT(is_visible == (expected.end() <= model.high_watermark));
  }
}

void check_timestamps(const ModelLog& model, Log& log) {
  for (Timestamp time = origin_ms; time < origin_ms + 60; time += 12) {
    const auto expected = std::find_if(model.batches.begin(), model.batches.end(), [&](const ModelBatch& batch) {
      return batch.base >= model.start && batch.timestamp >= time;
    });
    RC_ASSERT(log.offset_for_timestamp(time).value_or(TimestampedOffset{}).offset ==
              (expected == model.batches.end() ? protocol::no_offset : expected->base));
  }
}

void check_transactions(const ModelLog& model, Log& log) {
  RC_ASSERT(log.last_stable_offset() >= model.last_stable_offset(model.high_watermark));
  RC_ASSERT(log.last_stable_offset() <= model.last_stable_offset(std::max(model.high_watermark, model.reloaded_at)));
  std::map<Offset, Offset> expected;
  std::map<Offset, Offset> indexed;
  for (const ModelTransaction& transaction : model.transactions()) {
    if (transaction.aborted && transaction.marker >= model.start) expected[transaction.first] = transaction.marker;
  }
  for (const AbortedTransaction& aborted : log.aborted_between(model.start, model.end())) {
    RC_ASSERT(indexed.emplace(aborted.first_offset, aborted.last_offset).second);
  }
  RC_ASSERT(indexed == expected);
}

void check_log(const ModelLog& model, Log& log) {
  RC_ASSERT(log.log_start_offset() == model.start);
  RC_ASSERT(log.log_end_offset() == model.end());
  RC_ASSERT(log.high_watermark() == model.high_watermark);
  check_batches(model, log);
  check_timestamps(model, log);
  check_transactions(model, log);
}

struct LogCommand : rc::state::Command<ModelLog, LogMachine> {
  // `after` is the model with this command applied.
  virtual void perform(const ModelLog& after, LogMachine& machine) const = 0;

  void run(const ModelLog& before, LogMachine& machine) const final {
    const ModelLog after = nextState(before);
    perform(after, machine);
    check_log(after, *machine.log);
  }
};

Offset draw_batch_boundary(const ModelLog& model) {
  const size_t index = pick<size_t>(0, model.batches.size());
  return index == model.batches.size() ? model.end() : model.batches[index].base;
}

bool is_batch_boundary(const ModelLog& model, Offset offset) {
  return offset == model.end() || std::any_of(model.batches.begin(), model.batches.end(),
                                              [&](const ModelBatch& batch) { return batch.base == offset; });
}

struct Append : LogCommand {
  ModelBatch batch = draw_batch();
  int epoch_step = *rc::gen::element(0, 0, 0, 1, 2);
  bool as_follower = *rc::gen::arbitrary<bool>();

  void apply(ModelLog& model) const override {
    model.epoch += epoch_step;
    model.append(batch);
  }
  void perform(const ModelLog& after, LogMachine& machine) const override {
    const ModelBatch& placed = after.batches.back();
    // Where retention took a producer's batches but left its marker, a leader has lost its sequence.
    if (!as_follower && (placed.kind != Kind::transactional || after.start == 0)) {
      RC_ASSERT(machine.append(encode(placed), options_for(placed)).base_offset == placed.base);
      if (placed.kind != Kind::transactional) return;
      const AppendResult retry = machine.append(encode(placed), options_for(placed));
      RC_ASSERT(retry.is_duplicate && retry.base_offset == placed.base);
      return;
    }
    sim::ByteBuffer fetched;
    fetched.append(encode(placed).span());
    protocol::BatchEditor(fetched.data()).set_base_offset(placed.base);
    protocol::BatchEditor(fetched.data()).set_leader_epoch(placed.epoch);
    machine.run([&] { machine.log->append_as_follower(fetched.span()); });
  }
  void show(std::ostream& out) const override {
    out << "append kind " << static_cast<int>(batch.kind) << " of producer " << batch.producer;
  }
};

struct OffsetCommand : LogCommand {
  explicit OffsetCommand(const ModelLog& model) : offset(draw_batch_boundary(model)) {}
  Offset offset;
};

struct RaiseHighWatermark : OffsetCommand {
  using OffsetCommand::OffsetCommand;
  void checkPreconditions(const ModelLog& model) const override {
    RC_PRE(is_batch_boundary(model, offset) && offset > model.high_watermark);
  }
  void apply(ModelLog& model) const override { model.high_watermark = offset; }
  void perform(const ModelLog& /*after*/, LogMachine& machine) const override {
    machine.run([&] { machine.log->set_high_watermark(offset); });
  }
  void show(std::ostream& out) const override { out << "raise the high watermark to " << offset; }
};

struct Truncate : OffsetCommand {
  using OffsetCommand::OffsetCommand;
  void checkPreconditions(const ModelLog& model) const override { RC_PRE(offset >= model.start); }
  void apply(ModelLog& model) const override {
    model.truncate(offset);
    model.reloaded_at = model.end();
  }
  void perform(const ModelLog& /*after*/, LogMachine& machine) const override {
    machine.run([&] { machine.log->truncate_to(offset); });
  }
  void show(std::ostream& out) const override { out << "truncate to " << offset; }
};

struct DeleteRecords : OffsetCommand {
  using OffsetCommand::OffsetCommand;
  void checkPreconditions(const ModelLog& model) const override {
    RC_PRE(is_batch_boundary(model, offset) && offset > model.start && offset <= model.high_watermark);
    RC_PRE(model.last_stable_offset(offset) >= offset);
  }
  void apply(ModelLog& model) const override { model.start = offset; }
  void perform(const ModelLog& /*after*/, LogMachine& machine) const override {
    machine.run([&] { machine.log->advance_log_start(offset, protocol::events::LogStartReason::delete_records); });
  }
  void show(std::ostream& out) const override { out << "delete records before " << offset; }
};

// Long enough after the last change for every checkpoint to have been written.
struct Restart : LogCommand {
  int how = pick(0, 2);

  void apply(ModelLog& model) const override { model.reloaded_at = model.end(); }
  void perform(const ModelLog& /*after*/, LogMachine& machine) const override {
    if (how == 0) {
      machine.shut_down();
    } else {
      machine.world.run_for(61s);
      how == 1 ? machine.host.kill() : machine.host.power_off();
    }
    machine.start();
  }
  void show(std::ostream& out) const override { out << "restart in way " << how; }
};

// RapidCheck's own limit is 100, which makes these tests slow in a debug build.
constexpr double history_scale = 0.4;

RC_GTEST_PROP(LogModel, AgreesAfterEveryCommand, ()) {
  LogMachine machine(draw_machine("delete"));
  const auto commands = *rc::gen::scale(
      history_scale,
      rc::state::gen::commands(
          ModelLog{}, rc::state::gen::execOneOfWithArgs<Append, Append, Append, Append, Append, Append,
                                                        RaiseHighWatermark, Truncate, DeleteRecords, Restart>()));
  rc::state::runAll(commands, ModelLog{}, machine);
}

ModelLog draw_history(int max_batches) {
  ModelLog model;
  for (int count = pick(1, max_batches); count > 0; --count) {
    model.epoch += *rc::gen::element(0, 0, 0, 1);
    model.append(draw_batch());
  }
  return model;
}

RC_GTEST_PROP(LogModel, PowerLossAtAnyPointLeavesAPrefixWithAllThatWasSynced, ()) {
  LogMachine machine(draw_machine("delete"));
  const ModelLog written = draw_history(30);
  const auto pauses = *rc::gen::container<std::vector<int>>(written.batches.size(), rc::gen::inRange(0, 8));
  Offset synced = 0;

  for (int round = 0; round < 3; ++round) {
    machine.begin([&] {
      for (size_t index = 0; index < written.batches.size(); ++index) {
        const ModelBatch& batch = written.batches[index];
        if (batch.base < machine.log->log_end_offset()) continue;
        KLAMM_ASSERT(machine.log->append_as_leader(encode(batch).span(), options_for(batch)).base_offset == batch.base);
        if (pauses[index] == 1) machine.host.sleep(2ms);
        if (pauses[index] == 2) machine.host.sleep(25s);
        if (pauses[index] != 3) continue;
        machine.log->flush();
        synced = batch.end();
      }
    });
    // The condition is asked at every event and every turn of a fiber.
    int points_left = pick(1, 80);
    machine.world.run_until([&] { return --points_left == 0; }, 1s + 25s * pick(0, 4));
    pick(0, 3) == 0 ? machine.host.kill() : machine.host.power_off();
    machine.start();

    ModelLog kept = written;
    kept.truncate(machine.log->log_end_offset());
    RC_ASSERT(kept.end() >= synced);
    check_log(kept, *machine.log);
  }
}

// What a read_committed consumer ends up with for each key: the offset of its last value.
std::map<std::string, Offset> committed_table(LogMachine& machine) {
  const auto aborted = machine.log->aborted_between(0, machine.log->log_end_offset());
  std::map<std::string, Offset> table;
  machine.read_all(0, [&](protocol::BatchView batch) {
    const auto is_part_of = [&](const AbortedTransaction& transaction) {
      return transaction.producer_id == batch.producer_id() && transaction.first_offset <= batch.base_offset() &&
             batch.base_offset() < transaction.last_offset;
    };
    RC_ASSERT(batch.is_intact());
    if (batch.is_control() || batch.base_offset() >= machine.log->last_stable_offset()) return;
    if (std::any_of(aborted.begin(), aborted.end(), is_part_of)) return;
    for (const protocol::RecordView& record : protocol::Records(batch)) {
      table[std::string(*record.key)] = record.offset;
      if (!record.value) table.erase(std::string(*record.key));
    }
  });
  return table;
}

RC_GTEST_PROP(LogModel, CompactionKeepsEachKeysLastCommittedValue, ()) {
  MachineOptions options = draw_machine("compact");
  options.release = *rc::gen::element<std::string>("2.8", "3.9");
  LogMachine machine(options);
  ModelLog model = draw_history(40);
  for (const ModelBatch& batch : model.batches) {
    RC_ASSERT(machine.append(encode(batch), options_for(batch)).base_offset == batch.base);
    machine.commit_all();
    if (pick(0, 4) == 0) machine.world.run_for(16s);
    if (pick(0, 15) != 0) continue;
    machine.world.run_for(31s);
    machine.host.power_off();
    machine.start();
  }

  model.high_watermark = model.end();
  const Offset stable = model.last_stable_offset(INT64_MAX);
  RC_ASSERT(machine.log->last_stable_offset() == stable);
  std::map<std::string, Offset> expected;
  const auto transactions = model.transactions();
  for (const ModelBatch& batch : model.batches) {
    const bool aborted = std::any_of(transactions.begin(), transactions.end(), [&](const ModelTransaction& other) {
      return other.aborted && other.producer == batch.producer && other.first <= batch.base &&
             batch.base < other.marker;
    });
    for (int index = 0; !aborted && !batch.is_marker() && batch.base < stable && index < batch.count; ++index) {
      expected[key_of(batch, index)] = batch.base + index;
      if (batch.is_tombstone) expected.erase(key_of(batch, index));
    }
  }
  RC_ASSERT(committed_table(machine) == expected);
}

}  // namespace
}  // namespace klamm::broker::test
