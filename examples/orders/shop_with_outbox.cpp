// The shop without the bug. The write that accepts an order also records that it has yet to be published, and a new
// process begins with what is left of those. An order may then be published twice, which billing allows for.
#include <klamm/klamm.h>

#include "order_service.h"

void orders::shop_with_outbox(klamm::Host& host) {
  using namespace std::chrono_literals;
  klamm::Store database{host};
  klamm::Producer producer{host, {{"acks", "all"}}};

  const auto publish = [&](const std::string& order) {
    const int64_t number = std::stoll(order.substr(order.find('-') + 1));
    while (producer.send({.topic = "orders", .key = order, .number = number}).wait().error) host.sleep(1s);
    database.put(order, "published");
  };
  for (const auto& [order, status] : database.entries()) {
    if (status == "accepted") publish(order);
  }

  for (auto number = std::ssize(database.entries()) + 1; number <= order_count && !host.stop_requested(); ++number) {
    const std::string order = "order-" + std::to_string(number);
    database.put(order, "accepted");
    publish(order);
    host.sleep(50ms);
  }
  producer.close();
}
