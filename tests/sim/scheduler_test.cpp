#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/events.h"
#include "sim/sweep.h"
#include "sim/world.h"

#if __has_include(<sanitizer/lsan_interface.h>)
#include <sanitizer/lsan_interface.h>
#pragma weak __lsan_disable
#pragma weak __lsan_enable
#endif

namespace klamm::sim {
namespace {

using testing::ElementsAre;

struct Counted {
  static constexpr EventType type{"counted", "value"};
  int64_t value;
};

struct OnExit {
  std::function<void()> action;
  ~OnExit() { action(); }
};

// An abandoned fiber keeps its exception for ever.
struct LeaksExpected {
  LeaksExpected() {
    if (&__lsan_disable != nullptr) __lsan_disable();
  }
  ~LeaksExpected() {
    if (&__lsan_enable != nullptr) __lsan_enable();
  }
};

Duration age(const World& world) { return world.now().time_since_epoch(); }

TEST(Timers, FireByTimeThenByWhenTheyWereLastArmed) {
  World world{1};
  std::string order;
  Timer a{world, TimerKind::deadline, [&] { order += 'a'; }};
  Timer b{world, TimerKind::deadline, [&] { order += 'b'; }};
  Timer c{world, TimerKind::deadline, [&] { order += 'c'; }};
  Timer d{world, TimerKind::deadline, [&] { order += 'd'; }};
  a.arm(1s);
  b.arm(5s);
  c.arm(9s);
  d.arm(2s);
  a.arm(5s);
  c.arm(3s);
  d.cancel();
  world.run_for(5s);
  EXPECT_EQ(order, "c") << "what is due at the limit waits for the next run";
  world.run_for(1us);
  EXPECT_EQ(order, "cba");
}

TEST(Timers, ManyRandomOnesEachFireAtTheirLastArming) {
  World world{1};
  Random random{7, "test"};
  std::vector<std::unique_ptr<Timer>> timers(200);
  std::vector<std::optional<Instant>> due(timers.size());
  for (int round = 0; round < 20000; ++round) {
    const size_t index = random.below(timers.size());
    const Duration delay = random.between(0ms, 50ms);
    if (!timers[index] || random.chance(0.1)) {
      timers[index] = std::make_unique<Timer>(world, TimerKind::background, [&, index] {
        ASSERT_EQ(due[index], world.now());
        due[index].reset();
      });
    }
    timers[index]->arm(delay);
    due[index] = world.now() + delay;
    world.run_for(random.between(0us, 300us));
  }
  world.run_for(1s);
  EXPECT_THAT(due, testing::Each(std::nullopt));
}

TEST(Processes, AKillUnwindsTheNewestFiberFirstAndPublishesNothingMore) {
  World world{1};
  std::string unwound;
  Host& host = world.add_host("a", [&](Host& self) {
    const OnExit main{[&] { unwound += "main"; }};
    const Task child = self.spawn([&] {
      const OnExit note{[&] {
        unwound += "child ";
        self.emit(Counted{1});
      }};
      self.sleep(1h);
    });
    self.wait_for_stop();
  });
  host.start();
  world.run_for(1s);
  host.kill();
  EXPECT_EQ(unwound, "child main");
  EXPECT_EQ(world.event_count(), 2U) << "only its start and its end";
  host.start();
  world.run_for(1s);
  host.request_stop();
  world.run_for(1s);
  EXPECT_FALSE(host.running());
  EXPECT_EQ(host.incarnation(), 2U);
}

TEST(Processes, AFiberThatCannotUnwindIsAbandoned) {
  const LeaksExpected leaks;
  World world{1};
  bool went_on = false;
  Host& blocked = world.add_host("blocked", [&](Host& self) {
    const OnExit flush{[&] {
      self.sleep(1h);
      went_on = true;
    }};
  });
  Host& deaf = world.add_host("deaf", [&](Host& self) {
    while (true) {
      try {
        self.sleep(1h);
        went_on = true;
      } catch (...) {
        continue;
      }
    }
  });
  for (Host* host : {&blocked, &deaf}) host->start();
  world.run_for(1s);
  for (Host* host : {&blocked, &deaf}) host->kill();
  world.run_for(2h);
  EXPECT_FALSE(went_on);
}

TEST(Processes, EachFiberKeepsItsOwnException) {
  World world{1};
  std::vector<std::string> seen;
  for (const auto& [name, pause] : {std::pair{"a", 1s}, std::pair{"b", 2s}}) {
    world
        .add_host(name,
                  [&seen, wait = pause](Host& self) {
                    try {
                      try {
                        throw std::runtime_error{self.name()};
                      } catch (const std::exception&) {
                        self.sleep(wait);
                        throw;
                      }
                    } catch (const std::exception& error) {
                      seen.emplace_back(error.what());
                    }
                  })
        .start();
  }
  world.run_for(3s);
  EXPECT_THAT(seen, ElementsAre("a", "b"));
}

TEST(Processes, AnUncaughtExceptionEndsTheRunWithItsHostsName) {
  World world{1};
  world.add_host("a", [](Host& self) { KLAMM_ASSERT(self.id() < 0); }).start();
  EXPECT_THAT([&] { world.run_for(1s); }, testing::ThrowsMessage<Crash>(testing::StartsWith("a: scheduler_test.cpp")));
}

TEST(Processes, ARunThatACrashEndedNoLongerAsksItsCondition) {
  World world{1};
  Host& host = world.add_host("a", [](Host& /*self*/) { throw std::runtime_error{"oops"}; });
  host.start();
  int asked = 0;
  const std::function<bool()> done = [&] { return ++asked < 0; };
  EXPECT_THROW(world.run_until(done, 1s), Crash);
  const int asked_during_the_run = asked;
  const uint64_t events = world.event_count();
  host.kill();
  EXPECT_GT(world.event_count(), events);
  EXPECT_EQ(asked, asked_during_the_run);
}

TEST(Processes, APauseHoldsFibersAndTimersUntilItEnds) {
  World world{1};
  std::vector<Duration> woke;
  Host& host = world.add_host("a", [&](Host& self) {
    Timer timer{self, TimerKind::deadline, [&] { woke.push_back(age(world)); }};
    timer.arm(2s);
    self.sleep(3s);
    woke.push_back(age(world));
  });
  host.start();
  world.run_for(1s);
  host.pause();
  world.run_for(9s);
  host.resume();
  world.run_for(1s);
  EXPECT_THAT(woke, ElementsAre(10s, 10s));
}

TEST(Processes, ThePublisherOfTheAwaitedEventStopsAtThatLine) {
  World world{1};
  int passed = 0;
  Host& host = world.add_host("a", [&](Host& self) {
    for (; passed < 10; ++passed) self.emit(Counted{passed});
  });
  host.start();
  ASSERT_TRUE(world.run_until([&] { return world.event_count() == 4; }));
  host.kill();
  EXPECT_EQ(passed, 2);
}

TEST(Processes, ASpinAtOneInstantRunsOutOfBudget) {
  World world{1};
  world.set_budget(1'000'000, 1000);
  world
      .add_host("a",
                [](Host& self) {
                  while (true) self.yield();
                })
      .start();
  EXPECT_THROW(world.run_for(1s), BudgetExhausted);
}

TEST(Sweeps, WakeOnlyAtTheFirstTickWithWorkAndFollowTheCalendar) {
  World world{1};
  std::vector<Duration> ticks;
  Host& host = world.add_host("a", [&](Host& self) {
    Sweep sweep{self, 30s, 5min};
    while (true) {
      sweep.request_at(self.calendar_ms() + to_millis(1h));
      sweep.wait();
      ticks.push_back(age(world));
    }
  });
  host.start();
  world.run_for(70min);
  host.skew_clock(30min);
  world.run_for(30min);
  EXPECT_THAT(ticks, ElementsAre(60min + 30s, 90min + 30s));
}

// A session that heartbeats keep alive, and a record that expires a day after the session has ended.
Duration expiry_after_kill(bool skipping, Duration& skipped) {
  World world{1};
  Duration expired{};
  Timer expiry{world, TimerKind::deadline, [&] { expired = age(world); }};
  Timer session{world, TimerKind::timeout, [&] { expiry.arm(24h); }};
  Host& member = world.add_host("member", [&](Host& self) {
    while (true) {
      session.arm(45s);
      self.sleep(3s, TimerKind::beat);
    }
  });
  member.start();
  const auto pass = [&](Duration time) { skipping ? world.skip(time) : world.run_for(time); };
  pass(1h);
  EXPECT_EQ(expired, 0s);
  member.kill();
  pass(48h);
  skipped = world.clock().skipped;
  return expired;
}

TEST(Skip, EndsASessionBeforeItJumpsAndKeepsDeadlines) {
  Duration skipped{};
  const Duration waited = expiry_after_kill(false, skipped);
  EXPECT_EQ(skipped, 0s);
  EXPECT_LE(std::chrono::abs(expiry_after_kill(true, skipped) - waited), 3s) << "only the heartbeats' phase may differ";
  EXPECT_GT(skipped, 48h + 55min);
}

}  // namespace
}  // namespace klamm::sim
