#include "scenarios/file/reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "scenarios/file/library.h"
#include "scenarios/file/schema.h"
#include "scenarios/file/writer.h"
#include "sim/random.h"

namespace klamm::scenarios {

// So that a failed comparison shows two files.
std::ostream& operator<<(std::ostream& stream, const Scenario& scenario) { return stream << write_scenario(scenario); }

namespace {

using protocol::Rule;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string orders =
    "topics: {orders: {partitions: 2, replicas: 3}}\n"
    "producers: {shop: {topic: orders}}\n"
    "consumers: {billing: {topics: [orders]}}\n";

Scenario read(const std::string& text, const Overrides& overrides = {}) {
  return read_scenario(text, "s.yaml", overrides).scenario;
}

std::string refusal(const std::string& text, const Overrides& overrides = {}) {
  try {
    return "accepted as " + write_scenario(read(text, overrides));
  } catch (const BadInput& error) {
    return error.what();
  }
}

std::string file_text(const std::string& path) {
  std::ifstream file{path};
  return {std::istreambuf_iterator<char>{file}, {}};
}

const Overrides never_run{.allow_exec = true, .looks_for_programs = false};

std::string every_key() { return file_text("tests/scenarios/file/every_key.yaml"); }

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

struct Refused {
  std::string text;
  std::string place;
  std::string cause;
};

void expect_refused(std::initializer_list<Refused> cases) {
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(refusal(text), AllOf(StartsWith("s.yaml:" + place), HasSubstr(cause))) << text.substr(0, 300);
  }
}

// The fuzzer draws optional steps, and each side by itself.
TEST(Reader, TakesAHostOnBothSidesOnlyInAnOptionalStep) {
  const std::string step = "steps: [{block: {from: broker-2, to: broker-2}";
  EXPECT_THAT(refusal(step + "}]"), HasSubstr("'broker-2' is on both sides"));
  EXPECT_EQ(read(step + ", optional: true}]").steps.size(), 1);
}

TEST(Reader, FillsInTheDefaults) {
  const Scenario scenario = read(orders);
  EXPECT_EQ(scenario.name, "s");
  EXPECT_EQ(scenario.kafka.name(), "4.2");
  EXPECT_EQ(scenario.clusters.at(0).brokers, 3);
  EXPECT_EQ(scenario.producers.at(0).count, 100);
  EXPECT_EQ(scenario.producers.at(0).every, 10ms);
  EXPECT_EQ(scenario.consumers.at(0).commit, CommitMode::automatic);
}

TEST(Reader, ReadsEveryKey) {
  const Scenario scenario = read(every_key(), never_run);
  EXPECT_EQ(scenario.seed, UINT64_MAX);
  EXPECT_FALSE(scenario.find_cluster("a")->rules.has(Rule::zookeeper));
  EXPECT_TRUE(scenario.find_cluster("b")->rules.has(Rule::zookeeper));
  const ProducerSpec& shop = *scenario.find_producer("shop");
  EXPECT_EQ(shop.every, 1500us);
  EXPECT_THAT(shop.keys, ElementsAre("one", "null", "", "a, b"));
  EXPECT_EQ(shop.settings.text("transactional.id"), "shop");
  EXPECT_EQ(shop.settings.release().name(), "2.8");
  EXPECT_FALSE(shop.rules.has(Rule::truncate_by_leader_epoch));
  const std::vector<RecordSpec>& records = scenario.find_producer("listed")->records;
  EXPECT_TRUE(records.at(1).tombstone);
  EXPECT_EQ(records.at(3).value, "");
  EXPECT_FALSE(scenario.find_consumer("billing")->settings.flag("enable.auto.commit"));
  EXPECT_EQ(std::get<SlowLink>(scenario.steps.at(4).arguments), (SlowLink{5ms, 1ms, 0.05, 1'000'000}));
  EXPECT_EQ(scenario.steps.at(4).when->name, "a/broker-2");
  EXPECT_EQ(scenario.expect.at(3).quantity, (Quantity{"a/orders.v2", "lost"}));
  EXPECT_EQ(scenario.expect.at(5).quantity, (Quantity{"shop", "errors.NOT_ENOUGH_REPLICAS"}));
  EXPECT_EQ(scenario.expect.at(6).bound.max, 4'999'999);
}

TEST(Verbs, EachIsReadWrittenBackAndDescribed) {
  const Scenario scenario = read(every_key(), never_run);
  const Scenario again = read(write_scenario(scenario), never_run);
  const std::string schema = scenario_schema();
  const std::string manual = file_text("docs/scenarios.md");
  for (const VerbRow& row : all_verbs()) {
    const std::string name{row.name};
    SCOPED_TRACE(name);
    EXPECT_TRUE(Verb{name} == row) << "an earlier row has this name";
    const auto step = std::ranges::find(scenario.steps, Verb{row}, &Step::verb);
    ASSERT_NE(step, scenario.steps.end()) << "every_key.yaml lacks it";
    EXPECT_THAT(step->text(), HasSubstr(name + ": "));
    EXPECT_EQ(std::ranges::count(again.steps, *step), 1);
    EXPECT_TRUE(schema.find("\"" + name + "\": {") != std::string::npos && schema.find(row.help) != std::string::npos);
    EXPECT_TRUE(manual.find("`" + name + "`") != std::string::npos ||
                manual.find("`" + name + ":") != std::string::npos);
  }
}

TEST(Writer, WritesWhatReadsBackTheSame) {
  const Scenario scenario = read(every_key(), never_run);
  EXPECT_EQ(read_scenario(write_scenario(scenario), "/another/folder/s.yaml", never_run).scenario, scenario);
  for (const BuiltIn& built_in : library()) {
    for (const bool fixed : {false, true}) {
      const Scenario original = read_scenario(built_in.text, std::string{built_in.name}, {.fixed = fixed}).scenario;
      EXPECT_EQ(read(write_scenario(original)), original);
    }
  }
}

// The release of every_key.yaml has none.
TEST(Writer, KeepsTheSettingsOfGroups) {
  const Scenario scenario = read(R"(
groups: {billing: {config: {consumer.session.timeout.ms: 50s}}}
consumers: {billing: {topics: [orders]}}
steps: [{alter_config: {group: billing, config: {consumer.heartbeat.interval.ms: 6s}, unset: [consumer.session.timeout.ms]}}]
)");
  EXPECT_EQ(scenario.groups.at(0).settings.integer("consumer.session.timeout.ms"), 50'000);
  EXPECT_EQ(read(write_scenario(scenario)), scenario);
}

TEST(Writer, KeepsAnyText) {
  Scenario scenario = read(orders);
  scenario.producers[0].keys = {"~",
                                "Null",
                                "- a",
                                "-",
                                "---",
                                "...",
                                " x",
                                "a: b",
                                "#",
                                "*a",
                                "<<",
                                "'\"\\",
                                "a\nb\r\t",
                                "\x1b[2J",
                                "\u00a0\u0085é😀",
                                std::string(1, '\0')};
  for (const std::string& key : scenario.producers[0].keys) scenario.producers[0].headers.emplace_back(key, key);
  EXPECT_EQ(read(write_scenario(scenario)), scenario);
}

// Whatever is done to a file, the reader either refuses it or makes a scenario that it can write and read again.
TEST(Reader, SurvivesDamagedFiles) {
  const std::string whole = every_key();
  constexpr std::string_view noise = " \n\t:,{}[]\"'-#&*!|>.09azZ/\xff";
  sim::Random random{1, "damage"};
  for (int round = 0; round < 60; ++round) {
    std::string text = whole;
    const size_t at = random.below(text.size());
    const size_t length = random.below(4);
    text.replace(at, length, random.below(2), noise[random.below(noise.size())]);
    if (!refusal(text, never_run).starts_with("accepted")) continue;
    const Scenario scenario = read(text, never_run);
    ASSERT_EQ(read(write_scenario(scenario), never_run), scenario) << "round " << round;
  }
}

TEST(Reader, TakesFilesAsPeopleSaveAndTypeThem) {
  const std::string clean =
      "kafka: '2.8'\n" + orders + "steps:\n  - {at: 90s, power_off: leader of orders-0}\nexpect: {lost: '> 0'}\n";
  const auto with_line_ends = [&](const std::string& end) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? end : std::string{c};
    return text;
  };
  std::string utf16 = "\xff\xfe";
  for (const char c : with_line_ends("\r\n")) utf16 += {c, '\0'};
  for (const std::string& text :
       {with_line_ends("\r\n"), with_line_ends("\r"), with_line_ends("  \n\n"), "\xef\xbb\xbf" + clean, utf16,
        "---\n" + clean + "...\n", clean + "---\n", "# caf\xe9\n" + clean, clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(read(text), read(clean));
  }
  EXPECT_EQ(read("Kafka: 2.8\n"
                 "x-topic: &topic {Partitions: '2', REPLICAS: 1}\n"
                 "Topics: {orders: {<<: *topic, REPLICAS: 3.0}}\n"
                 "producers: {shop: {topic: ' orders ', send: ASYNC}}\n"
                 "consumers: {billing: {topics: orders}}\n"
                 "steps: [{at: 1m 30 s, Power-Off: Leader  of  orders-0}]\n"
                 "expect: {LOST: '>0'}\n"),
            read(clean));
}

TEST(Reader, RefusesWhatItCouldMisread) {
  expect_refused({
      {"", "1:1:", "empty"},
      {"cluster: {brokers: 1}\ncluster: {brokers: 2}", "2:1:", "duplicate key 'cluster'"},
      {"cluster: {brokers: 1, Brokers: 2}", "1:23:", "duplicate key"},
      {"cluster: {config: {num.partitions: 1, Num.Partitions: 2}}", "1:39:", "duplicate setting"},
      {"name: a\n---\nname: b", "3:1:", "second YAML document"},
      {"about: \"open\nexpect: {lost: 1}\n", "1:8:", "quote is not closed"},
      {"name: a\n\x1a", "2:1:", "control character"},
      {"name: caf\xe9", "1:7:", "UTF-8"},
      {"kafka: 2.10", "1:8:", "unknown Kafka release '2.10'"},
      {"until: 30", "1:8:", "no unit"},
      {"seed: 18446744073709551616", "1:7:", "limit"},
      {"seed: -1", "1:7:", "not a seed"},
      {"producers: {shop: {topic: t, count: 1,000}}", "1:39:", "without commas"},
      {"producers: {shop: {topic: t, count: }}", "1:30:", "missing"},
      {"cluster: {brokers:3}", "1:11:", "a colon and a space"},
      {"cluster:\n\tbrokers: 3\n", "2:", "tab"},
      {"cluster:\n\u00a0\u00a0brokers: 3\n", "2:", "non-breaking"},
      {"name:\u00a0a\nabout: b\n", "2:", "non-breaking"},
      {"```yaml\nname: a\n```\n", "1:1:", "Markdown"},
      {"expect:\n  lost: > 0\n", "2:", "needs quotes"},
      {"expect:\n  lost: >5\n", "2:", "needs quotes"},
      {"expect:\n  lost: != 5\n", "2:", "quotes"},
      {"expect: {lost: 5-9}", "1:16:", "two dots"},
      {"expect: {lost: 9..5}", "1:16:", "backwards"},
      {"expect: {max_ack_time: '< 5'}", "1:24:", "no unit"},
      {"name: a\n,", "2:", "broken YAML"},
      {"cluster: {brokers: 3", "1:", "not closed"},
      {"- a", "1:1:", "not a list"},
  });
}

TEST(Reader, NamesTheNearestValidName) {
  expect_refused({
      {"brokers: 3", "1:1:", "goes under 'cluster'"},
      {"producers: {shop: {topic: t, acks: all}}", "1:30:", "go under 'config'"},
      {"producers: {shop: {topic: t, config: {idempotence: true}}}", "1:39:", "did you mean 'enable.idempotence'?"},
      {orders + "expect: {order-0.end: 0}", "4:10:", "did you mean 'orders-0'?"},
      {"clustr: {}", "1:1:", "did you mean 'cluster'?"},
      {"bugs: {KIP-1O1: true}", "1:8:", "did you mean 'KIP-101'?"},
      {"topics: {t: {config: {retention.m: 1}}}", "1:23:", "did you mean 'retention.ms'?"},
      {"topics: {orders: {}}\nproducers: {shop: {topic: order}}", "2:27:", "did you mean 'orders'?"},
      {"producers: {shop: {topic: t, send: synch}}", "1:36:", "did you mean 'sync'?"},
      {orders + "steps: [{kil: shop}]", "4:10:", "did you mean 'kill'?"},
      {orders + "steps: [{kill: brokr-1}]", "4:16:", "did you mean 'broker-1'?"},
      {orders + "steps: [{kill: leader of order-0}]", "4:16:", "did you mean 'orders-0'?"},
      {orders + "steps: [{kill: leader of orders-2}]", "4:16:", "the last one is 'orders-1'"},
      {orders + "steps: [{when: shop.ackd > 1, kill: shop}]", "4:16:", "did you mean 'acked'?"},
      {orders + "steps: [{intercept: {api: Produse, do: drop-request}}]", "4:27:", "did you mean 'Produce'?"},
      {orders + "expect: {biling.skipped: 0}", "4:10:", "did you mean 'billing'?"},
      {orders + "expect: {errors.NOT_ENOUGH_REPLICA: 0}", "4:10:", "did you mean 'NOT_ENOUGH_REPLICAS'?"},
      {orders + "fix: {topics: {order: {replicas: 1}}}", "4:16:", "did you mean 'orders'?"},
      {orders + "fix: {producers: {shop: {config: {ack: 1}}}}", "4:35:", "did you mean 'acks'?"},
  });
}

TEST(Reader, RefusesWhatCannotWork) {
  expect_refused({
      {"topics: {t: {replicas: 4}}", "1:24:", "only 3 brokers"},
      {"topics: {t: {assignment: [[1, 4]]}}", "1:31:", "no broker 4"},
      {"topics: {t: {partitions: 2, assignment: [[1]]}}", "1:41:", "lists 1 partitions"},
      {"topics: {'../t': {}}", "1:10:", "cluster"},
      {"topics: {t: {}}\nproducers: {t: {topic: t}}", "2:13:", "already the name of a topic"},
      {"cluster: {config: {replica.fetch.wait.max.ms: 1m}}", "1:20:", "must not exceed replica.lag.time.max.ms"},
      {"cluster: {mode: zookeeper}", "1:17:", "no such mode"},
      {"cluster: {controllers: 2}", "1:24:", "1, 3, 5 or combined"},
      {"producers: {p: {topic: t, config: {acks: 1, enable.idempotence: true}}}", "1:13:", "acks"},
      {"kafka: 0.10.2\nproducers: {p: {topic: t, transaction: {}}}", "2:40:", "0.11"},
      {orders + "steps: [{kill: shop, stop: shop}]", "4:", "one verb"},
      {orders + "steps: [{at: 1s, after: 1s, kill: shop}]", "4:25:", "cannot both"},
      {orders + "steps: [{heal: all, for: 1s}]", "4:26:", "cannot be undone"},
      {orders + "steps: [{when: lost > 1, kill: shop}]", "4:16:", "once the run has ended"},
      {orders + "expect: {shop.skipped: 0}", "4:10:", "cannot be taken for 'shop'"},
      {"producers: {p: {topic: t, records: [{partition: 1}]}}", "1:49:", "the last one is 't-0'"},
      {"programs: {shop: {run: [kcat]}}", "1:12:", "--allow-exec"},
      {"format: 2", "1:9:", "not supported"},
  });
}

TEST(Reader, ReadsAServiceWithItsSurroundings) {
  const Scenario scenario = read(every_key(), never_run);
  EXPECT_EQ(with_id(*scenario.find_producer("feed")->value, "feed-7"), R"({"id": "feed-7", "amount": 10})");
  EXPECT_THAT(scenario.find_database("db")->config, ElementsAre(testing::Pair("synchronous_commit", "off")));
  EXPECT_EQ(scenario.find_program("api")->stop_signal, SIGINT);
  EXPECT_THAT(scenario.hosts_called("API.example.com"), ElementsAre("api-1", "api-2"));
  EXPECT_THAT(scenario.hosts_called("api-2"), ElementsAre("api-2"));
  EXPECT_THAT(scenario.hosts_called("feeder"), ElementsAre("feeder"));
  EXPECT_EQ(scenario.find_caller("web")->port, 8080);
  EXPECT_EQ(scenario.find_caller("reader")->url(), "http://api:80/?order={id}");
  EXPECT_EQ(scenario.checks.at(0).in, "api-2");
}

TEST(Reader, RefusesSlipsAroundAService) {
  const std::string shop = "programs: {shop: {run: [sh], instances: 2}}\n";
  expect_refused({
      {"databases: {db: {kind: redis}}", "1:13:", "--allow-exec"},
      {"checks: {sum: {run: [sh]}}", "1:10:", "--allow-exec"},
      {"databases: {db: {kind: postgress}}", "1:24:", "did you mean"},
      {"databases: {db: {kind: redis, config: {dir: /tmp}}}", "1:40:", "Klamm sets it"},
      {"databases: {db: {kind: postgres, init: create table t ();}}", "1:40:", "name a file"},
      {"databases: {db: {kind: redis, names: [localhost]}}", "1:39:", "own host"},
      {"databases: {db: {kind: redis, names: [broker-1]}}", "1:13:", "already the name of a host"},
      {"databases: {db: {kind: redis, names: [x]}, other: {kind: redis, names: [X]}}", "1:73:", "a name of db"},
      {"databases: {db: {kind: redis}}\nexpect: {db.lost: 0}", "2:10:", "has no counts"},
      {"producers: {p: {topic: t, value: {id: {id}}}}", "1:34:", "single quotes"},
      {"producers: {p: {topic: t, size: 5, value: x}}", "1:43:", "cannot both"},
      {"programs: {p: {run: [sh], input: {}, restart: always}}", "1:47:", "on-failure"},
      {"programs: {p: {run: [sh], input: {}, instances: 2}}", "1:49:", "'input'"},
      {shop + "callers: {web: {post: 'http://localhost:80/'}}", "2:23:", "'http://shop'"},
      {shop + "callers: {web: {post: 'http://shopp/'}}", "2:23:", "did you mean 'shop'"},
      {shop + "callers: {web: {post: 'https://shop/'}}", "2:23:", "plain HTTP"},
      {shop + "callers: {web: {post: 'http://shop:99999/'}}", "2:23:", "65535"},
      {shop + "callers: {web: {post: 'http://shop/', topic: t}}", "2:46:", "{id}"},
      {shop + "callers: {web: {count: 5}}", "2:11:", "'post'"},
      {shop + "checks: {sum: {run: [sh], in: shop}}", "2:31:", "'shop-1'"},
      {shop + "checks: {sum: {run: [sh], in: shp}}", "2:31:", "did you mean 'shop'"},
      {shop + "steps: [{kill: shop-3}]", "2:16:", "unknown target"},
  });
}

TEST(Reader, RefusesWhatIsPastALimit) {
  std::string laughs = "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n";
  std::string many_topics = "topics:\n";
  for (int i = 1; i < 12; ++i) {
    many_topics += "  t" + std::to_string(i) + ": {partitions: 10000}\n";
    laughs += "x-" + std::to_string(i) + ": &a" + std::to_string(i) + " [" +
              repeated("*a" + std::to_string(i - 1) + ", ", 9) + "]\n";
  }
  for (const std::string& text : std::initializer_list<std::string>{
           laughs, "x-a: &a [*a]", "about: " + repeated("[", 5000), repeated("- ", 5000),
           repeated("# padding\n", 200'000), "cluster: {brokers: 1000000}",
           "cluster: {config: {num.partitions: 2000000}}", "topics: {t: {partitions: 2000000}}", many_topics,
           "producers: {p: {topic: t, count: 99999999999}}", "producers: {p: {topic: t, count: 1000000, size: 1MB}}",
           "producers: {p: {topic: t, count: 1000000, every: 1d}}", "consumers: {c: {topics: [t], instances: 2000}}",
           "steps: [{skip: 3000d}, {skip: 3000d}]", "until: 99999d"}) {
    EXPECT_THAT(refusal(text), HasSubstr("limit")) << text.substr(0, 80);
  }
}

TEST(Reader, NeverShowsASecret) {
  for (const std::string config :
       {"{sasl.jaas.config: 'x required password=\"hunter2\";'}", "{ssl.key.pasword: hunter2}",
        "{ssl.key.password: a,hunter2}", "{ssl.key.password=hunter2}", "{ssl.key.password:hunter2}",
        "ssl.key.password=hunter2", "{ssl.key.password: !hunter2 }", "{ssl.key.password: *hunter2}",
        "{ssl.key.password: hunter2, ssl.key.password: hunter2}", "{acks: 'all password=hunter2'}",
        "{bootstrap.servers: 'me:hunter2@host'}", "{ssl.key.pasword=hunter2}"}) {
    EXPECT_THAT(refusal("producers: {p: {topic: t, config: " + config + "}}"), Not(HasSubstr("hunter2")));
  }
}

TEST(Reader, WarnsOfSettingsWithNoEffect) {
  const ParsedScenario reading = read_scenario(
      "kafka: 1.1\nproducers:\n  p: {topic: t, config: {ssl.key.password: hunter2, delivery.timeout.ms: 1m}}",
      "s.yaml");
  EXPECT_THAT(reading.warnings,
              ElementsAre("s.yaml:3:26: warning: Klamm does not model 'ssl.key.password', so it has no effect",
                          "s.yaml:3:53: warning: Kafka 1.1 ignores 'delivery.timeout.ms'; it was added in 2.1"));
}

TEST(Fix, MergesMapsAndReplacesTheRest) {
  const std::string file =
      "producers: {shop: {topic: t, count: 5, keys: [a, b], config: {acks: 1, retries: 0, linger.ms: 9}}}\n"
      "steps: [{kill: broker-1}]\nexpect: {lost: 1, dropped: 2}\n"
      "fix:\n  Producers: {shop: {keys: [c], config: {ACKS: all, retries: unset}}}\n  steps: []\n  expect: {lost: 0}\n";
  EXPECT_EQ(
      read(file, {.fixed = true}),
      read("producers: {shop: {topic: t, count: 5, keys: [c], config: {acks: all, linger.ms: 9}}}\nexpect: {lost: 0}"));
  EXPECT_EQ(read(file).expect.size(), 2U);
}

TEST(Overrides, WinOverTheFileAndItsFix) {
  const Overrides overrides{
      .fixed = true,
      .kafka = "2.8",
      .bugs = {"kip-101", "KIP-211=off"},
      .settings = {"shop:acks=0", "cluster:num.partitions=2", "orders:retention.ms=1d", "shop:ssl.key.password=x"}};
  const ParsedScenario reading =
      read_scenario(orders + "bugs: {KIP-211: true}\nfix: {kafka: 3.9, producers: {shop: {config: {acks: all}}}}",
                    "s.yaml", overrides);
  const Scenario& scenario = reading.scenario;
  EXPECT_EQ(scenario.kafka.name(), "2.8");
  EXPECT_THAT(scenario.bugs, ElementsAre(BugSwitch{"KIP-101", true}, BugSwitch{"KIP-211", false}));
  EXPECT_EQ(scenario.producers[0].settings.text("acks"), "0");
  EXPECT_EQ(scenario.clusters[0].settings.integer("num.partitions"), 2);
  EXPECT_EQ(scenario.topics[0].settings.duration("retention.ms"), 24h);
  EXPECT_THAT(reading.applied.settings, Not(testing::Contains(HasSubstr("password"))));
  EXPECT_EQ(refusal(orders, {.settings = {"shp:acks=1"}}), "--set: s.yaml has no target 'shp'; did you mean 'shop'?");
  EXPECT_THAT(refusal(orders, {.settings = {"acks=1"}}), HasSubstr("TARGET:KEY=VALUE"));
}

}  // namespace
}  // namespace klamm::scenarios
