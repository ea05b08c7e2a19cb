// The log's rules one by one: what a leader accepts, and what retention, the cleaner and a bad disk do.
#include <gtest/gtest.h>

#include "tests/broker/log/log_machine.h"

namespace klamm::broker::test {
namespace {

using protocol::BatchOptions;
using protocol::NullableBytes;

sim::Bytes one_record(Timestamp timestamp, NullableBytes key, NullableBytes value, const BatchOptions& options = {}) {
  protocol::BatchBuilder builder(options);
  builder.append(timestamp, key, value);
  return builder.finish();
}

// With a key and a value of one letter each, the batch takes 70 bytes.
void put(LogMachine& machine, std::string_view key, NullableBytes value) {
  ASSERT_EQ(machine.append(one_record(machine.host.calendar_ms(), key, value)).error, ErrorCode::none);
  machine.commit_all();
}

AppendResult send_sequence(LogMachine& machine, ProducerEpoch epoch, int32_t sequence, bool is_transactional = false,
                           VerificationGuard guard = VerificationGuard::none) {
  const BatchOptions options{
      .producer_id = 1, .producer_epoch = epoch, .base_sequence = sequence, .is_transactional = is_transactional};
  return machine.append(one_record(machine.host.calendar_ms(), "k", "v", options), {.guard = guard});
}

ErrorCode send_marker(LogMachine& machine, ProducerEpoch epoch, protocol::TransactionMarker marker) {
  const sim::Bytes batch = protocol::make_marker_batch(1, epoch, marker, machine.host.calendar_ms());
  return machine.append(batch, {.origin = AppendOrigin::coordinator}).error;
}

TEST(LeaderAppend, RefusesWhatKafkaRefuses) {
  LogMachine machine({.topic = {{"cleanup.policy", "compact"}, {"max.message.bytes", "200"}}, .release = "4.2"});
  const Timestamp now = machine.host.calendar_ms();
  const auto error_for = [&](const sim::Bytes& batch) { return machine.append(batch).error; };
  const sim::Bytes sound = one_record(now, "k", "v");
  std::string flipped(sound.text());
  flipped.back() ^= 1;

  EXPECT_EQ(error_for(sim::Bytes::copy_of(flipped)), ErrorCode::corrupt_message);
  EXPECT_EQ(error_for({}), ErrorCode::invalid_record);
  EXPECT_EQ(error_for(sim::Bytes::copy_of(std::string(sound.text()).append(sound.text()))), ErrorCode::invalid_record);
  EXPECT_EQ(error_for(one_record(now, "k", std::string(200, 'v'))), ErrorCode::message_too_large);
  EXPECT_EQ(error_for(one_record(now, std::nullopt, "v")), ErrorCode::invalid_record);
  EXPECT_EQ(error_for(one_record(now + 3'600'001, "k", "v")), ErrorCode::invalid_timestamp);
  EXPECT_EQ(error_for(protocol::make_marker_batch(1, 0, {}, now)), ErrorCode::invalid_record);
  EXPECT_EQ(machine.log->log_end_offset(), 0);
  EXPECT_TRUE(machine.host.disk("a").list("orders-0/").empty());
}

TEST(LeaderAppend, AppliesTheTopicsCodecAndTimestampType) {
  LogMachine machine({.topic = {{"compression.type", "zstd"}, {"message.timestamp.type", "LogAppendTime"}}});
  const AppendResult result = machine.append(one_record(5, "k", "v", {.compression = protocol::Compression::gzip}));
  EXPECT_EQ(result.log_append_time, machine.host.calendar_ms());
  EXPECT_EQ(machine.log->offset_of_max_timestamp()->timestamp, result.log_append_time);
  EXPECT_EQ(machine.contents(), "0:k=v");
  machine.read_all(0, [](protocol::BatchView batch) { EXPECT_EQ(batch.compression(), protocol::Compression::zstd); });
}

TEST(Producers, FiveBatchesAreRememberedAndOneAfterARestart) {
  LogMachine machine;
  for (int32_t sequence = 0; sequence < 6; ++sequence) send_sequence(machine, 0, sequence);
  EXPECT_EQ(send_sequence(machine, 0, 1).base_offset, 1);
  EXPECT_EQ(send_sequence(machine, 0, 0).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send_sequence(machine, 0, 7).error, ErrorCode::out_of_order_sequence_number);
  machine.shut_down();
  machine.start();
  EXPECT_TRUE(send_sequence(machine, 0, 5).is_duplicate);
  EXPECT_EQ(send_sequence(machine, 0, 4).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send_sequence(machine, 1, 6).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send_sequence(machine, 1, 0).base_offset, 6);
  EXPECT_EQ(send_sequence(machine, 0, 6).error, ErrorCode::invalid_producer_epoch);
}

TEST(Producers, AnUnknownOneMayStartAnywhereFromKip360) {
  LogMachine old_broker({.release = "2.3"});
  EXPECT_EQ(send_sequence(old_broker, 0, 3).error, ErrorCode::unknown_producer_id);
  LogMachine broker;
  EXPECT_EQ(send_sequence(broker, 0, 3).error, ErrorCode::none);

  LogMachine cured;
  cured.host.kill();
  cured.rules.set(protocol::Rule::empty_partition_needs_sequence_zero, true);
  cured.start();
  EXPECT_EQ(send_sequence(cured, 0, 3).error, ErrorCode::out_of_order_sequence_number);
}

TEST(Producers, AnIdleOneIsForgottenAfterADay) {
  LogMachine machine;
  send_sequence(machine, 0, 0);
  machine.world.skip(23h);
  EXPECT_TRUE(send_sequence(machine, 0, 0).is_duplicate);
  machine.world.skip(71min);
  EXPECT_EQ(send_sequence(machine, 0, 0).base_offset, 1);
}

TEST(Producers, AMarkerVoidsAVerificationAndFencesOlderCoordinators) {
  LogMachine machine;
  EXPECT_EQ(send_sequence(machine, 0, 0, true).error, ErrorCode::invalid_txn_state);
  const VerificationGuard stale = machine.log->start_verification(1, 0, 0, false);
  EXPECT_EQ(send_marker(machine, 0, {.coordinator_epoch = 2}), ErrorCode::none);
  const VerificationGuard fresh = machine.log->start_verification(1, 0, 0, false);
  EXPECT_EQ(send_sequence(machine, 0, 0, true, stale).error, ErrorCode::invalid_txn_state);
  EXPECT_EQ(send_sequence(machine, 0, 0, true, fresh).error, ErrorCode::none);
  EXPECT_EQ(machine.log->start_verification(1, 0, 1, false), VerificationGuard::none);
  EXPECT_EQ(send_sequence(machine, 0, 1, false).error, ErrorCode::invalid_txn_state);
  EXPECT_EQ(send_marker(machine, 0, {.coordinator_epoch = 1}), ErrorCode::transaction_coordinator_fenced);
}

TEST(Files, AreNamedAndLaidOutAsKafkas) {
  LogMachine machine({.topic = {{"index.interval.bytes", "100"}, {"segment.bytes", "300"}}});
  for (int count = 0; count < 5; ++count) machine.append(one_record(1000 + count, "k", "v"), {.leader_epoch = 3});
  machine.shut_down();
  const auto file = [&](const std::string& name) { return sim::as_text(machine.host.disk("a").inspect(name)); };
  using namespace std::string_view_literals;
  EXPECT_EQ(file("orders-0/00000000000000000000.log").size(), 280U);
  EXPECT_EQ(file("orders-0/00000000000000000004.log").size(), 70U);
  EXPECT_EQ(file("orders-0/00000000000000000000.index"), "\0\0\0\2\0\0\0\x8c"sv);
  EXPECT_EQ(file("orders-0/00000000000000000000.timeindex"), "\0\0\0\0\0\0\3\xea\0\0\0\2\0\0\0\0\0\0\3\xeb\0\0\0\3"sv);
  EXPECT_EQ(file("orders-0/leader-epoch-checkpoint"), "0\n1\n3 0\n");
  EXPECT_EQ(file("recovery-point-offset-checkpoint"), "0\n1\norders 0 5\n");
}

TEST(Flushing, OnlyWhatWasAskedForSurvivesPowerLoss) {
  const auto survivals = [](const SettingList& topic, const SettingList& broker) {
    int count = 0;
    for (uint64_t seed = 1; seed <= 5; ++seed) {
      LogMachine machine({.topic = topic, .broker = broker, .seed = seed});
      machine.world.run_for(40s);
      put(machine, "k", "v");
      machine.world.run_for(3s);
      machine.host.power_off();
      machine.start();
      count += static_cast<int>(machine.log->log_end_offset());
    }
    return count;
  };
  EXPECT_EQ(survivals({}, {}), 0);
  EXPECT_EQ(survivals({{"flush.messages", "1"}}, {}), 5);
  // The scheduler that looks at flush.ms has, by default, no period.
  EXPECT_EQ(survivals({{"flush.ms", "1s"}}, {}), 0);
  EXPECT_EQ(survivals({{"flush.ms", "1s"}}, {{"log.flush.scheduler.interval.ms", "1s"}}), 5);
}

TEST(Recovery, TheHighWatermarkComesFromACheckpointUpToFiveSecondsOld) {
  LogMachine machine;
  put(machine, "a", "1");
  machine.world.run_for(6s);
  put(machine, "b", "2");
  machine.host.kill();
  machine.start();
  EXPECT_EQ(machine.contents(), "0:a=1 1:b=2");
  EXPECT_EQ(machine.log->high_watermark(), 1);
  EXPECT_EQ(machine.logs->previous_broker_epoch(), -1);
  machine.shut_down();
  machine.start();
  EXPECT_EQ(machine.logs->previous_broker_epoch(), 7);
}

TEST(Recovery, SurvivesAFlippedBitInAnyFile) {
  for (uint64_t seed = 1; seed <= 150; ++seed) {
    LogMachine machine({.topic = {{"index.interval.bytes", "0"}, {"segment.bytes", "220"}}, .seed = seed});
    for (int32_t sequence = 0; sequence < 8; ++sequence) send_sequence(machine, 0, sequence);
    seed % 2 == 0 ? machine.shut_down() : machine.host.kill();
    ASSERT_TRUE(machine.host.disk("a").corrupt("", ""));
    machine.start();
    for (Offset offset = 0; offset < 8; ++offset) machine.log->read(offset, 1000, Isolation::log_end, true);
    const Offset end = machine.log->log_end_offset();
    EXPECT_EQ(machine.append(one_record(1, "k", "v")).base_offset, end) << "seed " << seed;
  }
}

TEST(Retention, ByTimeDropsWholeSegmentsBelowTheHighWatermark) {
  LogMachine machine({.topic = {{"retention.ms", "1h"}, {"segment.ms", "30m"}}});
  put(machine, "a", "1");
  machine.world.skip(20min);
  put(machine, "b", "2");
  machine.world.skip(20min);
  machine.append(one_record(machine.host.calendar_ms(), "c", "3"));
  machine.world.skip(39min);
  EXPECT_EQ(machine.contents(), "0:a=1 1:b=2 2:c=3");
  machine.world.skip(24h);
  EXPECT_EQ(machine.contents(), "2:c=3");
  machine.commit_all();
  machine.world.skip(5min);
  EXPECT_EQ(machine.contents(), "");
  machine.host.power_off();
  machine.start();
  EXPECT_EQ(machine.log->log_start_offset(), 3);
  EXPECT_EQ(machine.log->log_end_offset(), 3);
}

TEST(Retention, BySizeLeavesAtLeastTheLimitAndFreesTheDiskAMinuteLater) {
  LogMachine machine({.topic = {{"retention.bytes", "250"}, {"segment.bytes", "140"}}});
  for (int count = 0; count < 9; ++count) put(machine, "k", "v");
  machine.world.run_for(31s);
  EXPECT_EQ(machine.log->size(), 350);
  const uint64_t used = machine.host.disk("a").used_bytes();
  machine.world.run_for(60s);
  EXPECT_LE(machine.host.disk("a").used_bytes(), used - 250);
}

// Each batch gets a segment of its own.
MachineOptions compacted(SettingList topic, const std::string& release = "3.9") {
  topic.insert(topic.begin(), {{"cleanup.policy", "compact"}, {"segment.bytes", "100"}});
  return {.topic = std::move(topic), .release = release};
}

TEST(Cleaner, SparesTheActiveSegmentAndWaitsForTheDirtyRatio) {
  LogMachine machine(compacted({}));
  for (const char* key : {"a", "a", "b", "a"}) put(machine, key, "1");
  machine.world.run_for(16s);
  EXPECT_EQ(machine.contents(), "1:a=1 2:b=1 3:a=1");
  put(machine, "c", "1");
  put(machine, "d", "1");
  machine.world.skip(24h * 30);
  EXPECT_EQ(machine.contents(), "1:a=1 2:b=1 3:a=1 4:c=1 5:d=1");
  put(machine, "e", "1");
  machine.world.run_for(16s);
  EXPECT_EQ(machine.contents(), "2:b=1 3:a=1 4:c=1 5:d=1 6:e=1");
}

TEST(Cleaner, KeepsATombstoneUntilALaterCleaningPastItsHorizon) {
  LogMachine machine(compacted({{"min.cleanable.dirty.ratio", "0"}, {"delete.retention.ms", "1h"}}));
  put(machine, "a", "1");
  put(machine, "a", std::nullopt);
  put(machine, "b", "1");
  machine.world.skip(30min);
  put(machine, "b", "2");
  machine.world.skip(24h);
  EXPECT_EQ(machine.contents(), "1:a=null 2:b=1 3:b=2");
  put(machine, "b", "3");
  machine.world.run_for(16s);
  EXPECT_EQ(machine.contents(), "3:b=2 4:b=3");
}

TEST(Cleaner, ObeysBothCompactionLags) {
  LogMachine machine(compacted(
      {{"min.cleanable.dirty.ratio", "1"}, {"min.compaction.lag.ms", "2h"}, {"max.compaction.lag.ms", "3h"}}));
  for (const char* value : {"1", "2", "3"}) put(machine, "a", value);
  machine.world.skip(179min);
  EXPECT_EQ(machine.contents(), "0:a=1 1:a=2 2:a=3");
  machine.world.skip(2min);
  EXPECT_EQ(machine.contents(), "1:a=2 2:a=3");
}

TEST(Cleaner, PassedTheHighWatermarkBeforeKafka13194) {
  for (const auto& [release, expected] : {std::pair("3.0", "1:a=2 2:b=1"), std::pair("3.1", "0:a=1 1:a=2 2:b=1")}) {
    LogMachine machine(compacted({}, release));
    put(machine, "a", "1");
    machine.append(one_record(1, "a", "2"));
    machine.append(one_record(1, "b", "1"));
    machine.world.run_for(16s);
    EXPECT_EQ(machine.contents(), expected);
  }
}

TEST(Cleaner, KeepsAnEmptiedBatchAtTheEndOfItsRangeBefore44) {
  for (const auto& [has_rule, expected] : {std::pair(false, "0 1 2"), std::pair(true, "0 2")}) {
    LogMachine machine(compacted({{"min.cleanable.dirty.ratio", "0"}}));
    machine.rules.set(protocol::Rule::cleaner_keeps_batch_at_high_watermark, has_rule);
    machine.shut_down();
    machine.start();
    put(machine, "a", "1");
    // The cleaner drops a record without a key, which only a follower would take.
    const sim::Bytes keyless = one_record(machine.host.calendar_ms(), std::nullopt, "1", {.base_offset = 1});
    machine.run([&] { machine.log->append_as_follower(keyless.span()); });
    put(machine, "b", "1");
    machine.world.run_for(16s);
    std::string batches;
    machine.read_all(0, [&](protocol::BatchView batch) {
      batches += (batches.empty() ? "" : " ") + std::to_string(batch.base_offset());
    });
    EXPECT_EQ(machine.contents(), "0:a=1 2:b=1");
    EXPECT_EQ(batches, expected);
  }
}

TEST(LastStableOffset, IsTheFirstOfABatchThatDeleteRecordsCutFrom40) {
  for (const auto& [release, expected] : {std::pair("3.9", 3), std::pair("4.0", 2)}) {
    LogMachine machine({.broker = {{"transaction.partition.verification.enable", "false"}}, .release = release});
    for (const int32_t sequence : {0, 2}) {
      protocol::BatchBuilder builder(
          {.producer_id = 1, .producer_epoch = 0, .base_sequence = sequence, .is_transactional = true});
      for (const char* value : {"1", "2"}) builder.append(machine.host.calendar_ms(), "k", value);
      ASSERT_EQ(machine.append(builder.finish()).error, ErrorCode::none);
    }
    machine.commit_all();
    const auto stable_after_deleting = [&](Offset offset) {
      machine.run([&] { machine.log->advance_log_start(offset, protocol::events::LogStartReason::delete_records); });
      return machine.log->last_stable_offset();
    };
    EXPECT_EQ(stable_after_deleting(2), 2) << release;
    EXPECT_EQ(stable_after_deleting(3), expected) << release;
    EXPECT_TRUE(machine.log->read(3, 1000, Isolation::last_stable_offset, true).records.empty());
    EXPECT_EQ(stable_after_deleting(4), 4) << release;
  }
}

TEST(Directories, OneThatFailsGoesOfflineAndTheLastHaltsTheBroker) {
  LogMachine machine({.broker = {{"log.dirs", "a,b"}}});
  Log* other = nullptr;
  std::string reported;
  machine.run([&] {
    other = machine.logs->open({"audit", 0}, {2, 2}, machine.config, true);
    machine.logs->on_directory_failure([&](LogDirectory& directory) { reported = directory.path(); });
  });
  ASSERT_EQ(other->directory().path(), "b");
  machine.host.disk("a").fill();
  EXPECT_EQ(machine.append(one_record(1, "k", "v")).error, ErrorCode::kafka_storage_error);
  machine.world.run_for(1s);
  EXPECT_EQ(reported, "a");
  EXPECT_TRUE(other->is_online());
  EXPECT_EQ(machine.logs->open({"unseen", 0}, {3, 3}, machine.config, false), nullptr);

  machine.host.disk("b").fail();
  machine.world.run_for(5s);
  EXPECT_FALSE(machine.host.running());
}

TEST(Directories, AFutureLogOutlastsARestartAndThenTakesOver) {
  LogMachine machine({.broker = {{"log.dirs", "a,b"}}});
  put(machine, "k", "v");
  machine.run([&] {
    Log& future = machine.logs->create_future(*machine.log, *machine.logs->find_directory("b"));
    future.append_as_follower(machine.log->read(0, 1000, Isolation::log_end, true).records.span());
  });
  machine.shut_down();
  machine.start();
  ASSERT_NE(machine.logs->future_of(*machine.log), nullptr);
  machine.run([&] { machine.logs->promote_future(*machine.log); });
  machine.host.kill();
  machine.start();
  EXPECT_EQ(machine.log->directory().path(), "b");
  EXPECT_EQ(machine.contents(), "0:k=v");
  EXPECT_EQ(machine.log->high_watermark(), 1);
}

TEST(Directories, OfTwoCopiesTheLaterWrittenStays) {
  LogMachine machine({.broker = {{"log.dirs", "a,b"}}});
  put(machine, "old", "v");
  machine.host.kill();
  machine.host.disk("a").fail();
  machine.world.run_for(1s);
  machine.start();
  ASSERT_EQ(machine.log, nullptr);
  machine.run([&] { machine.log = machine.logs->open({"orders", 0}, LogMachine::topic_id, machine.config, true); });
  put(machine, "new", "v");
  machine.host.kill();
  machine.host.disk("a").repair();
  machine.start();
  EXPECT_EQ(machine.contents(), "0:new=v");
}

TEST(Recovery, PowerLossStraightAfterARollLeavesNoHole) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    LogMachine machine({.topic = {{"segment.bytes", "100"}}, .seed = seed});
    for (const char* key : {"a", "b", "c"}) put(machine, key, "1");
    machine.host.power_off();
    machine.start();
    const std::string whole = "0:a=1 1:b=1 2:c=1";
    const auto end = static_cast<size_t>(machine.log->log_end_offset());
    EXPECT_EQ(machine.contents(), whole.substr(0, end == 0 ? 0 : 6 * end - 1)) << "seed " << seed;
  }
}

TEST(Directories, ATopicOfTheSameNameInheritsNothing) {
  LogMachine machine;
  put(machine, "k", "v");
  machine.shut_down();
  machine.start();
  machine.run([&] { machine.log = machine.logs->open({"orders", 0}, {2, 2}, machine.config, true); });
  put(machine, "new", "v");
  EXPECT_EQ(machine.contents(), "0:new=v");
  machine.host.kill();
  machine.start();
  EXPECT_EQ(machine.contents(), "");
}

}  // namespace
}  // namespace klamm::broker::test
