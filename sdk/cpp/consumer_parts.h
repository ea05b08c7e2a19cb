// The inside of the public Consumer, which a transactional Producer needs too.
#pragma once

#include "clients/consumer/consumer.h"
#include "klamm/consumer.h"
#include "sdk/cpp/machine.h"

namespace klamm {

struct Consumer::Parts {
  Parts(sdk::Machine& owner, const Config& stated, const ClientOptions& options)
      : machine(owner),
        reports_work(options.reports_work),
        config(machine.introduce(protocol::Scope::consumer, stated, options)),
        consumer(machine.host(), config) {}
  ~Parts() { machine.hold(-held); }

  void hold(int64_t records) {
    machine.hold(records - std::exchange(held, records));
    machine.publish_backlog();
  }

  sdk::Machine& machine;
  bool reports_work;
  clients::ClientConfig config;
  clients::Consumer consumer;
  int64_t held = 0;  // what the last poll returned
};

}  // namespace klamm
