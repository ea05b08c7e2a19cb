// What the tests of the checker ask of a history, and the damage that several of them do.
#pragma once

#include <string>

#include "tests/check/fake_cluster.h"

namespace klamm::check {

// Every harm above 0: "lost=2 unnoticed=2".
std::string harm(const FakeCluster& run, Settled settled = Settled::yes);
// The gravest of that kind.
Finding finding(const FakeCluster& run, Metric kind);
// Of that finding: "breaks PROMISE", or the waiver; either followed by the bug that is blamed.
std::string ruling(const FakeCluster& run, Metric kind);

void produce(FakeCluster& run, int64_t count);
// Broker 2 leads with a log that ends at `end`, and the others follow it.
void fail_over(FakeCluster& run, Offset end, const FakeCluster::Brokers& isr, events::Election election);

}  // namespace klamm::check
