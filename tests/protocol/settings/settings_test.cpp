#include "protocol/settings/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "protocol/api_key.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/rules.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr Scope all_scopes[] = {Scope::broker, Scope::topic,      Scope::producer, Scope::consumer,
                                Scope::admin,  Scope::librdkafka, Scope::group};

Release release(std::string_view name) { return find_release(name).value(); }

std::string refusal(Scope scope, std::string_view name, std::string_view value, std::string_view kafka = "4.2") {
  try {
    Settings{scope, release(kafka)}.set(name, value);
  } catch (const BadSetting& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Releases, AreThoseThatKafkaMade) {
  for (const Release& line : release_lines()) EXPECT_EQ(find_release(line.name()), line);
  EXPECT_EQ(release_lines().back(), release("4.4"));
  // It stays, whatever is added, so that a file without `kafka` keeps its meaning.
  EXPECT_EQ(default_release, release("4.2"));
  EXPECT_LT(release("3.2.3"), release("3.2"));
  EXPECT_EQ(release("0.10.2.1"), release("0.10.2"));
  for (const char* name :
       {"2.10", "2.80", "2.8.7", "4", "4.5", "0.10.1", "2..8", "2.8.", "02.8", "2,8", "2.8x", "", "99999999999.1"}) {
    EXPECT_EQ(find_release(name), std::nullopt) << name;
  }
}

TEST(Rules, ChangeAtTheirRelease) {
  const auto has = [](std::string_view name, Rule rule) { return Rules{release(name)}.has(rule); };
  EXPECT_FALSE(has("2.0.0", Rule::follower_ahead_truncates));
  EXPECT_TRUE(has("2.0", Rule::follower_ahead_truncates));
  EXPECT_TRUE(has("3.2", Rule::zookeeper));
  EXPECT_FALSE(has("3.3.0", Rule::zookeeper));
  EXPECT_TRUE(has("2.7", Rule::diverging_fetch_is_no_progress));
  EXPECT_FALSE(has("2.8.0", Rule::diverging_fetch_is_no_progress));
  EXPECT_TRUE(has("2.8", Rule::diverging_fetch_is_no_progress));
  for (const char* name : {"2.8", "3.0.0", "3.1.0"}) EXPECT_FALSE(has(name, Rule::idempotence_by_default)) << name;
  for (const char* name : {"3.0.1", "3.1.1", "4.2"}) EXPECT_TRUE(has(name, Rule::idempotence_by_default)) << name;
}

TEST(Rules, OnlyOneBugIsOpenInTheNewestRelease) {
  for (const Release& line : {default_release, release_lines().back()}) {
    for (const Bug& bug : known_bugs()) EXPECT_EQ(Rules{line}.has(bug.cured_by), bug.id != "KAFKA-15591") << bug.id;
  }
}

TEST(Rules, ABugTakesAlongTheRulesThatWouldHideIt) {
  Rules rules;
  rules.set_bug(*find_bug("kip-279"), true);
  EXPECT_FALSE(rules.has(Rule::epoch_answer_names_epoch));
  EXPECT_FALSE(rules.has(Rule::truncate_on_fetch));
}

TEST(Rules, ACureRaisesTheVersionsThatItNeeds) {
  Rules rules{release("1.1")};
  EXPECT_EQ(rules.max_version(ApiKey::fetch), 7);
  rules.set_bug(*find_bug("KIP-320"), false);
  EXPECT_EQ(rules.max_version(ApiKey::fetch), 9);
}

TEST(Rules, EveryVersionIsOneThatTheCodecHas) {
  for (const ApiKey api : all_apis()) {
    EXPECT_EQ(Rules{release_lines().back()}.max_version(api), api_info(api).max_version) << api_info(api).name;
    for (const Release& line : release_lines().subspan(1)) {
      const int16_t newest = Rules{line}.max_version(api);
      const bool came_later = newest < 0 && api > ApiKey::txn_offset_commit;
      EXPECT_TRUE(came_later || api_info(api).supports(newest)) << api_info(api).name << " " << line.name();
    }
  }
}

TEST(Rules, GiveTheVersionsOf43And44ToThoseReleasesOnly) {
  const auto versions = [](std::string_view name) {
    const Rules rules{release(name)};
    return std::vector<int>{rules.max_version(ApiKey::describe_log_dirs), rules.max_version(ApiKey::api_versions),
                            rules.max_version(ApiKey::txn_offset_commit), rules.max_version(ApiKey::delete_groups)};
  };
  EXPECT_EQ(versions("4.2"), (std::vector{4, 4, 5, 2}));
  EXPECT_EQ(versions("4.3.0"), (std::vector{5, 4, 5, 2}));
  EXPECT_EQ(versions("4.4.0"), (std::vector{5, 5, 6, 3}));
}

TEST(Table, FindsEveryRowAndTakesItsOwnDefaults) {
  for (const Scope scope : all_scopes) {
    for (const Definition* setting : definitions(scope)) {
      EXPECT_EQ(find_definition(scope, setting->name), setting) << setting->name << " is out of order";
      for (const Release& line : release_lines()) {
        const std::string_view value = setting->default_in(line);
        if (value.empty()) continue;
        EXPECT_EQ(canonical_value(*setting, line, value), value) << setting->name;
      }
    }
  }
}

TEST(Table, ATopicsDefaultIsItsBrokers) {
  for (const Release& line : release_lines()) {
    Settings broker{Scope::broker, line};
    for (const Definition* setting : definitions(Scope::broker)) {
      if (broker.has_value(setting->name)) broker.set(setting->name, setting->default_in(line));
    }
    const Settings inherited = Settings::topic_defaults(broker);
    for (const Definition* setting : definitions(Scope::topic)) {
      EXPECT_EQ(inherited.text(setting->name), setting->default_in(line)) << setting->name;
    }
  }
}

TEST(Settings, HaveTheDefaultsOfTheirRelease) {
  EXPECT_EQ(Settings(Scope::producer, release("2.8")).integer("acks"), 1);
  EXPECT_EQ(Settings(Scope::producer, release("3.0.0")).integer("acks"), -1);
  EXPECT_EQ(Settings(Scope::broker, release("1.1")).duration("offsets.retention.minutes"), 24h);
  EXPECT_EQ(Settings(Scope::topic).duration("flush.ms"), sim::forever);
  EXPECT_FALSE(Settings(Scope::broker).has_value("log.retention.ms"));
}

TEST(Settings, TakeDurationsAndSizesInKafkasUnits) {
  Settings broker;
  broker.set("offsets.retention.minutes", "7d");
  broker.set("message.max.bytes", " 16 KiB ");
  broker.set("log.cleanup.policy", "Compact , DELETE");
  EXPECT_EQ(broker.integer("offsets.retention.minutes"), 10080);
  EXPECT_EQ(broker.integer("message.max.bytes"), 16384);
  EXPECT_THAT(broker.list("log.cleanup.policy"), ElementsAre("compact", "delete"));
}

TEST(Settings, ATopicFallsBackOnItsBrokersStrongestSetting) {
  Settings broker;
  broker.set("log.retention.hours", "1");
  EXPECT_EQ(Settings::topic_defaults(broker).duration("retention.ms"), 1h);
  broker.set("log.retention.minutes", "-1");
  Settings topic = Settings::topic_defaults(broker);
  EXPECT_EQ(topic.duration("retention.ms"), sim::forever);
  topic.set("retention.ms", "5");
  EXPECT_EQ(topic.duration("retention.ms"), 5ms);
  topic.unset("retention.ms");
  EXPECT_EQ(topic.integer("retention.ms"), -1);
}

TEST(Settings, LibrdkafkasAliasesAreOneSetting) {
  Settings settings{Scope::librdkafka};
  settings.set("linger.ms", "0.5");
  settings.set("auto.offset.reset", "smallest");
  settings.set("enable.idempotence", "1");
  EXPECT_EQ(settings.duration("queue.buffering.max.ms"), 500us);
  EXPECT_EQ(settings.text("auto.offset.reset"), "earliest");
  EXPECT_TRUE(settings.flag("enable.idempotence"));
}

TEST(Settings, KeepNothingThatHasNoEffect) {
  Settings settings{Scope::producer, release("1.1")};
  settings.set("delivery.timeout.ms", "5m");
  settings.set("sasl.jaas.config", "hunter2");
  EXPECT_TRUE(settings.stated().empty());
}

TEST(Settings, RefuseWhatKafkaWould) {
  EXPECT_THAT(refusal(Scope::producer, "ack", "1"), HasSubstr("did you mean 'acks'"));
  EXPECT_THAT(refusal(Scope::broker, "segment.bytes", "1"), HasSubstr("did you mean 'log.segment.bytes'"));
  EXPECT_THAT(refusal(Scope::producer, "min.insync.replicas", "2"), HasSubstr("it is a topic setting"));
  EXPECT_THAT(refusal(Scope::producer, "acks", "2"), HasSubstr("not one of 0, 1 or all"));
  EXPECT_THAT(refusal(Scope::producer, "retries", "2147483648"), HasSubstr("limit of 2147483647"));
  EXPECT_THAT(refusal(Scope::producer, "retries", "5s"), HasSubstr("not a whole number"));
  EXPECT_THAT(refusal(Scope::producer, "linger.ms", "1KiB"), HasSubstr("not a duration"));
  EXPECT_THAT(refusal(Scope::producer, "compression.type", "zstd", "2.0"), HasSubstr("needs Kafka 2.1"));
  EXPECT_THAT(refusal(Scope::broker, "offsets.retention.minutes", "90s"), HasSubstr("whole number of minutes"));
  EXPECT_THAT(refusal(Scope::topic, "segment.bytes", "1KiB"), HasSubstr("1048576"));
  EXPECT_EQ(refusal(Scope::topic, "segment.bytes", "1KiB", "4.0"), "accepted");
  EXPECT_THAT(refusal(Scope::broker, "log.segment.bytes", "1KiB", "4.0"), HasSubstr("1048576"));
  EXPECT_EQ(refusal(Scope::broker, "authorizer.class.name", ""), "accepted");
  EXPECT_THAT(refusal(Scope::producer, "ssl.key.password=hunter2", "x"), Not(HasSubstr("hunter2")));
}

TEST(Units, ReadWhatPeopleWrite) {
  EXPECT_EQ(parse_duration("1.5s"), 1500ms);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
  EXPECT_EQ(parse_duration("2 Days"), 48h);
  EXPECT_EQ(parse_duration("-5m"), -5min);
  EXPECT_EQ(parse_duration("0"), 0s);
  EXPECT_EQ(parse_size("1MB"), 1'000'000);
  EXPECT_EQ(parse_size("1.5kib"), 1536);
  EXPECT_EQ(parse_integer("1_000"), 1000);
  EXPECT_EQ(parse_integer("9223372036854775807"), INT64_MAX);
  for (const sim::Duration duration : {sim::Duration{1}, sim::Duration{90s}, sim::Duration{-48h}}) {
    EXPECT_EQ(parse_duration(duration_text(duration)), duration);
  }
}

TEST(Units, RefuseWhatCouldMeanTwoThings) {
  const auto because = [](const char* cause) { return ThrowsMessage<BadValue>(HasSubstr(cause)); };
  EXPECT_THAT([] { return parse_duration("30"); }, because("no unit"));
  EXPECT_THAT([] { return parse_duration("1m30"); }, because("no unit"));
  EXPECT_THAT([] { return parse_duration("10M"); }, because("months"));
  EXPECT_THAT([] { return parse_duration("1,5s"); }, because("comma"));
  EXPECT_THAT([] { return parse_duration("999999999999d"); }, because("limit"));
  EXPECT_THAT([] { return parse_size("16K"); }, because("1024"));
  EXPECT_THAT([] { return parse_integer("1.000"); }, because("thousands"));
  EXPECT_THAT([] { return parse_integer("1.5"); }, because("whole"));
  EXPECT_THAT([] { return parse_integer("9223372036854775808"); }, because("limit"));
  EXPECT_THAT([] { return parse_number("nan"); }, because("not a number"));
}

}  // namespace
}  // namespace klamm::protocol
