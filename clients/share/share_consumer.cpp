#include "clients/share/share_consumer.h"

#include <algorithm>

#include "clients/share/share_membership.h"
#include "clients/share/share_sessions.h"

namespace klamm::clients {

using RecordsByOffset = std::map<protocol::Offset, ConsumerRecord>;

// What the application has of one partition's delivery. Java's ShareInFlightBatch.
struct InFlightBatch : Acknowledgements {
  RecordsByOffset records{};  // until their acknowledgement is sent
  RecordsByOffset renewing{};
  RecordsByOffset renewed{};
  protocol::Offset undecodable = protocol::no_offset;
};

struct ShareConsumer::Parts : ConsumerContext {
  Parts(sim::Host& own_host, const ClientConfig& client_config, const ShareConfig& own, RecordDecoder own_decoder)
      : ConsumerContext(own_host, client_config), share(own), decoder(std::move(own_decoder)) {}

  Deadline api_deadline() const { return network.call_deadline(config.api_timeout); }
  void run_in_background();
  void handle_results(const std::function<void(const AcknowledgementResult&)>& also = nullptr);
  void accept_implicitly();
  std::vector<Acknowledgements> take_acknowledged();
  void commit_in_background(const std::vector<Acknowledgements>& acknowledgements);
  std::vector<ConsumerRecord> poll(const Deadline& deadline);
  std::vector<ConsumerRecord> take_renewed();
  void collect(std::vector<ConsumerRecord>& records);
  bool collect_from(AcquiredRecords& acquired, std::vector<ConsumerRecord>& records);

