#include <klamm/rapidcheck.h>

#include <csignal>

#include "support.h"

namespace klamm::api_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

// It fails if the counter is killed, and in no other way.
void needs_one_kill(World& world, const Complain& complain) {
  small_cluster(world);
  world.service("counter", [&](Host& host) {
    if (host.incarnation() > 1) complain({"it was restarted", "counter.cpp", 7});
    host.wait_for_stop();
  });
  world.random_faults({.kinds = {"kill", "pause", "isolate"}, .targets = "clients", .max = 8});
  world.settle();
}

TEST(Explore, ShrinksToAPlanThatReplaysBySeedAndByText) {
  const Exploration found = explore({.seeds = 6}, needs_one_kill);
  ASSERT_EQ(found.failures.size(), 1);
  const SeedFailure& failure = found.failures.front();
  EXPECT_GT(failure.shrinks, 0);
  ASSERT_THAT(failure.draws, ElementsAre(testing::MatchesRegex("- [{][^\n]*kill: counter[^\n]*")));
  EXPECT_THAT(found.describe(failure, "the-test"), testing::AllOf(HasSubstr(failure.draws[0]), HasSubstr("killed")));

  {
    const ScopedVariable seed{"KLAMM_SEED", failure.replay};
    const Exploration replayed = explore({}, needs_one_kill);
    EXPECT_EQ(replayed.seeds_run, 1);
    EXPECT_EQ(replayed.failures.at(0).draws, failure.draws);
    EXPECT_EQ(replayed.failures.at(0).story, failure.story);
  }

  uint32_t incarnation = 0;
  World world{99};
  small_cluster(world);
  world.service("counter", [&](Host& host) {
    incarnation = host.incarnation();
    host.wait_for_stop();
  });
  world.play(failure.draws[0]);
  world.settle();
  EXPECT_EQ(incarnation, 2);
}

TEST(Explore, FailsIfNoSeedPlaysItsRandomFaults) {
  const auto kills_within = [](int32_t max_down) {
    return explore({.seeds = 3}, [=](World& world, const Complain& /*complain*/) {
      small_cluster(world);
      world.play("[{at: 1ms, skew_clock: {host: broker-1, by: 1s}}]");
      world.random_faults({.kinds = {"kill"}, .targets = "brokers", .max_down = max_down});
      world.settle();
    });
  };
  EXPECT_THAT(kills_within(1).failures, testing::IsEmpty());
  EXPECT_THAT(kills_within(0).failures.at(0).complaints.at(0).message, HasSubstr("no random fault could fire"));
}

TEST(Explore, DoesNotDependOnJobsOrOnGlobalVariables) {
  static int runs_in_this_process = 0;
  const auto test = [](World& world, const Complain& complain) {
    if (++runs_in_this_process > 1) complain({"a global variable was shared"});
    if (world.seed() % 3 == 0) throw std::runtime_error{"seed " + std::to_string(world.seed())};
  };
  for (const int jobs : {1, 3}) {
    const Exploration found = explore({.seeds = 40, .first_seed = 5, .jobs = jobs}, test);
    EXPECT_EQ(found.seeds_run, 40);
    EXPECT_EQ(found.seeds_failed, 13);
    ASSERT_EQ(found.failures.size(), 1);
    EXPECT_THAT(found.failures[0].seeds, ElementsAre(6, 9, 12, 15, 18, 21, 24, 27, 30, 33));
    EXPECT_EQ(found.failures[0].complaints.at(0).message, "seed 6");
  }
}

TEST(Explore, ReportsACrashOrAHangWithItsSeedAndGoesOn) {
  const Exploration found = explore({.seeds = 7, .cpu_limit = 2s}, [](World& world, const Complain& /*complain*/) {
    small_cluster(world);
    world.host("shop", [seed = world.seed()](Host& /*host*/) {
      if (seed == 2) std::abort();
      for (const volatile bool spins = seed == 3; spins;) {
      }
      if (seed == 4) _exit(0);
      if (seed == 5) throw std::out_of_range{"no such order"};
      // What the limit on real time sends, without the wait.
      if (seed == 6) std::raise(SIGALRM);
    });
    world.settle();
  });
  EXPECT_EQ(found.seeds_run, 7);
  std::vector<std::string> reports;
  reports.reserve(found.failures.size());
  for (const SeedFailure& each : found.failures) reports.push_back(each.replay + " " + each.complaints.at(0).message);
  EXPECT_THAT(reports,
              ElementsAre("2 crash: its process died: Aborted", "3 hang: it was still running after 2 s of CPU time",
                          "4 crash: its process died: exit status 0", "5 shop: no such order",
                          "6 hang: it was still running after 20 s of real time"));
}

