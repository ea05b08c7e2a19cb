// Pairs responses with their requests, and hands each to the writers or the readers.
#include "check/wire/wire_tap.h"

#include <algorithm>
#include <deque>
#include <variant>

#include "check/history/facts.h"
#include "check/wire/writers.h"
#include "protocol/headers.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/messages/txn_offset_commit.h"

namespace klamm::wire {

using protocol::ApiKey;

// A request whose response matters.
struct Awaited {
  ApiKey api;
  int16_t version;
  int32_t correlation_id;
  std::variant<std::monostate, Writers::Flight, protocol::EndTxnRequest> about{};
};

struct Tapped {
  Peer peer;
  std::deque<Awaited> awaited{};
};

namespace {

protocol::Reader reader_of(const sim::Bytes& frame) {
  protocol::Reader reader{frame};
  reader.int32();
  return reader;
}

}  // namespace

std::optional<std::string_view> header_id(const protocol::RecordView& record) {
  if (record.header_count == 0) return std::nullopt;
  for (const protocol::HeaderView& header : record.headers()) {
    if (header.key == "klamm-id") return header.value;
  }
  return std::nullopt;
}

struct WireTap::State {
  State(sim::World& world, const check::Facts& known, Identify identify, int64_t max_records)
      : facts(known),
        readers(world, known, labels),
        writers(world, known, labels, readers, std::move(identify), max_records) {}

  void on_request(int64_t connection, Tapped& tapped, protocol::Reader reader);
  void on_response(const Peer& peer, Awaited request, protocol::Reader reader);
  void on_offsets(const Peer& peer, const std::vector<protocol::OffsetFetchResponse::Topic>& offsets);

