// Histories in which replicas give up their files for the object store's, rightly and wrongly.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "protocol/events/remote.h"
#include "protocol/records/batch.h"
#include "sim/disk.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

// Broker 1 leads, and has offsets 0 to 4.
struct TieredHistory : testing::Test {
  static constexpr std::string_view first_file = "orders-0/00000000000000000000.log";

  TieredHistory() {
    protocol::Settings settings;
    settings.set("remote.log.storage.system.enable", "true");
    run.history.declare_cluster("klamm", settings, protocol::Rules{protocol::default_release});
    run.emit(store, events::ObjectStoreStarted{run.name("klamm")});
    run.emit(run.broker(1), events::TieringStarted{run.partition});
    produce(run, 5);
  }

  sim::ByteBuffer batches_of_leader(Offset from, Offset to) {
    sim::ByteBuffer bytes;
    for (const protocol::BatchView batch : protocol::Batches{run.broker(1).disk("/data").inspect(first_file)}) {
      if (batch.base_offset() >= from && batch.base_offset() < to) bytes.append(batch.bytes());
    }
    return bytes;
  }

  void copy(const sim::ByteBuffer& batches, Offset end) {
    store.disk().replace("segment", batches.span());
    run.emit(store, events::SegmentStored{run.partition, 0, 0, end, run.name("segment")});
  }

  void delete_locally_below_3() {
    run.emit(run.broker(1), events::LocalLogStartMoved{run.partition, 0, 3, 0});
    sim::Disk& disk = run.broker(1).disk("/data");
    disk.replace("orders-0/00000000000000000003.log", batches_of_leader(3, 5).span());
    disk.remove(first_file);
  }

  FakeCluster run{{}};
  sim::Host& store = run.world.add_host("object-store", [](sim::Host& host) { host.wait_for_stop(); });
};

TEST_F(TieredHistory, ARecordThatIsOnlyInTheStoreIsKept) {
  copy(batches_of_leader(0, 3), 3);
  delete_locally_below_3();
  EXPECT_EQ(harm(run), "");
  const Verdict verdict = judge(run.history);
  EXPECT_EQ(verdict.value("stored", "orders"), 5);
  EXPECT_EQ(verdict.value("local_start", "orders"), 3);
}

TEST_F(TieredHistory, DeletingWhatWasNeverCopiedIsAViolation) {
  copy(batches_of_leader(0, 2), 2);
  delete_locally_below_3();
  EXPECT_EQ(ruling(run, Metric::local_deletion_is_stored), "breaks local-deletion-is-stored");
  EXPECT_THAT(finding(run, Metric::local_deletion_is_stored).cause, testing::HasSubstr("deleted offset 2 of orders-0"));
  EXPECT_EQ(finding(run, Metric::lost).count, 1);
}

TEST_F(TieredHistory, AnotherLeadersRecordsAreNoCopy) {
  sim::ByteBuffer batches = batches_of_leader(0, 3);
  protocol::BatchEditor{batches.data()}.set_leader_epoch(7);
  copy(batches, 3);
  delete_locally_below_3();
  EXPECT_EQ(ruling(run, Metric::local_deletion_is_stored), "breaks local-deletion-is-stored");
}

TEST_F(TieredHistory, ASegmentThatLeavesTheStoreBeforeItsTimeIsLost) {
  copy(batches_of_leader(0, 3), 3);
  delete_locally_below_3();
  run.emit(store, events::StoredSegmentDeleted{run.partition, 0, run.name("segment")});
  EXPECT_EQ(finding(run, Metric::lost).count, 3);
  EXPECT_EQ(ruling(run, Metric::lost), "breaks acked-record-is-kept");
}

}  // namespace
}  // namespace klamm::check
