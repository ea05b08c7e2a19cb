// Results name mechanisms and waivers after their enumerators, so a renamed one would change the format unnoticed.
#include "check/enum_names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/explain/measures.h"
#include "check/promises/promises.h"
#include "sim/text/words.h"

namespace klamm::check {
namespace {

template <class Enum>
void expect_words_up_to(Enum last, std::string_view expected) {
  std::vector<std::string_view> words;
  for (int value = 0; value <= static_cast<int>(last); ++value) words.push_back(dashed_name(static_cast<Enum>(value)));
  EXPECT_THAT(words, testing::UnorderedElementsAreArray(split(expected, ' ')));
}

TEST(EnumNames, WaiversKeepTheirWords) {
  expect_words_up_to(
      Waiver::came_back,
      "none unclean-election replicas-lost-data damaged-file metadata-lost known-bug sequences-reset "
      "producer-forgotten producer-snapshot implied-ack unreplicated-state delete-retention offsets-moved "
      "late-state-write member-failed position-unchecked revoked-uncommitted late-fetch came-back");
}

TEST(EnumNames, MechanismsKeepTheirWords) {
  expect_words_up_to(
      Mechanism::invariant,
      "acks-zero acks-one unclean-election single-replica isr-of-one power-loss last-replica-standing disk-loss "
      "metadata-lost above-high-watermark never-stored implied-ack replication missing-from-disk late-end "
      "late-write marker-missing never-transmitted given-up producer-ended unanswered disk-full "
      "first-batch-overtaken batch-too-large expired not-serialised refused no-metadata buffer-full "
      "record-too-large producer-closed transaction-unfinished input-passed acked result-ignored no-result "
      "retention-time retention-size failed-yet-stored retry idempotence epoch-bump input-duplicated "
      "input-read-again exactly-once restart resend late-arrival overtaken lost ghost tombstone-missed "
      "error-swallowed not-reported committed-unfinished removed-unread offsets-expired "
      "offsets-expired-in-live-group started-at-end out-of-range offset-moved topic-recreated lost-unread "
      "late-fetch came-back missed-truncation gap read-uncommitted abort-ignored stored-twice moved-cluster "
      "translation-lag "
      "never-commits two-readers read-again position-unchecked revoked-uncommitted below-last-commit handover crash "
      "application-stopped slow-poll session-timeout rebalance-timeout member-replaced transaction-aborted "
      "commit-failed partitions-lost offset-lowered uncommitted-at-close detour no-key key-moved "
      "partitioners-differ key-spread stored-out-of-order finished-out-of-order disk-damage stale-replica "
      "follower-halts replicas-down no-election sends-unanswered poison-record output-refused not-running "
      "open-transaction hanging-transaction endless-rebalances endless-aborts no-owner too-slow fetch-unanswered "
      "dead-end store-too-slow fetch-returns-nothing invariant answered-unsent answered-unstored never-fetched "
      "redelivered "
      "delivery-limit rejected accepted-unfinished offset-reused never-delivered lock-expired released leader-changed "
      "acknowledgement-lost state-lost shared-out not-served "
      "fetched-uncommitted");
}

// A finding about a measure has one as its mechanism.
TEST(EnumNames, ReasonsKeepTheirWords) {
  expect_words_up_to(
      Reason::catching_up,
      "exit latency slow-ack no-metadata buffer-full small-batches outage no-election refusals overlapping-faults "
      "hot-key not-cleaned ever-new-keys never-reassigned not-preferred open-transaction dead-member not-running "
      "other-partitions backlog first-rebalance slowest-member next-heartbeat not-reading slow-poll restarts "
      "follower-behind dead-end silent-member whole-partitions "
      "store-starves store-is-slow uneven-assignor shared-group catching-up");
}

}  // namespace
}  // namespace klamm::check
