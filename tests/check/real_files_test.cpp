// What the checker makes of the files in a real broker's log directory.
#include <gmock/gmock.h>

#include "check/brokers/log_files.h"
#include "check/brokers/segment_tail.h"
#include "protocol/records/batch_builder.h"
#include "sim/world.h"

namespace klamm::brokers {
namespace {

struct RealLogFolder : testing::Test {
  static std::string path_of(int64_t base, std::string_view ending = "") {
    return fmt::format("orders-0/{:020}.log{}", base, ending);
  }

  static sim::Bytes batch_at(int64_t offset) {
    protocol::BatchBuilder builder{{.base_offset = Offset::of(offset), .leader_epoch = 0}};
    builder.append(0, std::nullopt, "value");
    return builder.finish();
  }

  void write(int64_t base, int64_t from, int64_t to) {
    sim::File file = disk.open(path_of(base));
    for (int64_t offset = from; offset < to; ++offset) file.append(batch_at(offset).span());
  }

  std::string news() {
    const SegmentTail::News seen = tail.look();
    std::string text = seen.cut_to ? fmt::format("{} {} ", seen.is_emptied ? "emptied" : "cut", *seen.cut_to) : "";
    for (const protocol::BatchView batch : seen.appended) text += fmt::format("+{} ", batch.base_offset());
    return text + fmt::format("[{}, {})", tail.first_base(), tail.end());
  }

  sim::World world{1};
  sim::Disk& disk = world.add_host("broker-1", [](sim::Host&) {}).disk();
  SegmentTail tail{disk, "orders-0"};
};

TEST_F(RealLogFolder, TellsEachBatchOnceAndOnlyWhenItIsWhole) {
  write(0, 0, 2);
  const sim::Bytes third = batch_at(2);
  disk.open(path_of(0)).append(third.span().first(20));
  EXPECT_EQ(news(), "+0 +1 [0, 2)");
  disk.open(path_of(0)).append(third.span().subspan(20));
  write(3, 3, 4);
  EXPECT_EQ(news(), "+2 +3 [0, 4)");
  EXPECT_EQ(news(), "[0, 4)");
}

TEST_F(RealLogFolder, SeesTruncationWithinASegmentAndAcrossThem) {
  write(0, 0, 3);
  write(3, 3, 5);
  news();
  disk.open(path_of(3)).truncate(batch_at(3).size());
  EXPECT_EQ(news(), "cut 4 [0, 4)");
  disk.rename(path_of(3), path_of(3, ".deleted"));
  disk.open(path_of(0)).truncate(batch_at(0).size());
  EXPECT_EQ(news(), "cut 1 [0, 1)");
  write(0, 1, 2);
  EXPECT_EQ(news(), "+1 [0, 2)");
}

TEST_F(RealLogFolder, RetentionOfTheWholeLogIsNoTruncation) {
  write(0, 0, 3);
  news();
  write(3, 3, 3);
  disk.rename(path_of(0), path_of(0, ".deleted"));
  EXPECT_EQ(news(), "[3, 3)");
}

TEST_F(RealLogFolder, SeesALogStartAnewAboveOrBelow) {
  write(0, 0, 3);
  news();
  write(10, 10, 10);
  news();
  disk.remove(path_of(0));
  write(10, 10, 11);
  EXPECT_EQ(news(), "emptied 10 +10 [10, 11)");
  write(5, 5, 5);
  disk.remove(path_of(10));
  EXPECT_EQ(news(), "emptied 5 [5, 5)");
}

TEST_F(RealLogFolder, TheCleanersSwapMovesNoStart) {
  write(0, 0, 3);
  write(3, 3, 4);
  news();
  disk.open(path_of(0, ".swap")).append(batch_at(2).span());
  disk.rename(path_of(0), path_of(0, ".deleted"));
  write(3, 4, 5);
  EXPECT_EQ(news(), "+4 [0, 5)");
}

TEST_F(RealLogFolder, ReadsCheckpointsAndNames) {
  disk.replace(high_watermarks_file, sim::as_bytes("0\n2\norders 0 7\nmy-topic 12 0\n"));
  const auto offsets = read_checkpoint(disk, high_watermarks_file);
  EXPECT_EQ(offsets.size(), 2U);
  EXPECT_EQ(offsets.at({"orders", 0}).value(), 7);
  EXPECT_EQ(last_epoch_in("0\n2\n0 0\n4 100\n").value(), 4);
  EXPECT_EQ(last_epoch_in("0\n0\n").value(), -1);
  EXPECT_EQ(partition_in("my-topic-12"), (protocol::TopicPartition{"my-topic", 12}));
  EXPECT_EQ(partition_in("orders-0.5d1c-delete"), std::nullopt);
}

}  // namespace
}  // namespace klamm::brokers
