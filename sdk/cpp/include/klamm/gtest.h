// GoogleTest cases over many seeds, and matchers for a Verdict. All of it is inline, so any recent GoogleTest will do.
//
//   KLAMM_TEST(Orders, SurviveFaults, .seeds = 500) {   // the options are those of klamm::Search
//     world.cluster().create_topic("orders");
//     ...
//     EXPECT_THAT(world.settle(), klamm::LostNothing());
//   }
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <iostream>

#include "klamm/klamm.h"

// The fixture's SetUp and TearDown run once. Each seed starts from a copy of what SetUp left.
#define KLAMM_TEST_F(fixture, name, ...) KLAMM_TEST_IN(fixture, fixture, name, __VA_ARGS__)
#define KLAMM_TEST(suite, name, ...) KLAMM_TEST_IN(::testing::Test, suite, name, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define KLAMM_TEST_IN(fixture, suite, name, ...)                                                       \
  class suite##_##name##_Seed : public fixture {                                                       \
   protected:                                                                                          \
    void run_seed(::klamm::World& world);                                                              \
  };                                                                                                   \
  GTEST_TEST_(suite, name, suite##_##name##_Seed, ::testing::internal::GetTypeId<fixture>()) {         \
    ::klamm::expect_all_seeds_pass({__VA_ARGS__}, [this](::klamm::World& world) { run_seed(world); }); \
  }                                                                                                    \
  void suite##_##name##_Seed::run_seed([[maybe_unused]] ::klamm::World& world)

namespace klamm {
namespace sdk {

// While it lives, failed assertions are complaints about the seed.
class AssertionRelay final : public testing::ScopedFakeTestPartResultReporter {
 public:
  explicit AssertionRelay(const Complain& complain)
      : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr), complain_(complain) {}

  void ReportTestPartResult(const testing::TestPartResult& result) override {
    if (result.passed()) return;
    complain_({result.skipped() ? "GTEST_SKIP is not supported in a seed; call it in SetUp" : result.message(),
               result.file_name() != nullptr ? result.file_name() : "", result.line_number()});
  }

 private:
  const Complain& complain_;
};

class VerdictMatcher {
 public:
  using is_gtest_matcher = void;

  VerdictMatcher(std::string expectations, Verdict::Implied implied)
      : expectations_(std::move(expectations)), implied_(implied) {}

  bool MatchAndExplain(const Verdict& verdict, std::ostream* explanation) const {
    const std::vector<std::string> reasons = verdict.unmet(expectations_, implied_);
    if (explanation != nullptr && !reasons.empty()) {
      *explanation << "where";
      for (const std::string& reason : reasons) *explanation << "\n  " << reason;
    }
    return reasons.empty();
  }
  void DescribeTo(std::ostream* out) const {
    *out << expectations_ << (implied_ == Verdict::Implied::yes ? " and no other harm" : "");
  }
  void DescribeNegationTo(std::ostream* out) const { DescribeTo(&(*out << "anything but ")); }

 private:
  std::string expectations_;
  Verdict::Implied implied_;
};

}  // namespace sdk

// What KLAMM_TEST does, for use in any other kind of case, such as TEST_P.
inline void expect_all_seeds_pass(const Search& search, const std::function<void(World&)>& body) {
  const Exploration exploration = explore(search, [&](World& world, const Complain& complain) {
    const sdk::AssertionRelay relay{complain};
    body(world);
  });
  for (const std::string& warning : exploration.warnings) std::cerr << warning << '\n';
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string command =
      std::string{program_invocation_name} + " --gtest_filter=" + test.test_suite_name() + "." + test.name();
  for (const SeedFailure& failure : exploration.failures) {
    const Complaint& first = failure.complaints.front();
    ADD_FAILURE_AT(first.file.empty() ? test.file() : first.file.c_str(), first.file.empty() ? test.line() : first.line)
        << exploration.describe(failure, command);
  }
}

// As `expect` in a scenario file: lost, dropped, skipped, unprocessed, stuck and violations must be 0 unless named.
inline sdk::VerdictMatcher Meets(std::string expectations) { return {std::move(expectations), Verdict::Implied::yes}; }
inline sdk::VerdictMatcher Harmless() { return Meets("{lost: 0}"); }
// Just what is named.
inline sdk::VerdictMatcher HasCounts(std::string expectations) {
  return {std::move(expectations), Verdict::Implied::no};
}
inline sdk::VerdictMatcher LostNothing() { return HasCounts("{lost: 0}"); }
inline sdk::VerdictMatcher DuplicatedNothing() { return HasCounts("{duplicated: 0}"); }
inline sdk::VerdictMatcher KeptOrder() { return HasCounts("{reordered: 0}"); }
inline sdk::VerdictMatcher ProcessedEverything() { return HasCounts("{skipped: 0, unprocessed: 0}"); }

}  // namespace klamm
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
