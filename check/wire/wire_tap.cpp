// Pairs responses with their requests, and hands each to the sends, the producers or the consumers.
#include "check/wire/wire_tap.h"

#include <algorithm>
#include <deque>

#include "check/history/fetching.h"
#include "check/history/queues.h"
#include "check/wire/group_traffic.h"
#include "check/wire/sends.h"
#include "protocol/events/consumer_protocol.h"
#include "protocol/headers.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/messages/share_fetch.h"
#include "protocol/messages/share_group_heartbeat.h"
#include "protocol/messages/txn_offset_commit.h"

namespace klamm::wire {

using protocol::ApiKey;

// What a program's group fetches from one broker, by partition. In a session, a request names only what has changed.
struct FetchPlace {
  protocol::Offset offset;
  bool is_sure;
};
using FetchPlaces = std::map<std::string, FetchPlace>;

// A request whose response matters.
struct Awaited {
  ApiKey api;
  int16_t version;
  int32_t correlation_id;
  // Of EndTxn and InitProducerId
  ProducerIdAndEpoch id_and_epoch{};
  bool commits = false;
  std::shared_ptr<FetchPlaces> places{};  // of a Fetch
};

struct Tapped {
  Peer peer;
  sim::HostId broker;
  std::deque<Awaited> awaited{};
};

namespace {

protocol::Reader reader_of(const sim::Bytes& frame) {
  protocol::Reader reader{frame};
  reader.int32();
  return reader;
}

// Every assignor's metadata begins with a version and the topics.
std::vector<std::string> subscription_in(const protocol::JoinGroupRequest& join) {
  std::vector<std::string> topics;
  if (join.protocol_type != "consumer" || join.protocols.empty()) return topics;
  const sim::Bytes& metadata = join.protocols.front().metadata;
  std::string_view rest{reinterpret_cast<const char*>(metadata.data()), metadata.size()};
  const auto take = [&](size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto number = [&](size_t size) {
    size_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  };
  take(sizeof(int16_t));
  for (size_t left = number(sizeof(int32_t)); left > 0 && !rest.empty(); --left)
    topics.emplace_back(take(number(sizeof(int16_t))));
  return topics;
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
  State(sim::World& watched, check::History& history, check::Source seen_as, Identify identify)
      : world(watched),
        facts(history.facts()),
        sources(history.sources()),
        source(seen_as),
        by_id(facts),
        traffic(facts),
        producers(world),
        consumers(world, facts, by_id),
        sends(facts, by_id, producers, consumers, std::move(identify)) {}

  void note_report(const sim::Host& client, check::Side side) {
    sources.add_real_client(client.id());
    sources.declare(source == check::Source::wire ? check::Source::reports : source, side);
  }
  void joins(const Peer& peer, std::string_view group, const std::string& client_id,
             const std::vector<std::string>& subscription) {
    sources.declare(source, check::Side::consumer);
    if (traffic.joins(peer, group, client_id, subscription)) consumers.joins(peer.client, peer.scoped(group));
  }
  void leaves(const Peer& peer, std::string_view group, const std::string& client_id) {
    if (traffic.leaves(peer, group, client_id)) consumers.leaves(peer.client);
  }
  void commits(const Peer& peer, std::string_view group, const std::string& client_id) {
    if (traffic.speaks_of(peer, group, client_id)) consumers.commits(peer.client, peer.scoped(group));
  }

  bool has_fetched(const sim::Host& client, std::string_view id) const {
    const check::GroupFacts& group = facts.groups[facts.hosts[client.id()].declared_group];
    return std::ranges::any_of(by_id.find(id), [&](check::RecordId record) {
      return group.is_queue ? check::was_handed_out(facts, facts.queue_of(group), record)
                            : check::fetched_copy(facts, group, record) != check::none;
    });
  }

  void on_request(Tapped& tapped, protocol::Reader reader);
  void on_share_heartbeat(const Peer& peer, const std::string& client_id,
                          const protocol::ShareGroupHeartbeatRequest& heartbeat);
  void on_share_fetch(const Peer& peer, const std::string& client_id, const protocol::ShareFetchRequest& request);
  void on_response(const Tapped& tapped, const Awaited& request, protocol::Reader reader);
  std::shared_ptr<FetchPlaces> on_fetch(const Tapped& tapped, const std::string& client_id,
                                        const protocol::FetchRequest& request);
  void on_fetched(const Tapped& tapped, const std::shared_ptr<FetchPlaces>& places,
                  const protocol::FetchResponse& response);
  bool is_of_follower(const Tapped& tapped, const std::string& partition,
                      const protocol::FetchResponse::Partition& answer);
  bool asks_for_own_offsets(const Peer& peer, const std::string& client_id,
                            const protocol::OffsetFetchRequest& request);
  void on_offsets(const Peer& peer, const std::vector<protocol::OffsetFetchResponse::Topic>& offsets);

  sim::World& world;
  const check::Facts& facts;
  check::Sources& sources;
  check::Source source;
  RecordsById by_id;
  GroupTraffic traffic;
  Producers producers;
  Consumers consumers;
  Sends sends;
  check::RecordId adopted_to = 0;
  std::map<std::string, std::map<protocol::Uuid, std::string>, std::less<>> topics;  // by cluster
  // Shared, since a call that is frozen at an event may outlast its connection.
  std::map<int64_t, std::shared_ptr<Tapped>> connections;
  // By broker and id. A session outlives its connection.
  std::map<std::pair<sim::HostId, int32_t>, std::shared_ptr<FetchPlaces>> sessions;
  // The follower that a leader has sent each client to, by partition.
  std::map<std::pair<sim::HostId, std::string>, sim::HostId> read_replicas;
};

void WireTap::State::on_request(Tapped& tapped, protocol::Reader reader) {
  using namespace protocol;
  const RequestHeader header = read_request_header(reader);
  const int16_t version = header.version;
  if (!api_info(header.api).supports(version)) return;
  const Peer& peer = tapped.peer;
  Awaited awaited{header.api, version, header.correlation_id};
  switch (header.api) {
    case ApiKey::produce: {
      const auto request = decode<ProduceRequest>(reader, version);
      sources.declare(source, check::Side::producer);
      sends.transmit(peer, header.correlation_id, request);
      if (request.acks == 0) return;
      break;
    }
    case ApiKey::init_producer_id: {
      const auto request = decode<InitProducerIdRequest>(reader, version);
      awaited.id_and_epoch = {request.producer_id, request.producer_epoch};
      break;
    }
    case ApiKey::end_txn: {
      const auto request = decode<EndTxnRequest>(reader, version);
      awaited.id_and_epoch = {request.producer_id, request.producer_epoch};
      awaited.commits = request.committed;
      break;
    }
    case ApiKey::fetch:
      awaited.places = on_fetch(tapped, header.client_id, decode<FetchRequest>(reader, version));
      sources.declare(source, check::Side::consumer);
      break;
    case ApiKey::offset_fetch:
      if (!asks_for_own_offsets(peer, header.client_id, decode<OffsetFetchRequest>(reader, version))) return;
      break;
    case ApiKey::metadata:
    case ApiKey::list_offsets: break;
    case ApiKey::join_group: {
      const auto join = decode<JoinGroupRequest>(reader, version);
      return joins(peer, join.group_id, header.client_id, subscription_in(join));
    }
    case ApiKey::consumer_group_heartbeat: {
      const auto heartbeat = decode<ConsumerGroupHeartbeatRequest>(reader, version);
      if (heartbeat.member_epoch == 0) {
        joins(peer, heartbeat.group_id, header.client_id,
              heartbeat.subscribed_topic_names.value_or(std::vector<std::string>{}));
        world.emit(peer.client.id(), events::ConsumerProtocolJoin{peer.client.intern(header.client_id)});
      }
      if (heartbeat.member_epoch < 0) leaves(peer, heartbeat.group_id, header.client_id);
      return;
    }
    case ApiKey::share_group_heartbeat:
      return on_share_heartbeat(peer, header.client_id, decode<ShareGroupHeartbeatRequest>(reader, version));
    case ApiKey::share_fetch: return on_share_fetch(peer, header.client_id, decode<ShareFetchRequest>(reader, version));
    case ApiKey::leave_group:
      return leaves(peer, decode<LeaveGroupRequest>(reader, version).group_id, header.client_id);
    case ApiKey::offset_commit:
      return commits(peer, decode<OffsetCommitRequest>(reader, version).group_id, header.client_id);
    case ApiKey::txn_offset_commit:
      return commits(peer, decode<TxnOffsetCommitRequest>(reader, version).group_id, header.client_id);
    default: return;
  }
  tapped.awaited.push_back(awaited);
}

void WireTap::State::on_share_heartbeat(const Peer& peer, const std::string& client_id,
                                        const protocol::ShareGroupHeartbeatRequest& heartbeat) {
  if (heartbeat.member_epoch < 0) return leaves(peer, heartbeat.group_id, client_id);
  const bool is_served = source == check::Source::wire;
  // As any consumer, that of a program is judged only in the `group` that the scenario names.
  if (heartbeat.member_epoch > 0 || (!is_served && !traffic.is_sorted(peer.client))) return;
  sources.declare(is_served ? check::Source::acknowledgements : source, check::Side::consumer);
  const std::vector<std::string> subscription = heartbeat.subscribed_topic_names.value_or(std::vector<std::string>{});
  if (!traffic.joins(peer, heartbeat.group_id, client_id, subscription)) return;
  consumers.joins_share_group(peer.client, peer.scoped(heartbeat.group_id));
  // It must read them even if it is never assigned any.
  for (const std::string& name : subscription) {
    const auto topic = facts.topics.find(peer.scoped(name));
    for (size_t index = 0; topic != facts.topics.end() && index < topic->second.partitions.size(); ++index)
      consumers.shares(peer.client, peer.partition(name, static_cast<int32_t>(index)));
  }
}

void WireTap::State::on_share_fetch(const Peer& peer, const std::string& client_id,
                                    const protocol::ShareFetchRequest& request) {
  if (!traffic.speaks_of(peer, request.group_id.value_or(""), client_id)) return;
  for (const auto& topic : request.topics) {
    for (const auto& each : topic.partitions)
      consumers.shares(peer.client, peer.partition(peer.topic("", topic.topic_id), each.partition_index));
  }
}

void WireTap::State::on_offsets(const Peer& peer, const std::vector<protocol::OffsetFetchResponse::Topic>& offsets) {
  for (const auto& topic : offsets) {
    for (const auto& each : topic.partitions) {
      if (each.error_code != protocol::ErrorCode::none) continue;
      consumers.told_committed(peer.client,
                               peer.partition(peer.topic(topic.name, topic.topic_id), each.partition_index),
                               each.committed_offset);
    }
  }
}

void WireTap::State::on_response(const Tapped& tapped, const Awaited& request, protocol::Reader reader) {
  using namespace protocol;
  const Peer& peer = tapped.peer;
  const int16_t version = request.version;
  read_response_header(reader, request.api, version);
  switch (request.api) {
    case ApiKey::produce: return sends.answer(peer, decode<ProduceResponse>(reader, version));
    case ApiKey::init_producer_id: {
      const auto response = decode<InitProducerIdResponse>(reader, version);
      if (response.error_code != ErrorCode::none) return;
      return producers.granted(peer, request.id_and_epoch, {response.producer_id, response.producer_epoch});
    }
    case ApiKey::end_txn: {
      const auto response = decode<EndTxnResponse>(reader, version);
      if (response.error_code != ErrorCode::none) return;
      return producers.ended_transaction(peer, request.id_and_epoch, {response.producer_id, response.producer_epoch},
                                         request.commits);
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
            consumers.told_offset(peer.client, peer.partition(topic.name, each.partition_index), each.offset);
        }
      }
      return;
    default: return on_fetched(tapped, request.places, decode<FetchResponse>(reader, version));
  }
}

bool WireTap::State::asks_for_own_offsets(const Peer& peer, const std::string& client_id,
                                          const protocol::OffsetFetchRequest& request) {
  const bool is_batched = !request.groups.empty();
  const auto& asked = is_batched ? request.groups.front().topics : request.topics;
  std::vector<std::string> names;
  for (size_t index = 0; asked && index < asked->size(); ++index)
    names.emplace_back(peer.topic((*asked)[index].name, (*asked)[index].topic_id));
  return traffic.speaks_of(peer, is_batched ? request.groups.front().group_id : request.group_id, client_id, names);
}

// Null unless the client is a program with a `group`.
std::shared_ptr<FetchPlaces> WireTap::State::on_fetch(const Tapped& tapped, const std::string& client_id,
                                                      const protocol::FetchRequest& request) {
  const Peer& peer = tapped.peer;
  const bool reads_committed = request.isolation_level != 0;
  if (!traffic.is_sorted(peer.client)) {
    consumers.fetches(peer.client, reads_committed);
    return nullptr;
  }
  if (request.session_epoch <= 0) sessions.erase({tapped.broker, request.session_id});
  const auto session = sessions.find({tapped.broker, request.session_id});
  auto places = session != sessions.end() ? session->second : std::make_shared<FetchPlaces>();
  for (const auto& topic : request.forgotten_topics_data) {
    for (const auto index : topic.partitions)
      places->erase(peer.partition(peer.topic(topic.topic, topic.topic_id), index));
  }
  for (const auto& topic : request.topics) {
    const std::string_view name = peer.topic(topic.topic, topic.topic_id);
    const GroupTraffic::Fetch kind = traffic.fetches(peer, client_id, name);
    if (kind == GroupTraffic::Fetch::other || name.empty()) continue;
    for (const auto& each : topic.partitions)
      (*places)[peer.partition(name, each.partition)] = {each.fetch_offset, kind == GroupTraffic::Fetch::of_group};
  }
  if (places->empty()) return places;
  consumers.fetches(peer.client, reads_committed);
  for (const auto& [partition, place] : *places)
    consumers.fetches_from(peer.client, partition, place.offset, place.is_sure);
  consumers.keeps_fetching(peer.client);
  return places;
}

// Notes where the client reads, and returns whether the answer is from the follower that it was sent to.
bool WireTap::State::is_of_follower(const Tapped& tapped, const std::string& partition,
                                    const protocol::FetchResponse::Partition& answer) {
  sim::Host& client = tapped.peer.client;
  const auto known = read_replicas.find({client.id(), partition});
  const protocol::NodeId named = answer.preferred_read_replica;
  if (named >= 0) {
    read_replicas[{client.id(), partition}] = facts.broker_host(client.intern(tapped.peer.cluster_id), named);
  } else if (known == read_replicas.end() || known->second == tapped.broker) {
    return known != read_replicas.end();
  } else {
    read_replicas.erase(known);
  }
  facts.world.emit(client.id(), events::ReadReplicaChanged{client.intern(partition), named});
  return false;
}

void WireTap::State::on_fetched(const Tapped& tapped, const std::shared_ptr<FetchPlaces>& places,
                                const protocol::FetchResponse& response) {
  const Peer& peer = tapped.peer;
  if (places && response.session_id != 0) sessions[{tapped.broker, response.session_id}] = places;
  for (const auto& topic : response.responses) {
    for (const auto& each : topic.partitions) {
      const bool is_out_of_range = each.error_code == protocol::ErrorCode::offset_out_of_range;
      if (!is_out_of_range && !places && each.preferred_read_replica < 0 && read_replicas.empty()) continue;
      const std::string partition = peer.partition(peer.topic(topic.topic, topic.topic_id), each.partition_index);
      const bool from_follower = is_of_follower(tapped, partition, each);
      if (places && !places->contains(partition)) continue;
      if (is_out_of_range) {
        // A client that hears this from a follower asks the leader before it resets.
        if (!from_follower) consumers.told_out_of_range(peer.client, partition);
      } else if (places) {
        consumers.given(peer.client, partition, places->at(partition).offset, each.records.span());
      }
    }
  }
}

WireTap::WireTap(sim::World& world, check::History& history, check::Source source, Identify identify)
    : state_(std::make_unique<State>(world, history, source, std::move(identify))) {
  if (source == check::Source::wire) history.sources().serve();
  if (source == check::Source::program) history.sources().add_programs();
}

WireTap::~WireTap() = default;

void WireTap::opened(sim::Host& client, const sim::Socket& socket, std::string_view cluster_id) {
  state_->sources.add_real_client(client.id());
  const std::string id{cluster_id};
  const Peer peer{client, socket.connection_id(), id, state_->topics[id]};
  state_->connections[peer.connection] = std::make_shared<Tapped>(Tapped{peer, socket.peer()});
  state_->producers.opened(peer, socket.peer());
}

void WireTap::sent(int64_t connection, const sim::Bytes& frame) {
  const auto found = state_->connections.find(connection);
  if (found == state_->connections.end()) return;
  const std::shared_ptr<Tapped> tapped = found->second;
  try {
    state_->on_request(*tapped, reader_of(frame));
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
    const Awaited request = awaited.front();
    awaited.pop_front();
    state_->on_response(*tapped, request, reader_of(frame));
  } catch (const protocol::MalformedMessage& error) {
    tapped->peer.client.log(sim::LogLevel::info, "a response fits no request: {}", error.what());
  }
}

void WireTap::closed(int64_t connection) {
  const auto node = state_->connections.extract(connection);
  if (!node) return;
  state_->sends.closed(node.mapped()->peer);
  state_->producers.closed(node.mapped()->peer);
}

void WireTap::report_sent(sim::Host& client, std::string_view id) {
  state_->note_report(client, check::Side::producer);
  state_->sends.report_sent(client, id);
}

void WireTap::report_failed(sim::Host& client, std::string_view id) {
  state_->note_report(client, check::Side::producer);
  state_->sends.report_failed(client, id);
}

bool WireTap::report_processed(sim::Host& client, std::string_view id, Report report) {
  if (!is_stored(id)) return false;
  // A program may also name a record as it sends it, or as it reads it for another group.
  if (state_->traffic.is_sorted(client) && !state_->has_fetched(client, id)) return false;
  state_->note_report(client, check::Side::consumer);
  state_->consumers.process(client, id, report == Report::plain);
  return true;
}

bool WireTap::is_stored(std::string_view id) const {
  return std::ranges::any_of(state_->by_id.find(id), [this](check::RecordId record) {
    return state_->facts.records[record].last_copy != check::none;
  });
}

void WireTap::adopt_own_records() {
  const check::Facts& facts = state_->facts;
  for (check::RecordId& id = state_->adopted_to; id < std::ssize(facts.records); ++id) {
    if (!facts.producers[facts.sends[facts.records[id].first_send].producer].is_real) state_->by_id.add(id);
  }
}

void WireTap::follow_reading(sim::Host& client) { state_->consumers.follow(client); }

void WireTap::declare_output(sim::Host& client, sim::Name topic) { state_->sends.declare_output(client, topic); }

void WireTap::look_for_calls(FindCalls find) { state_->sends.look_for_calls(std::move(find)); }

sim::Name WireTap::stray_group(const sim::Host& client) const { return state_->traffic.stray_group(client); }

void WireTap::close_consumers() { state_->consumers.all_leave(); }

std::vector<sim::Host*> WireTap::members_of(sim::Name group) const { return state_->consumers.members_of(group); }

}  // namespace klamm::wire
