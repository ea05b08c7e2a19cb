#include "scenarios/workloads/producer_app.h"

#include <algorithm>
#include <deque>
#include <set>

#include "clients/producer/producer.h"
#include "clients/schemas/avro_serializer.h"
#include "protocol/events/application.h"
#include "scenarios/workloads/producer_records.h"

namespace klamm::scenarios {
namespace {

using clients::ClientError;
using clients::Failure;
using Action = OnError::Action;
using Send = ProducerSpec::Send;

constexpr sim::Instant never{sim::forever};
// Before a call that timed out is made again; max.block.ms may be 0.
constexpr sim::Duration call_pause = 10ms;

// What the application keeps in its own database, across restarts.
struct Progress {
  sim::Instant last_send;
  std::optional<sim::Instant> first_due;
  int64_t next_number = 1;
  // Written before a record is sent, and deleted once it is acknowledged or committed.
  std::set<int64_t> outbox;
};

class ProducerApp {
 public:
  ProducerApp(sim::Host& host, const ProducerSpec& spec, Progress& progress)
      : host_(host), spec_(spec), progress_(progress), wake_up_(host) {
    if (!progress_.first_due) progress_.first_due = host_.now();
    if (spec.schema) avro_.emplace(host, clients::AvroSchema{*spec.schema});
    for (const int64_t number : progress_.outbox) resends_.push_back({number, 0, host_.now()});
  }

  void run() {
    open_producer();
    if (spec_.transaction) {
      send_transactions();
    } else {
      send_records();
    }
    if (spec_.close == ProducerSpec::Close::flush) producer_->close();
    abandon();
    if (!gave_up_.empty()) host_.exit(gave_up_);
  }

  void stop() {
    stopping_ = true;
    wake_up_.notify();
  }

  // As when the process exits without closing its producer.
  void abandon() { producer_.reset(); }

 private:
  struct Attempt {
    int64_t number;
    int64_t failures;
    sim::Instant due;
  };

  void open_producer() {
    if (producer_) producer_->close();
    const clients::ClientConfig config{spec_.settings, spec_.rules, id_of_cluster(spec_.cluster)};
    producer_.emplace(host_, config, make_partitioner(spec_.partitioner));
    while (spec_.prefetch_metadata && !stopping_) {
      const auto error = attempt([this] { producer_->partition_count(without_cluster(spec_.topic)); });
      if (!error || error->failure() != Failure::timeout) break;
      sleep_until(host_.now() + call_pause);
    }
  }

  static std::optional<ClientError> attempt(const auto& call) {
    try {
      call();
      return std::nullopt;
    } catch (const ClientError& error) {
      return error;
    }
  }

  void wait_until(sim::Instant moment) {
    if (moment >= never) {
      wake_up_.wait();
    } else {
      wake_up_.wait_for(moment - host_.now(), sim::TimerKind::deadline);
    }
  }

  void sleep_until(sim::Instant moment) {
    while (!stopping_ && host_.now() < moment) wait_until(moment);
  }

  // A failure can be instant and for good, so with no stated backoff the pause doubles from 1 ms to about a minute.
  sim::Duration retry_pause(int64_t failures) const {
    if (spec_.on_error.backoff > 0s) return spec_.on_error.backoff;
    return 1ms * (1 << std::min<int64_t>(failures - 1, 16));
  }

  bool has_new_records() const {
    return progress_.next_number <= spec_.count && std::max(next_due(), host_.now()) <= progress_.last_send;
  }

  sim::Instant next_due() const {
    const int64_t index = progress_.next_number - 1;
    if (index > 0 && spec_.every >= sim::forever / index) return never;
    return *progress_.first_due + index * spec_.every;
  }

  int64_t take_new_record() {
    if (spec_.send == Send::outbox) progress_.outbox.insert(progress_.next_number);
    return progress_.next_number++;
  }

  // What to do after so many failures of one record or transaction.
  Action action_after(int64_t failures) const {
    if (spec_.send == Send::outbox && spec_.on_error.action == Action::ignore) return Action::retry;
    return spec_.on_error.after(failures);
  }

  void give_up(const ClientError& error) {
    if (!gave_up_.empty()) return;
    gave_up_ = error.name();
    host_.emit(protocol::events::ApplicationGaveUp{host_.intern(spec_.name), host_.intern(error.name())});
    stop();
  }

  void send_records() {
    // An application that acts on failures must stay until it has every outcome.
    const bool awaits_outcomes = spec_.close == ProducerSpec::Close::flush && action_after(0) == Action::retry;
    while (!stopping_) {
      const bool has_room = unanswered_ < spec_.max_pending.value_or(INT64_MAX);
      const bool held_by_resend = spec_.send == Send::sync && !resends_.empty();
      const sim::Instant resend_due = has_room && !resends_.empty() ? resends_.front().due : never;
      const sim::Instant new_due = has_room && has_new_records() && !held_by_resend ? next_due() : never;
      if (resend_due <= host_.now()) {
        const Attempt resend = resends_.front();
        resends_.pop_front();
        if (producer_->broken()) open_producer();
        send(resend);
      } else if (new_due <= host_.now()) {
        send({take_new_record(), 0, new_due});
      } else if (has_new_records() || !resends_.empty() || (awaits_outcomes && unanswered_ > 0)) {
        wait_until(std::min(resend_due, new_due));
      } else {
        return;
      }
    }
  }

  clients::SendFuture hand_over(int64_t number, clients::SendCallback callback = nullptr) {
    clients::ProducerRecord record = make_record(spec_, number);
    if (!avro_ || !record.value) return producer_->send(std::move(record), std::move(callback));
    const bool is_stated = !spec_.records.empty() && spec_.records[number - 1].value;
    const auto error = attempt([&] {
      record.value =
          avro_->serialize(record.topic, is_stated ? *record.value : avro_->schema().make_up(*record.value, number));
    });
    return error ? producer_->reject(record, *error, std::move(callback))
                 : producer_->send(std::move(record), std::move(callback));
  }

