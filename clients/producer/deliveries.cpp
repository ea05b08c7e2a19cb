#include "clients/producer/deliveries.h"

namespace klamm::clients {

namespace events = protocol::events;

namespace {

void show_success(Delivery& delivery) {
  if (std::exchange(delivery.outwaited, false)) delivery.host.emit(events::WaitRanOut{delivery.send, 1});
}

}  // namespace

bool wait_until(sim::Host& host, sim::Signal& signal, sim::Instant deadline) {
  if (host.now() >= deadline) return false;
  if (deadline.time_since_epoch() >= sim::forever) {
    signal.wait();
  } else {
    signal.wait_for(deadline - host.now(), sim::TimerKind::deadline);
  }
  return true;
}

DeliveryPtr Deliveries::open(const ProducerRecord& record, sim::Name topic, SendCallback callback) {
  DeliveryPtr delivery = std::make_shared<Delivery>(host_);
  delivery->send = host_.next_serial();
  delivery->sent_at = host_.now();
  delivery->value_bytes = record.value ? record.value->size() : 0;
  delivery->callback = std::move(callback);
  recent_.push_back(delivery);
  ++open_count_;
  open_value_bytes_ += delivery->value_bytes;
  host_.emit(events::RecordSent{producer_, delivery->send, topic, record.number, record.input.partition,
                                record.input.offset, record.input.leader_epoch, events::content_hash(record.key),
                                events::content_hash(record.value)});
  return delivery;
}

void Deliveries::succeed(Delivery& delivery, protocol::Offset offset, protocol::Timestamp log_append_time) {
  if (delivery.done) return;
  delivery.result.metadata.offset = offset;
  if (log_append_time != protocol::no_timestamp) delivery.result.metadata.timestamp = log_append_time;
  host_.emit(events::RecordAcked{delivery.send, offset});
  if (delivery.callback) show_success(delivery);
  settle(delivery);
}

void Deliveries::fail(Delivery& delivery, SendFailure failure, const ClientError& error) {
  if (delivery.done) return;
  delivery.result.error = error;
  host_.emit(events::RecordFailed{delivery.send, failure, host_.intern(error.name())});
  if (delivery.callback) host_.emit(events::FailureSeen{delivery.send});
  settle(delivery);
}

void Deliveries::fail_all(SendFailure failure, const ClientError& error) {
  for (const DeliveryPtr& delivery : std::deque{recent_}) fail(*delivery, failure, error);
}

void Deliveries::settle(Delivery& delivery) {
  delivery.done = true;
  --open_count_;
  open_value_bytes_ -= delivery.value_bytes;
  if (delivery.callback) std::exchange(delivery.callback, nullptr)(delivery.result);
  delivery.settled.notify();
  while (!recent_.empty() && recent_.front()->done) recent_.pop_front();
  settled_.notify();
}

void Deliveries::await_all() {
  if (recent_.empty()) return;
  const int64_t last = recent_.back()->send;
  while (!recent_.empty() && recent_.front()->send <= last) settled_.wait();
}

bool SendFuture::done() const { return delivery_->done; }

SendResult SendFuture::wait(sim::Duration timeout) const {
  sim::Host& host = delivery_->host;
  const sim::Instant deadline = host.now() + timeout;
  while (!delivery_->done && wait_until(host, delivery_->settled, deadline)) {
  }
  SendResult result = delivery_->result;
  if (!delivery_->done) {
    result.error.emplace(Failure::timeout, "the send has no outcome yet");
    if (!std::exchange(delivery_->outwaited, true)) host.emit(events::WaitRanOut{delivery_->send, 0});
  }
  if (result.error) {
    host.emit(events::FailureSeen{delivery_->send});
  } else {
    show_success(*delivery_);
  }
  return result;
}

RecordMetadata SendFuture::get(sim::Duration timeout) const {
  const SendResult result = wait(timeout);
  if (result.error) throw ClientError{*result.error};
  return result.metadata;
}

}  // namespace klamm::clients
