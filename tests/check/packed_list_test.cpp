#include "check/history/packed_list.h"

#include <gtest/gtest.h>

#include "check/history/id_index.h"
#include "sim/random.h"

namespace klamm::check {
namespace {

struct MixedRow {
  int64_t clock;
  int64_t soon_after;
  uint64_t noise;
  int32_t counter;
  int32_t falling;
  int32_t stairs;
  int32_t runs;
  int32_t rarely_absent;
  bool flag;

  bool operator==(const MixedRow&) const = default;
};

TEST(PackedList, GivesBackWhatAVectorWould) {
  sim::Random random{1, "rows"};
  PackedList<MixedRow> packed;
  std::vector<MixedRow> plain;
  // Its low word wraps on the way.
  int64_t clock = (int64_t{1} << 32) - 500'000;
  for (int32_t index = 0; index < 3 * static_cast<int32_t>(PackedList<MixedRow>::most_loose_rows); ++index) {
    clock += random.between(0, 100);
    plain.push_back({clock, clock + random.between(0, 3), random.next(), index, -7 * index, index / 100 * 9'999,
                     index + index / 70 * 5'000, random.between(0, 999) == 0 ? -1 : index / 3,
                     random.between(0, 1) == 0});
    packed.push_back(plain.back());
    const auto edited = static_cast<size_t>(random.between(0, index));
    packed.edit(edited).soon_after = plain[edited].soon_after = index % 100 == 0 ? INT64_MAX : clock;
    const auto read = static_cast<size_t>(random.between(0, index));
    ASSERT_EQ(packed[read], plain[read]) << read;
  }
  EXPECT_TRUE(std::ranges::equal(packed, plain));
}

TEST(PackedTable, HasTheAbsentValueWhereverNoneWasPut) {
  PackedTable<int32_t> table{-1};
  table[100'000] = 5;
  table[3] = 4;
  for (int64_t key = -1; key < 100'002; ++key) ASSERT_EQ(table.get(key), key == 3 ? 4 : key == 100'000 ? 5 : -1) << key;
}

TEST(IdIndex, FindsEveryIdOfAHashAsItGrows) {
  constexpr int32_t step = 1'000;
  constexpr int32_t count = 60'000;
  const auto hash_of = [](int32_t id) { return static_cast<uint64_t>(id / (2 * step)); };
  IdIndex index;
  for (int32_t id = 0; id < count * step; id += step) index.add(id, hash_of);
  for (uint64_t hash = 0; hash <= count / 2; ++hash) {
    int found = 0;
    index.find(hash, [&](int32_t id) {
      found += hash_of(id) == hash ? 1 : 0;
      return false;
    });
    ASSERT_EQ(found, hash < count / 2 ? 2 : 0) << hash;
  }
  EXPECT_EQ(index.find(7, [&](int32_t id) { return id == 15 * step; }), 15 * step);
}

}  // namespace
}  // namespace klamm::check
