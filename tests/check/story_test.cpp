// What is told of a history.
#include "check/explain/story.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "protocol/events/groups.h"
#include "sim/events.h"
#include "tests/check/fake_cluster.h"

namespace klamm::check {
namespace {

TEST(Story, TellsEachChangeOfAGroupsProtocol) {
  using events::ConvertedTo;
  FakeCluster run{{.has_consumer = true}};
  for (const ConvertedTo to : {ConvertedTo::consumer, ConvertedTo::classic, ConvertedTo::consumer}) {
    run.world.run_for(100ms);
    run.emit(run.broker(1), events::GroupConverted{run.name("billing"), to});
  }
  const std::string passes = "the group billing passes to the consumer protocol";
  EXPECT_EQ(std::ranges::count(tell_story(run.history), passes, &StoryLine::text), 2);
}

TEST(Story, NamesTheBrokersThatHaveLeftAClientBehind) {
  FakeCluster run{{}};
  const sim::Instant since = run.world.now();
  for (const int32_t id : {1, 2}) run.emit(run.broker(id), sim::Readdressed{});
  EXPECT_EQ(tell_if_left_behind(run.history, run.shop->id(), since), "");
  run.emit(*run.shop, sim::DeadEndMet{sim::DeadEnd::old_address, run.broker(2).id(), 0});
  run.world.run_for(1min);
  EXPECT_EQ(tell_if_left_behind(run.history, run.shop->id(), since),
            "; broker-1 and broker-2 have new addresses, and shop still tries the old ones");
}

}  // namespace
}  // namespace klamm::check
