// What the tests of the checker ask of a history, and the damage that several of them do.
#pragma once

#include <string>

#include "tests/check/puppets.h"

namespace klamm::check {

// Every harm above 0: "lost=2 unnoticed=2".
std::string harm(const Puppets& run, Settled settled = Settled::yes);
// The gravest of that kind.
Finding finding(const Puppets& run, Metric kind);
// Of that finding: "breaks PROMISE", or the waiver; either followed by the bug that is blamed.
std::string ruling(const Puppets& run, Metric kind);

void produce(Puppets& run, int64_t count);
// Broker 2 leads with a log that ends at `end`, and the others follow it.
void fail_over(Puppets& run, int64_t end, const Puppets::Brokers& isr, events::Election election);

}  // namespace klamm::check
