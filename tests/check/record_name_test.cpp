#include "check/history/record_name.h"

#include <gtest/gtest.h>

#include <vector>

namespace klamm::check {
namespace {

RecordName name_of_id(std::string_view id, sim::Names& names) {
  auto [prefix, name] = split_record_id(id);
  name.producer = names.intern(prefix);
  return name;
}

TEST(RecordName, GivesBackAnyId) {
  sim::Names names;
  for (const std::string_view id : {"shop-23",
                                    "shop-0",
                                    "shop-007",
                                    "shop23",
                                    "shop-",
                                    "shop",
                                    "17",
                                    "000",
                                    "-5",
                                    "a--1",
                                    "{}",
                                    "a{}",
                                    "a{}5",
                                    "a{}-5",
                                    "(uuid)",
                                    "n-123456789012345678901234567890",
                                    "0a1b2c3d-0000-4fff-8000-00000000002a",
                                    "0A1B2C3D-0000-4FFF-8000-00000000002A",
                                    "00000000-0000-0000-0000-000000000000",
                                    "0a1b2c3d0-000-4fff-8000-00000000002a"}) {
    EXPECT_EQ(name_of_id(id, names).text(names), id);
  }
}

TEST(RecordName, KeepsNoTextForEachIdOfAUsualShape) {
  for (const auto& [first, second] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"shop-1", "shop-20"},
           {"1", "20"},
           {"order:0011", "order:0020"},
           {"0a1b2c3d-0000-4fff-8000-00000000002a", "ffffffff-1111-4222-9333-abcdefabcdef"}}) {
    sim::Names names;
    const RecordName one = name_of_id(first, names);
    const RecordName other = name_of_id(second, names);
    EXPECT_EQ(one.producer, other.producer) << first;
    EXPECT_NE(one, other) << first;
  }
}

}  // namespace
}  // namespace klamm::check
