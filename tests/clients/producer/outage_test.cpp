// Holds the producer against real Java clients in network outages. measured/Outages.java made the numbers.
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/clients/producer/stub_cluster.h"

namespace klamm::clients::test {
namespace {

Values split(const std::string& text, char separator) {
  Values parts;
  std::istringstream stream{text};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// release,silent_s,back_s,every_ms,size,partitions,settings,failed
int failures_in_outage(const Values& row, uint64_t seed) {
  constexpr sim::Duration pulled_at = 4100ms;
  const sim::Duration silent = std::stoi(row[1]) * 1s;
  const sim::Duration back = std::stoi(row[2]) * 1s;
  SettingList settings{{"acks", "all"}};
  for (const std::string& setting : split(row[6], ' '))
    settings.emplace_back(split(setting, '=')[0], split(setting, '=')[1]);

  StubCluster kafka{std::stoi(row[5]), 1, "0.11", seed};
  int failed = 0;
  kafka.run(producer_config(row[0], settings), [&](sim::Host& host, Producer& producer) {
    producer.partition_count("orders");
    const sim::Instant begin = host.now();
    kafka.after(pulled_at, [&] { kafka.silence(); });
    kafka.after(pulled_at + silent, [&] { kafka.reject(); });
    kafka.after(pulled_at + back, [&] { kafka.heal(); });
    for (sim::Duration due{}; due < pulled_at + back + 5s; due += std::stoi(row[3]) * 1ms) {
      if (begin + due > host.now()) host.sleep(begin + due - host.now());
      producer.send({.topic = "orders", .value = std::string(std::stoi(row[4]), 'x')},
                    [&](const SendResult& result) { failed += result.error ? 1 : 0; });
    }
    producer.close();
  });
  return failed;
}

TEST(Outage, CostsAsManyRecordsAsItDoesARealClient) {
  std::ifstream measured{"tests/clients/producer/measured/outages.csv"};
  std::string line;
  ASSERT_TRUE(std::getline(measured, line));
  int rows = 0;
  int left_to_chance = 0;
  for (; std::getline(measured, line); ++rows) {
    const Values row = split(line, ',');
    // A real client's clock decides ties, such as whether one more record joins a batch as it expires. And where a
    // batch is due just as the link returns, the jitter of the reconnect backoff decides, so some seed must agree.
    const auto agrees = [&](uint64_t seed) { return std::abs(failures_in_outage(row, seed) - std::stoi(row[7])) <= 1; };
    if (agrees(1)) continue;
    ++left_to_chance;
    uint64_t seed = 2;
    while (seed <= 20 && !agrees(seed)) ++seed;
    EXPECT_LE(seed, 20) << line << " gives " << failures_in_outage(row, 1);
  }
  EXPECT_GT(rows, 50);
  EXPECT_LT(left_to_chance, rows / 10);
}

TEST(Outage, NetworkPullCostsJava11Exactly201Records) {
  EXPECT_EQ(failures_in_outage(split("1.1,10,45,200,8,1,retries=1", ','), 1), 201);
}

}  // namespace
}  // namespace klamm::clients::test