  // `on_result` is called at once, later or never, as the spec's `send` says.
  void send(int64_t number, clients::SendCallback on_result) {
    if (spec_.send == Send::sync) return on_result(hand_over(number).wait(spec_.wait.value_or(sim::forever)));
    hand_over(number, spec_.send == Send::fire_and_forget ? nullptr : std::move(on_result));
  }

  void send(const Attempt& attempt) {
    ++unanswered_;
    send(attempt.number, [this, attempt](const clients::SendResult& result) {
      const bool was_held = unanswered_-- == spec_.max_pending || !has_new_records();
      take_outcome(attempt, result);
      if (was_held || result.error) wake_up_.notify();
    });
  }

  void take_outcome(const Attempt& attempt, const clients::SendResult& result) {
    if (!result.error) {
      progress_.outbox.erase(attempt.number);
      return;
    }
    const int64_t failures = attempt.failures + 1;
    const Action action = action_after(failures);
    if (action == Action::retry) resends_.push_back({attempt.number, failures, host_.now() + retry_pause(failures)});
    if (action == Action::ignore) progress_.outbox.erase(attempt.number);
    if (action == Action::stop) give_up(*result.error);
  }

  // A transaction call that timed out may only be made again.
  std::optional<ClientError> call_until_answered(void (clients::Producer::*call)()) {
    for (;;) {
      auto error = attempt([&] { (*producer_.*call)(); });
      if (!error || error->failure() != Failure::timeout || stopping_) return error;
      sleep_until(host_.now() + call_pause);
    }
  }

  void send_transactions() {
    if (const auto error = call_until_answered(&clients::Producer::init_transactions))
      return stopping_ ? void() : give_up(*error);
    std::vector<int64_t> numbers{progress_.outbox.begin(), progress_.outbox.end()};
    int64_t failures = 0;
    while (!stopping_ && (has_new_records() || !numbers.empty())) {
      const std::optional<ClientError> error = transact(numbers);
      if (stopping_ && (error || !transaction_settled_)) return;
      if (error && !recover(*error, ++failures)) return;
      if (error && action_after(failures) == Action::retry) continue;
      for (const int64_t number : numbers) progress_.outbox.erase(number);
      numbers.clear();
      failures = 0;
    }
  }

  // Sends the given records again, fills the transaction up with new ones, and ends it.
  std::optional<ClientError> transact(std::vector<int64_t>& numbers) {
    const TransactionSpec& shape = *spec_.transaction;
    transaction_settled_ = false;
    if (auto error = attempt([this] { producer_->begin_transaction(); })) return error;
    send_error_.reset();
    for (size_t index = 0; index < numbers.size() || (std::ssize(numbers) < shape.size && has_new_records()); ++index) {
      if (index == numbers.size()) {
        sleep_until(next_due());
        if (stopping_) return std::nullopt;
        numbers.push_back(take_new_record());
      }
      send(numbers[index], [this](const clients::SendResult& result) {
        if (!send_error_) send_error_ = result.error;
      });
      if (send_error_) return send_error_;
    }
    sleep_until(host_.now() + shape.hold);
    if (stopping_ && shape.hold > 0s) return std::nullopt;

    const int64_t ordinal = (numbers.front() - 1) / shape.size + 1;
    const bool aborts = shape.abort_every > 0 && ordinal % shape.abort_every == 0;
    // An abort discards what is still buffered, and this one is meant to leave its records in the log.
    if (aborts) producer_->flush();
    if (send_error_) return send_error_;
    auto error =
        call_until_answered(aborts ? &clients::Producer::abort_transaction : &clients::Producer::commit_transaction);
    transaction_settled_ = !error;
    return error;
  }

  // Aborts a failed transaction. False if the application ends instead of going on.
  bool recover(const ClientError& error, int64_t failures) {
    const Action action = action_after(failures);
    const bool aborted = !producer_->broken() && !call_until_answered(&clients::Producer::abort_transaction);
    if (stopping_) return false;
    // A new producer would fence whoever has taken the id over, so only an application that insists makes one.
    if (action == Action::stop || (!aborted && action != Action::retry)) {
      give_up(error);
      return false;
    }
    if (action == Action::retry) sleep_until(host_.now() + retry_pause(failures));
    if (aborted) return true;
    open_producer();
    const auto refusal = call_until_answered(&clients::Producer::init_transactions);
    if (refusal && !stopping_) give_up(*refusal);
    return !refusal;
  }

  sim::Host& host_;
  const ProducerSpec& spec_;
  Progress& progress_;
  sim::Signal wake_up_;
  std::deque<Attempt> resends_;
  int64_t unanswered_ = 0;
  std::optional<ClientError> send_error_;
  bool transaction_settled_ = false;
  bool stopping_ = false;
  // The error's name.
  std::string gave_up_;
  std::optional<clients::AvroSerializer> avro_;
  std::optional<clients::Producer> producer_;
};

}  // namespace

sim::Host::Main producer_app(const ProducerSpec& spec, std::optional<sim::Instant> last_send) {
  return [spec, progress = std::make_shared<Progress>(Progress{last_send.value_or(never)})](sim::Host& host) {
    ProducerApp app{host, spec, *progress};
    sim::Task work = host.spawn([&] { app.run(); });
    const sim::Task shutdown_hook = host.spawn([&] {
      host.wait_for_stop();
      if (spec.close == ProducerSpec::Close::exit) {
        work.cancel();
        app.abandon();
      } else {
        app.stop();
      }
    });
    work.join();
  };
}

}  // namespace klamm::scenarios