TEST(Explore, ShrinksEachDrawEvenOfACrash) {
  const Exploration found = explore({.seeds = 10}, [](World& world, const Complain& /*complain*/) {
    const int count = draw(world, rc::gen::inRange(0, 1000));
    const Config config = draw(world, gen::settings(Role::producer, {{"acks", "1"}}));
    if (count >= 137 && config.at("acks") == "1") std::abort();
  });
  ASSERT_EQ(found.failures.size(), 1);
  EXPECT_THAT(found.failures[0].draws, ElementsAre("137", R"({("acks", "1")})"));
}

TEST(Explore, ShrinksASequenceOfStateCommands) {
  const Exploration found = explore({.seeds = 8}, [](World& world, const Complain& /*complain*/) {
    small_cluster(world);
    const state::FaultModel model{.hosts = {"broker-1"}, .kinds = {"kill", "pause"}};
    world.invariant("the broker runs", [&] { return world.running("broker-1"); });
    rc::state::runAll(draw(world, state::commands(model)), model, world);
  });
  ASSERT_EQ(found.failures.size(), 1);
  EXPECT_THAT(found.failures[0].draws, ElementsAre("kill broker-1\n"));
}

TEST(Explore, RefusesABadEnvironment) {
  const auto error_with = [](const char* name, const char* value) {
    const ScopedVariable variable{name, value};
    return error_of([] { static_cast<void>(explore({}, needs_one_kill)); });
  };
  EXPECT_THAT(error_with("KLAMM_SEED", "seven"), HasSubstr("KLAMM_SEED: 'seven'"));
  EXPECT_THAT(error_with("KLAMM_SEEDS", "0"), HasSubstr("at least one seed"));
  EXPECT_THAT(error_with("KLAMM_JOBS", "5000"), HasSubstr("limit"));
  EXPECT_THAT(error_with("KLAMM_LOG", "loud"), HasSubstr("KLAMM_LOG"));
  const ScopedVariable seed{"KLAMM_SEED", "1:9999"};
  EXPECT_THAT(explore({}, needs_one_kill).failures.at(0).complaints.at(0).message, HasSubstr("give the seed alone"));
}

TEST(Explore, AnAssertionInAHostFailsTheCase) {
  const auto body = [](World& world) {
    small_cluster(world);
    world.host("shop", [&](Host& /*host*/) { EXPECT_NE(world.seed(), 2); });
    world.settle();
  };
  EXPECT_NONFATAL_FAILURE_ON_ALL_THREADS(expect_all_seeds_pass({.seeds = 3}, body),
                                         "1 of 3 seeds failed in this way: 2");
}

TEST(Settings, AreDrawnForEachRoleAndLeaveWhatIsStated) {
  for (const auto& [role, name] :
       {std::pair{Role::broker, "log.roll.ms"}, {Role::producer, "batch.size"}, {Role::consumer, "max.poll.records"}}) {
    std::set<std::string> values;
    for (uint64_t seed = 0; seed < 60; ++seed) {
      values.insert(random_settings(role, seed)[name]);
      EXPECT_EQ(random_settings(role, seed, {{name, "77"}}).at(name), "77");
    }
    EXPECT_GT(values.size(), 2) << name;
  }
}

class Fixture : public testing::Test {
 protected:
  void SetUp() override { orders = {1}; }

  std::vector<int> orders;
};

KLAMM_TEST_F(Fixture, IsFreshForEachSeed, .seeds = 4, .jobs = 1) {
  orders.push_back(2);
  EXPECT_THAT(orders, ElementsAre(1, 2));
}

TEST_F(Fixture, CanServePlainCasesToo) { EXPECT_THAT(orders, ElementsAre(1)); }

}  // namespace
}  // namespace klamm::api_test
