// A cluster with a topic `orders`, and applications written as plain functions.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>

#include "clients/consumer/consumer.h"
#include "clients/producer/producer.h"
#include "scenarios/run/world/simulation.h"

namespace klamm::clients {

class ConsumerFixture : public testing::Test {
 protected:
  using Stated = std::map<std::string, std::string>;
  using Offsets = std::vector<protocol::Offset>;

  void start_cluster(int32_t partitions = 1, int32_t brokers = 1, const Stated& topic_config = {}) {
    protocol::Settings settings;
    settings.set("offsets.topic.num.partitions", "1");
    settings.set("transaction.state.log.num.partitions", "1");
    kafka = &simulation.add_cluster({.brokers = brokers, .settings = settings});
    simulation.create_topics(
        *kafka, {{.name = "orders", .partitions = partitions, .replicas = brokers, .config = topic_config}});
  }

  ClientConfig config_of(protocol::Scope scope, const Stated& stated, protocol::Release release = {4, 2, 0}) const {
    protocol::Settings settings{scope, release};
    if (scope != protocol::Scope::producer) {
      settings.set("group.id", "billing");
      settings.set("auto.offset.reset", "earliest");
    }
    for (const auto& [name, value] : stated) settings.set(name, value);
    protocol::Rules rules{release};
    rules.set(protocol::Rule::librdkafka, scope == protocol::Scope::librdkafka);
    return kafka->client_config(settings, rules, "test");
  }
  ClientConfig java(const Stated& stated = {}, protocol::Release release = {4, 2, 0}) const {
    return config_of(protocol::Scope::consumer, stated, release);
  }

  sim::Host& start(sim::Host::Main main) {
    sim::Host& host = simulation.world().add_host("app-" + std::to_string(++hosts_), std::move(main));
    host.start();
    return host;
  }
  // To its end.
  void run(sim::Host::Main main) {
    const sim::Host& host = start(std::move(main));
    ASSERT_TRUE(simulation.run_until([&] { return !host.running(); }, 30min));
  }

  // One batch for each record.
  void produce(int count, protocol::PartitionIndex partition = 0) {
    run([=, this](sim::Host& host) {
      Producer producer{host, config_of(protocol::Scope::producer, {})};
      for (int number = 0; number < count; ++number) {
        producer.send({.topic = "orders", .value = std::to_string(number), .partition = partition}).get();
      }
    });
  }

  // Polls until it has that many records, or none has come for a while.
  static Offsets read(Consumer& consumer, size_t count, int idle_polls = 10) {
    Offsets offsets;
    for (int idle = 0; offsets.size() < count && idle < idle_polls;) {
      const std::vector<ConsumerRecord> records = consumer.poll(1s);
      idle = records.empty() ? idle + 1 : 0;
      for (const ConsumerRecord& record : records) offsets.push_back(record.offset);
    }
    return offsets;
  }

  // The name of the ClientError that the call throws.
  template <class Call>
  static std::string error_of(const Call& call) {
    try {
      call();
    } catch (const ClientError& error) {
      return std::string{error.name()};
    }
    return "none";
  }

  const protocol::TopicPartition first{"orders", 0};
  const protocol::TopicPartition second{"orders", 1};
  world::Simulation simulation{1};
  world::Cluster* kafka = nullptr;

 private:
  int hosts_ = 0;
};

}  // namespace klamm::clients
