// The shop with the bug. It has acks=all and an idempotent producer, and waits for every answer, and still loses
// orders: if the process dies between its two writes, the database has an order that Kafka never hears of.
#include <klamm/klamm.h>

#include "order_service.h"

void orders::shop_with_dual_write(klamm::Host& host) {
  using namespace std::chrono_literals;
  klamm::Store database{host};
  klamm::Producer producer{host, {{"acks", "all"}}};

  for (auto number = std::ssize(database.entries()) + 1; number <= order_count && !host.stop_requested(); ++number) {
    const std::string order = "order-" + std::to_string(number);
    database.put(order, "accepted");
    while (producer.send({.topic = "orders", .key = order, .number = number}).wait().error) host.sleep(1s);
    host.sleep(50ms);
  }
  producer.close();
}
