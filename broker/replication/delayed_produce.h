// The wait of one request until the ISR has its appends.
#pragma once

#include <vector>

#include "protocol/errors.h"
#include "protocol/types.h"
#include "sim/signal.h"

namespace klamm::broker {

class DelayedProduce;
class Partition;
struct LeaderAppend;

// One append, as its partition holds it until the high watermark passes.
struct PendingAck {
  DelayedProduce* request;
  Partition* partition;  // null once settled
  protocol::Offset required_offset;
  protocol::ErrorCode* outcome;

  void settle(protocol::ErrorCode error);
};

class DelayedProduce {
 public:
  DelayedProduce(sim::Host& host, size_t max_appends);
  ~DelayedProduce();

  // `outcome` gets the append's own error, if it has one. Else it reads REQUEST_TIMED_OUT until the partition settles
  // it, so it must stay where it is.
  void add(const LeaderAppend& append, protocol::ErrorCode& outcome);
  void wait(sim::Duration timeout);

 private:
  friend struct PendingAck;

  std::vector<PendingAck> acks_;
  size_t unsettled_ = 0;
  sim::Signal settled_;
};

}  // namespace klamm::broker
