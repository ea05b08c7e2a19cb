// Every send from its start to its outcome: tells the trace, the future and the callback.
#pragma once

#include <deque>
#include <memory>

#include "clients/producer/record.h"
#include "protocol/events/producer.h"
#include "sim/host.h"

namespace klamm::clients {

using protocol::events::SendFailure;

struct Delivery {
  explicit Delivery(sim::Host& owner) : host(owner), settled(owner) {}

  sim::Host& host;
  int64_t send = 0;
  sim::Instant sent_at;
  size_t value_bytes = 0;
  SendCallback callback;
  SendResult result;
  bool done = false;
  bool outwaited = false;  // the last that the application knows is that its wait ran out
  sim::Signal settled;
};

using DeliveryPtr = std::shared_ptr<Delivery>;

class Deliveries {
 public:
  explicit Deliveries(sim::Host& host) : host_(host), producer_(host.next_serial()), settled_(host) {}

  // What the trace calls this producer.
  int64_t producer() const { return producer_; }

  DeliveryPtr open(const ProducerRecord& record, sim::Name topic, SendCallback callback);
  // Each does nothing to a send that has its outcome.
  void succeed(Delivery& delivery, protocol::Offset offset, protocol::Timestamp log_append_time);
  void fail(Delivery& delivery, SendFailure failure, const ClientError& error);
  void fail_all(SendFailure failure, const ClientError& error);

  // Blocks until every send so far has its outcome.
  void await_all();
  size_t open_count() const { return open_count_; }
  size_t open_value_bytes() const { return open_value_bytes_; }

 private:
  void settle(Delivery& delivery);

  sim::Host& host_;
  int64_t producer_;
  // In order of sending, from the oldest that is still open.
  std::deque<DeliveryPtr> recent_;
  size_t open_count_ = 0;
  size_t open_value_bytes_ = 0;
  sim::Signal settled_;
};

// Waits for a notification or until `deadline`, which may be for ever. False if that has passed.
bool wait_until(sim::Host& host, sim::Signal& signal, sim::Instant deadline);

}  // namespace klamm::clients
