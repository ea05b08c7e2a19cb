// Commits after the work, and recognises an order that it sees again.
#include <klamm/klamm.h>

#include "order_service.h"

void orders::billing(klamm::Host& host) {
  using namespace std::chrono_literals;
  klamm::Store charges{host};
  klamm::Consumer consumer{
      host, {{"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}, {.reports_work = true}};
  consumer.subscribe({"orders"});

  while (!host.stop_requested()) {
    try {
      const std::vector<klamm::ConsumerRecord> records = consumer.poll(1s);
      for (const klamm::ConsumerRecord& record : records) {
        const bool is_new = !charges.get(*record.key);
        if (is_new) charges.put(*record.key, "charged");
        consumer.report(record, is_new ? klamm::Outcome::processed : klamm::Outcome::deduplicated);
      }
      if (!records.empty()) consumer.commit_sync();
    } catch (const klamm::KafkaError& error) {
      host.note(error.what());
      host.sleep(1s);
    }
  }
  consumer.close();
}
