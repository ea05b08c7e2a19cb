#pragma once

#include <klamm/gtest.h>

namespace klamm::api_test {

// The message of what `call` throws.
inline std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline Cluster& small_cluster(World& world, int32_t brokers = 1) {
  Cluster& kafka =
      world.cluster({.brokers = brokers,
                     .config = {{"offsets.topic.num.partitions", "1"}, {"transaction.state.log.num.partitions", "1"}}});
  kafka.create_topic("orders", {.replicas = brokers});
  return kafka;
}

inline World::Main shop_of(int count, const Config& config = {}, const ClientOptions& options = {}) {
  return [=](Host& host) {
    Producer producer{host, config, options};
    for (int number = 1; number <= count; ++number) {
      producer.send({.topic = "orders", .value = std::to_string(number)});
      host.sleep(100ms);
    }
    producer.close();
  };
}

}  // namespace klamm::api_test
