#include "protocol/types.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <limits>
#include <type_traits>

#include "protocol/events/common.h"

namespace klamm::protocol {
namespace {

template <class A, class B>
concept Compares = requires(A a, B b) { a == b; } || requires(A a, B b) { a != b; } || requires(A a, B b) { a < b; } ||
                   requires(A a, B b) { a >= b; };
template <class A, class B>
concept Adds = requires(A a, B b) { a + b; } || requires(A a, B b) { a += b; };
template <class A, class B>
concept Subtracts = requires(A a, B b) { a - b; };
template <class A, class B>
concept Becomes = std::is_constructible_v<B, A> || std::is_assignable_v<B&, A> || requires(A a) { B::of(a); };
template <class T>
concept Bumps = requires(T number) { ++number; };

template <class A, class B>
constexpr bool kept_apart = std::is_same_v<A, B> || !(Compares<A, B> || Adds<A, B> || Subtracts<A, B> || Becomes<A, B>);

template <class A, class... Others>
constexpr bool apart_from = (kept_apart<A, Others> && ...);

template <class... Kinds>
constexpr bool all_apart = (apart_from<Kinds, Kinds...> && ...);

static_assert(all_apart<Offset, LeaderEpoch, NodeId, PartitionIndex, ProducerId, ProducerEpoch>);
static_assert(!kept_apart<Offset, int64_t>);

static_assert(apart_from<events::WideEpoch, Offset, NodeId, ProducerId, ProducerEpoch>);
static_assert(Becomes<LeaderEpoch, events::WideEpoch> && !Becomes<events::WideEpoch, LeaderEpoch>);

static_assert(!Adds<Offset, Offset> && !Subtracts<LeaderEpoch, LeaderEpoch> && !Subtracts<NodeId, NodeId>);
static_assert(!Adds<NodeId, int> && !Subtracts<ProducerId, int> && !Bumps<NodeId> && !Bumps<ProducerId>);
static_assert(std::is_same_v<decltype(Offset{} + 1), Offset> && std::is_same_v<decltype(Offset{} - Offset{}), int64_t>);

template <class T, class Integer>
constexpr bool costs_nothing = sizeof(T) == sizeof(Integer) && std::is_trivially_copyable_v<T> && T{} == 0;

static_assert(costs_nothing<Offset, int64_t> && costs_nothing<NodeId, int32_t> &&
              costs_nothing<ProducerEpoch, int16_t>);
static_assert(std::numeric_limits<Offset>::max() == INT64_MAX);

TEST(Types, CountCompareAndPrintAsTheirIntegers) {
  Offset offset = 5;
  offset += 3;
  EXPECT_EQ(offset++, 8);
  EXPECT_EQ(offset - Offset::of(2), 7);
  EXPECT_LT(no_offset, offset - 9);

  LeaderEpoch epoch = no_leader_epoch;
  EXPECT_EQ(++epoch, 0);
  EXPECT_LT((TopicPartition{"orders", 2}), (TopicPartition{"orders", 10}));
  EXPECT_EQ(fmt::format("{:03} {} {}", offset, no_node, no_producer_epoch), "009 -1 -1");
}

}  // namespace
}  // namespace klamm::protocol