  const check::Facts& facts;
  Labels labels;
  Readers readers;
  Writers writers;
  std::map<std::string, std::map<protocol::Uuid, std::string>, std::less<>> topics;  // by cluster
  // Shared, since a call that is frozen at an event may outlast its connection.
  std::map<int64_t, std::shared_ptr<Tapped>> connections;
};

void WireTap::State::on_request(int64_t connection, Tapped& tapped, protocol::Reader reader) {
  using namespace protocol;
  const RequestHeader header = read_request_header(reader);
  const int16_t version = header.version;
  if (!api_info(header.api).supports(version)) return;
  const Peer& peer = tapped.peer;
  Awaited awaited{header.api, version, header.correlation_id};
  switch (header.api) {
    case ApiKey::produce: {
      const auto request = decode<ProduceRequest>(reader, version);
      awaited.about = writers.transmit(peer, connection, header.correlation_id, request);
      if (request.acks == 0) return;
      break;
    }
    case ApiKey::end_txn: awaited.about = decode<EndTxnRequest>(reader, version); break;
    case ApiKey::fetch: readers.fetches(peer.client, decode<FetchRequest>(reader, version).isolation_level != 0); break;
    case ApiKey::metadata:
    case ApiKey::offset_fetch:
    case ApiKey::list_offsets: break;
    case ApiKey::join_group:
      return readers.joins(peer.client, peer.scoped(decode<JoinGroupRequest>(reader, version).group_id));
    case ApiKey::consumer_group_heartbeat: {
      const auto heartbeat = decode<ConsumerGroupHeartbeatRequest>(reader, version);
      if (heartbeat.member_epoch == 0) readers.joins(peer.client, peer.scoped(heartbeat.group_id));
      if (heartbeat.member_epoch < 0) readers.leaves(peer.client);
      return;
    }
    case ApiKey::leave_group: return readers.leaves(peer.client);
    case ApiKey::offset_commit:
      return readers.commits(peer.client, peer.scoped(decode<OffsetCommitRequest>(reader, version).group_id));
    case ApiKey::txn_offset_commit:
      return readers.commits(peer.client, peer.scoped(decode<TxnOffsetCommitRequest>(reader, version).group_id));
    default: return;
  }
  tapped.awaited.push_back(std::move(awaited));
}

void WireTap::State::on_offsets(const Peer& peer, const std::vector<protocol::OffsetFetchResponse::Topic>& offsets) {
  for (const auto& topic : offsets) {
    for (const auto& each : topic.partitions) {
      if (each.error_code != protocol::ErrorCode::none) continue;
      readers.told_committed(peer.client, peer.partition(peer.topic(topic.name, topic.topic_id), each.partition_index),
                             each.committed_offset);
    }
  }
}

void WireTap::State::on_response(const Peer& peer, Awaited request, protocol::Reader reader) {
  using namespace protocol;
  const int16_t version = request.version;
  read_response_header(reader, request.api, version);
  switch (request.api) {
    case ApiKey::produce:
      return writers.answer(peer, std::get<Writers::Flight>(std::move(request.about)),
                            decode<ProduceResponse>(reader, version));
    case ApiKey::end_txn: {
      const auto& end = std::get<EndTxnRequest>(request.about);
      if (decode<EndTxnResponse>(reader, version).error_code != ErrorCode::none) return;
      return writers.end_transaction(peer.client, end.producer_id, end.producer_epoch, end.committed);
    }
    case ApiKey::metadata:
      for (const auto& topic : decode<MetadataResponse>(reader, version).topics) {
        if (topic.error_code == ErrorCode::none && topic.name) topics[peer.cluster_id][topic.topic_id] = *topic.name;
      }
      return;
    case ApiKey::offset_fetch: {
      const auto response = decode<OffsetFetchResponse>(reader, version);
      if (response.error_code == ErrorCode::none) on_offsets(peer, response.topics);
      if (response.groups.size() == 1 && response.groups.front().error_code == ErrorCode::none)
        on_offsets(peer, response.groups.front().topics);
      return;
    }
    case ApiKey::list_offsets:
      for (const auto& topic : decode<ListOffsetsResponse>(reader, version).topics) {
        for (const auto& each : topic.partitions) {
          if (each.error_code == ErrorCode::none && each.offset >= 0)
            readers.told_offset(peer.client, peer.partition(topic.name, each.partition_index), each.offset);
        }
      }
      return;
    default:
      for (const auto& topic : decode<FetchResponse>(reader, version).responses) {
        for (const auto& each : topic.partitions) {
          if (each.error_code != ErrorCode::offset_out_of_range) continue;
          readers.told_out_of_range(peer.client,
                                    peer.partition(peer.topic(topic.topic, topic.topic_id), each.partition_index));
        }
      }
  }
}

WireTap::WireTap(sim::World& world, const check::History& history, Identify identify, int64_t max_records)
    : state_(std::make_unique<State>(world, history.facts(), std::move(identify), max_records)) {}

WireTap::~WireTap() = default;

void WireTap::opened(sim::Host& client, int64_t connection, std::string_view cluster_id) {
  const std::string id{cluster_id};
  state_->connections[connection] = std::make_shared<Tapped>(Tapped{{client, id, state_->topics[id]}});
}

void WireTap::sent(int64_t connection, const sim::Bytes& frame) {
  const auto found = state_->connections.find(connection);
  if (found == state_->connections.end()) return;
  const std::shared_ptr<Tapped> tapped = found->second;
  try {
    state_->on_request(connection, *tapped, reader_of(frame));
  } catch (const protocol::MalformedMessage& error) {
    tapped->peer.client.log(sim::LogLevel::info, "a request is malformed: {}", error.what());
  }
}

void WireTap::received(int64_t connection, const sim::Bytes& frame) {
  const auto found = state_->connections.find(connection);
  if (found == state_->connections.end()) return;
  const std::shared_ptr<Tapped> tapped = found->second;
  std::deque<Awaited>& awaited = tapped->awaited;
  try {
    if (awaited.empty() || awaited.front().correlation_id != reader_of(frame).int32()) return;
    Awaited request = std::move(awaited.front());
    awaited.pop_front();
    state_->on_response(tapped->peer, std::move(request), reader_of(frame));
  } catch (const protocol::MalformedMessage& error) {
    tapped->peer.client.log(sim::LogLevel::info, "a response fits no request: {}", error.what());
  }
}

void WireTap::closed(int64_t connection) {
  const auto node = state_->connections.extract(connection);
  if (!node) return;
  for (const Awaited& request : node.mapped()->awaited) {
    if (const auto* flight = std::get_if<Writers::Flight>(&request.about)) state_->writers.abandon(*flight);
  }
}

void WireTap::report_sent(sim::Host& client, std::string_view id) { state_->writers.report_sent(client, id); }

void WireTap::report_failed(sim::Host& client, std::string_view id) { state_->writers.report_failed(client, id); }

bool WireTap::report_processed(sim::Host& client, std::string_view id) {
  return is_stored(id) && state_->readers.process(client, id) != check::none;
}

bool WireTap::is_stored(std::string_view id) const {
  return std::ranges::any_of(state_->labels.find(id), [this](const Labelled& each) {
    return state_->facts.records[each.record].last_copy != check::none;
  });
}

void WireTap::adopt(std::string_view id, int32_t record) {
  state_->labels[id].push_back({state_->facts.records[record].topic, record, check::none});
}

void WireTap::follow_reading(sim::Host& client) { state_->readers.follow(client); }

void WireTap::declare_output(sim::Host& client, sim::Name topic) { state_->writers.declare_output(client, topic); }

void WireTap::close_consumers() { state_->readers.all_leave(); }

std::vector<sim::Host*> WireTap::members_of(sim::Name group) const { return state_->readers.members_of(group); }

bool WireTap::saw_producers() const { return state_->writers.saw_any(); }

bool WireTap::saw_consumers() const { return state_->readers.saw_any(); }

bool WireTap::awaits_answers() const {
  return std::ranges::any_of(state_->connections, [](const auto& entry) {
    return std::ranges::any_of(entry.second->awaited, [](const Awaited& each) { return each.api == ApiKey::produce; });
  });
}

bool WireTap::is_past_limit() const { return state_->writers.is_past_limit(); }

}  // namespace klamm::wire