  const ShareConfig share;
  RecordDecoder decoder;
  Callback callback;
  std::vector<InFlightBatch> in_flight;
  CoordinatorLink coordinator{*this, [](bool /*found*/) {}};
  ShareMembership membership{*this, coordinator};
  ShareSessions sessions{*this, share, membership.member_id()};
  bool closing = false;
  bool is_in_callback = false;
  sim::Task background = host.spawn([this] { run_in_background(); });
};

void ShareConsumer::Parts::run_in_background() {
  for (;;) {
    membership.tend();
    sessions.tend();
    network.serve();
  }
}

void ShareConsumer::Parts::handle_results(const std::function<void(const AcknowledgementResult&)>& also) {
  for (const AcknowledgementResult& result : sessions.take_results()) {
    for (InFlightBatch& batch : in_flight) {
      if (batch.renewing.empty() || batch.partition != result.partition) continue;
      for (const auto& [offset, type] : result.offsets) {
        auto record = batch.renewing.extract(offset);
        if (record && !result.error) batch.renewed.insert(std::move(record));
      }
    }
    if (also) also(result);
    if (!callback) continue;
    // As in Java, what a callback throws is only logged.
    is_in_callback = true;
    try {
      callback(result);
    } catch (const std::exception& error) {
      host.log(sim::LogLevel::warn, "the acknowledgement callback failed: {}", error.what());
    }
    is_in_callback = false;
  }
}

void ShareConsumer::Parts::accept_implicitly() {
  if (share.acknowledges_explicitly) return;
  for (InFlightBatch& batch : in_flight) {
    for (const auto& [offset, record] : batch.records) batch.offsets.emplace(offset, AcknowledgeType::accept);
  }
}

std::vector<Acknowledgements> ShareConsumer::Parts::take_acknowledged() {
  std::vector<Acknowledgements> taken;
  for (InFlightBatch& batch : in_flight) {
    for (const auto& [offset, type] : batch.offsets) {
      auto record = batch.records.extract(offset);
      if (record && type == AcknowledgeType::renew) batch.renewing.insert(std::move(record));
    }
    batch.undecodable = protocol::no_offset;
    if (!batch.offsets.empty()) taken.push_back({batch.node, batch.partition, std::exchange(batch.offsets, {})});
  }
  std::erase_if(in_flight, [](const InFlightBatch& batch) {
    return batch.records.empty() && batch.renewing.empty() && batch.renewed.empty();
  });
  return taken;
}

void ShareConsumer::Parts::commit_in_background(const std::vector<Acknowledgements>& acknowledgements) {
  if (!acknowledgements.empty()) sessions.commit(acknowledgements, api_deadline());
}

std::vector<ConsumerRecord> ShareConsumer::Parts::take_renewed() {
  std::vector<ConsumerRecord> records;
  for (InFlightBatch& batch : in_flight) {
    for (const auto& [offset, record] : batch.renewed) records.push_back(record);
    batch.records.merge(batch.renewed);
  }
  return records;
}

std::vector<ConsumerRecord> ShareConsumer::Parts::poll(const Deadline& deadline) {
  std::vector<ConsumerRecord> records;
  for (bool has_asked = false;; has_asked = true) {
    membership.note_poll();
    handle_results();
    const std::vector<Acknowledgements> acknowledged = take_acknowledged();
    // Acknowledgements go with a fetch only if there is nothing to return without one.
    const bool is_renewing = !in_flight.empty();
    if (is_renewing) records = take_renewed();
    const bool has_news = is_renewing ? !records.empty() : !sessions.acquired().empty();
    if (has_news) commit_in_background(acknowledged);
    if (has_news && !is_renewing) {
      collect(records);
      for (const ConsumerRecord& record : records) {
        host.emit(protocol::events::RecordHanded{id, record.partition_name, record.offset, record.leader_epoch,
                                                 (host.now() - record.fetched_at).count()});
      }
    }
    if (!records.empty()) return records;
    // What it found were only gaps.
    if (has_news) commit_in_background(take_acknowledged());
    if (!has_asked) sessions.fetch(has_news ? std::vector<Acknowledgements>{} : acknowledged);
    if (network.expired(deadline)) return records;
    network.await_news(deadline, config.max_poll_interval / 2);
  }
}

void ShareConsumer::Parts::collect(std::vector<ConsumerRecord>& records) {
  std::deque<AcquiredRecords>& acquired = sessions.acquired();
  while (!acquired.empty() && records.size() < config.max_poll_records) {
    if (const protocol::ErrorCode error = acquired.front().error; error != protocol::ErrorCode::none) {
      if (!records.empty()) return;
      acquired.pop_front();
      throw ClientError(error);
    }
    if (!collect_from(acquired.front(), records)) return;
    acquired.pop_front();
  }
}

// Returns whether it has taken all. What cannot be read is thrown for once no records lie before it.
bool ShareConsumer::Parts::collect_from(AcquiredRecords& acquired, std::vector<ConsumerRecord>& records) {
  using Kind = AcquiredRecords::Entry::Kind;
  std::deque<AcquiredRecords::Entry>& entries = acquired.entries;
  InFlightBatch& batch = in_flight.emplace_back(InFlightBatch{{acquired.node, acquired.partition}});
  for (; !entries.empty(); entries.pop_front()) {
    const ConsumerRecord& record = entries.front().record;
    if (entries.front().kind == Kind::gap) {
      batch.offsets[record.offset] = AcknowledgeType::gap;
      continue;
    }
    if (entries.front().kind == Kind::corrupt) {
      if (!records.empty()) return false;
      for (; !entries.empty() && entries.front().kind == Kind::corrupt; entries.pop_front())
        batch.offsets[entries.front().record.offset] = AcknowledgeType::reject;
      throw ClientError(protocol::ErrorCode::corrupt_message);
    }
    if (entries.front().begins_batch && records.size() >= config.max_poll_records) return false;
    try {
      if (decoder) decoder(record);
    } catch (const ClientError& error) {
      if (!records.empty()) return false;
      const ConsumerRecord refused = record;
      entries.pop_front();
      batch.undecodable = refused.offset;
      batch.offsets[refused.offset] = AcknowledgeType::release;
      throw UndecodableRecord(refused, error.what());
    }
    batch.records.emplace(record.offset, record);
    records.push_back(record);
  }
  return true;
}

ShareConsumer::ShareConsumer(sim::Host& host, const ClientConfig& config, RecordDecoder decoder)
    : parts_(std::make_unique<Parts>(host, config, ShareConfig{config}, std::move(decoder))) {
  const ConsumerConfig& own = parts_->config;
  const sim::Name group = host.intern(protocol::events::scoped_name(config.cluster_id, own.group_id));
  // The group's settings are the brokers' to know.
  host.emit(protocol::events::ConsumerStarted{parts_->id, parts_->network.client().client_name(), group, 0, 0,
                                              protocol::events::OffsetReset::none, 0,
                                              sim::to_millis(own.max_poll_interval)});
}

ShareConsumer::~ShareConsumer() = default;

ShareConsumer::Parts& ShareConsumer::open() const {
  if (!parts_) throw ClientError(Failure::closed, "the consumer is closed");
  if (parts_->is_in_callback) throw ClientError(Failure::illegal_state, "a callback must not call its consumer");
  return *parts_;
}

void ShareConsumer::subscribe(std::vector<std::string> topics) {
  if (topics.empty()) return unsubscribe();
  open().subscriptions.set_topics(Subscriptions::Kind::by_group, std::move(topics));
}

void ShareConsumer::unsubscribe() {
  Parts& parts = open();
  parts.membership.leave();
  parts.subscriptions.set_topics(Subscriptions::Kind::none, {});
}

std::vector<ConsumerRecord> ShareConsumer::poll(sim::Duration timeout) {
  Parts& parts = open();
  parts.accept_implicitly();
  for (const InFlightBatch& batch : parts.in_flight) {
    if (std::ranges::any_of(batch.records, [&](const auto& entry) { return !batch.offsets.contains(entry.first); }))
      throw ClientError(Failure::illegal_state, "all records must be acknowledged in explicit acknowledgement mode");
  }
  if (parts.subscriptions.kind() == Subscriptions::Kind::none)
    throw ClientError(Failure::illegal_state, "poll() needs a subscribe() first");
  std::vector<ConsumerRecord> records = parts.poll(parts.network.poll_deadline(std::max(timeout, shortest_wait)));
  parts.network.end_poll();
  return records;
}

void ShareConsumer::wakeup() {
  if (parts_) parts_->network.wakeup();
}

void ShareConsumer::acknowledge(const protocol::TopicPartition& partition, protocol::Offset offset,
                                AcknowledgeType type) {
  Parts& parts = open();
  if (!parts.share.acknowledges_explicitly)
    throw ClientError(Failure::illegal_state, "acknowledge() needs share.acknowledgement.mode=explicit");
  if (type == AcknowledgeType::renew && !parts.share.can_renew)
    throw ClientError(Failure::illegal_state, "renewing a lock came in Kafka 4.2");
  InFlightBatch* holder = nullptr;
  // A poll may return a record twice, if its first lock ran out while it was buffered.
  for (InFlightBatch& batch : parts.in_flight) {
    if (batch.partition.name != partition || (!batch.records.contains(offset) && batch.undecodable != offset)) continue;
    if (holder == nullptr || holder->offsets.contains(offset)) holder = &batch;
  }
  if (holder == nullptr) throw ClientError(Failure::illegal_state, "the record cannot be acknowledged");
  holder->offsets[offset] = type;
}

std::vector<AcknowledgementResult> ShareConsumer::commit_sync() {
  Parts& parts = open();
  parts.handle_results();
  parts.accept_implicitly();
  const std::vector<Acknowledgements> acknowledged = parts.take_acknowledged();
  std::vector<AcknowledgementResult> results;
  if (acknowledged.empty()) return results;
  const Deadline deadline = parts.api_deadline();
  const int64_t number = parts.sessions.commit(acknowledged, deadline);
  if (!parts.network.await(deadline, [&] { return !parts.sessions.has_commits(); }))
    throw ClientError(Failure::timeout, "the acknowledgements were not answered within default.api.timeout.ms");
  parts.handle_results([&](const AcknowledgementResult& result) {
    if (result.commit == number) results.push_back(result);
  });
  return results;
}

void ShareConsumer::commit_async() {
  Parts& parts = open();
  parts.handle_results();
  parts.accept_implicitly();
  parts.commit_in_background(parts.take_acknowledged());
}

void ShareConsumer::set_callback(Callback callback) { open().callback = std::move(callback); }

std::optional<sim::Duration> ShareConsumer::lock_duration() const { return open().sessions.lock_duration(); }

void ShareConsumer::close(sim::Duration timeout) {
  if (!parts_ || parts_->closing) return;
  Parts& parts = open();
  parts.closing = true;
  const Deadline deadline = parts.network.call_deadline(std::min(timeout, parts.config.request_timeout));
  parts.sessions.close(parts.take_acknowledged(), deadline);
  parts.network.await(deadline, [&] { return !parts.sessions.has_commits(); });
  unsubscribe();
  parts.network.await(deadline, [&] { return !parts.coordinator.has_requests(); });
  parts.handle_results();
  sim::Host& host = parts.host;
  const protocol::events::ConsumerClosed closed{parts.id};
  parts_.reset();
  host.emit(closed);
}

}  // namespace klamm::clients
