// The inside of the public Consumer, which a transactional Producer needs too, and what a ShareConsumer has of it.
#pragma once

#include "clients/consumer/consumer.h"
#include "klamm/consumer.h"
#include "sdk/cpp/machine.h"

namespace klamm {
namespace sdk {

// What the checker is told of either kind of consumer.
struct Reader {
  Reader(Machine& owner, const Config& stated, const ClientOptions& options, bool shares)
      : machine(owner),
        reports_work(options.reports_work),
        config(machine.introduce(protocol::Scope::consumer, stated, options, shares)) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { machine.hold(-held); }

  void hold(int64_t records) {
    machine.hold(records - std::exchange(held, records));
    machine.publish_backlog();
  }
  void report(const ConsumerRecord& record, Outcome outcome) const;

  Machine& machine;
  bool reports_work;
  clients::ClientConfig config;
  int64_t held = 0;  // what the last poll returned
};

}  // namespace sdk

struct Consumer::Parts : sdk::Reader {
  Parts(sdk::Machine& owner, const Config& stated, const ClientOptions& options)
      : Reader(owner, stated, options, false), consumer(machine.host(), config) {}

  clients::Consumer consumer;
};

}  // namespace klamm
