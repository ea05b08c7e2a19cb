#include "check/wire/share_watch.h"

#include <fmt/core.h>

#include <set>

#include "check/history/queue_tracker.h"
#include "protocol/headers.h"
#include "protocol/messages/alter_share_group_offsets.h"
#include "protocol/messages/delete_groups.h"
#include "protocol/messages/delete_share_group_offsets.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/share_acknowledge.h"
#include "protocol/messages/share_fetch.h"
#include "protocol/messages/share_group_heartbeat.h"
#include "protocol/messages/write_share_group_state.h"
#include "protocol/records/record.h"
#include "sim/world.h"

namespace klamm::wire {

using check::PartitionId;
using protocol::ApiKey;
using protocol::ErrorCode;

struct ShareWatch::State {
  struct Session {
    int32_t number = 0;
    std::set<PartitionId> partitions;
  };
  // A request whose response matters.
  struct Pending {
    ApiKey api;
    int16_t version;
    check::ShareCall call;
    std::map<PartitionId, std::vector<check::HandoutId>> acknowledged{};
    std::vector<PartitionId> fetched{};  // empty unless it may acquire records
    sim::Instant due = check::never;
    std::vector<protocol::IncrementalAlterConfigsRequest::Resource> changes{};
    std::map<PartitionId, protocol::Offset> starts{};  // of a write of the state
  };

  static constexpr int8_t group_resource = 32;
  static constexpr int8_t set_operation = 0;
  // Beyond its own wait, before a fetch is taken to be lost, and before any request is forgotten.
  static constexpr sim::Duration time_to_answer = 2s;
  static constexpr sim::Duration longest_memory = 30min;

  static bool is_of_share_groups(ApiKey api) {
    return api == ApiKey::share_fetch || api == ApiKey::share_acknowledge || api == ApiKey::share_group_heartbeat ||
           api == ApiKey::incremental_alter_configs || api == ApiKey::alter_share_group_offsets ||
           api == ApiKey::delete_share_group_offsets || api == ApiKey::delete_groups ||
           api == ApiKey::write_share_group_state;
  }

  sim::Name scoped(sim::HostId broker, std::string_view name) const {
    return facts.world.names().intern(protocol::events::scoped_name(facts.text_of(facts.hosts[broker].cluster), name));
  }
  PartitionId find_partition(sim::HostId broker, const protocol::Uuid& topic_id, int32_t index);

  void on_request(const sim::Tap::Passage& passage, protocol::Reader reader);
  template <class Request>
  Session& on_session_request(Pending& pending, const Request& request);
  void on_fetch(Pending& pending, const protocol::ShareFetchRequest& request);
  void on_state_write(Pending& pending, const protocol::WriteShareGroupStateRequest& request);
  void on_response(Pending& request, protocol::Reader reader);
  void on_fetched(Pending& request, const protocol::ShareFetchResponse& response);
  void on_acquired(const Pending& request, PartitionId id, const protocol::ShareFetchResponse::Partition& answer,
                   sim::Duration lock);
  void on_acknowledged(Pending& request, const protocol::ShareAcknowledgeResponse& response);
  void on_configured(const Pending& request, const protocol::IncrementalAlterConfigsResponse& response);
  void answer(Pending& request, PartitionId id, ErrorCode error);
  void answer_the_rest(Pending& request, ErrorCode error);
  void notice_lost_fetches();

  check::History& history;
  const check::Facts& facts = history.facts();
  std::map<std::string, int32_t> members{};
  std::map<std::tuple<sim::Name, int32_t, sim::HostId>, Session> sessions{};  // by group, member and broker
  int32_t session_count = 0;
  std::map<std::pair<protocol::Uuid, int32_t>, PartitionId> partitions{};
  std::map<std::pair<int64_t, int32_t>, Pending> awaited{};  // by connection and correlation id
};

PartitionId ShareWatch::State::find_partition(sim::HostId broker, const protocol::Uuid& topic_id, int32_t index) {
  if (const auto known = partitions.find({topic_id, index}); known != partitions.end()) return known->second;
  for (const check::PartitionFacts& partition : facts.partitions) {
    if (partition.topic_id == static_cast<int64_t>(topic_id.low) && partition.cluster == facts.hosts[broker].cluster &&
        facts.text_of(partition.name) == fmt::format("{}-{}", facts.text_of(partition.topic), index))
      return partitions[{topic_id, index}] = facts.id_of(partition);
  }
  return check::none;
}

void ShareWatch::State::on_request(const sim::Tap::Passage& passage, protocol::Reader reader) {
  using namespace protocol;
  const RequestHeader header = read_request_header(reader);
  const int16_t version = header.version;
  if (!api_info(header.api).supports(version)) return;
  const auto reset = [&](const std::string& group) { history.queues().reset(scoped(passage.server, group)); };
  Pending pending{header.api, version, {{}, passage.client, passage.server, 0, 0, facts.world.now()}};
  switch (header.api) {
    case ApiKey::share_fetch: on_fetch(pending, decode<ShareFetchRequest>(reader, version)); break;
    case ApiKey::share_acknowledge:
      on_session_request(pending, decode<ShareAcknowledgeRequest>(reader, version));
      break;
    case ApiKey::share_group_heartbeat:
      pending.call.group = scoped(passage.server, decode<ShareGroupHeartbeatRequest>(reader, version).group_id);
      break;
    case ApiKey::incremental_alter_configs: {
      auto request = decode<IncrementalAlterConfigsRequest>(reader, version);
      std::erase_if(request.resources, [](const auto& each) { return each.resource_type != group_resource; });
      if (request.validate_only || request.resources.empty()) return;
      pending.changes = std::move(request.resources);
      break;
    }
    case ApiKey::write_share_group_state:
      on_state_write(pending, decode<WriteShareGroupStateRequest>(reader, version));
      break;
    case ApiKey::alter_share_group_offsets:
      return reset(decode<AlterShareGroupOffsetsRequest>(reader, version).group_id);
    case ApiKey::delete_share_group_offsets:
      return reset(decode<DeleteShareGroupOffsetsRequest>(reader, version).group_id);
    default:
      for (const std::string& group : decode<DeleteGroupsRequest>(reader, version).groups_names) reset(group);
      return;
  }
  awaited.insert_or_assign({passage.connection_id, header.correlation_id}, std::move(pending));
}

template <class Request>
ShareWatch::State::Session& ShareWatch::State::on_session_request(Pending& pending, const Request& request) {
  check::ShareCall& call = pending.call;
  call.group = scoped(call.broker, request.group_id.value_or(""));
  call.member = members.try_emplace(request.member_id.value_or(""), static_cast<int32_t>(members.size())).first->second;
  Session& session = sessions[{call.group, call.member, call.broker}];
  if (request.share_session_epoch == 0) session = {++session_count, {}};
  call.session = session.number;
  if (request.share_session_epoch < 0) history.queues().closed(call);
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      const PartitionId id = find_partition(call.broker, topic.topic_id, partition.partition_index);
      if (id == check::none) continue;
      if (pending.api == ApiKey::share_fetch) {
        session.partitions.insert(id);
        history.queues().asked(call, id, topic.topic_id, partition.partition_index);
      }
      for (const protocol::AcknowledgementBatch& batch : partition.acknowledgement_batches) {
        const std::vector<protocol::AcknowledgeType>& types = batch.acknowledge_types;
        // Any other is refused. A leader may be ahead of what is known to be committed, but never by a million.
        if (types.empty() || batch.first_offset < 0 || batch.last_offset < batch.first_offset ||
            batch.last_offset > facts.partitions[id].committed.end() + 1'000'000 ||
            (types.size() > 1 && std::ssize(types) != batch.last_offset - batch.first_offset + 1))
          continue;
        for (int64_t index = 0; index <= batch.last_offset - batch.first_offset; ++index) {
          history.queues().acknowledged(call, id, batch.first_offset + index, types[types.size() > 1 ? index : 0],
                                        pending.acknowledged[id]);
        }
      }
    }
  }
  return session;
}

void ShareWatch::State::on_fetch(Pending& pending, const protocol::ShareFetchRequest& request) {
  Session& session = on_session_request(pending, request);
  for (const auto& topic : request.forgotten_topics_data) {
    for (const protocol::PartitionIndex index : topic.partitions)
      session.partitions.erase(find_partition(pending.call.broker, topic.topic_id, index));
  }
  if (request.max_records <= 0 || request.max_bytes <= 0 || request.share_session_epoch < 0) return;
  pending.fetched.assign(session.partitions.begin(), session.partitions.end());
  pending.due = pending.call.at + sim::millis(std::max(request.max_wait_ms, 0)) + time_to_answer;
}

void ShareWatch::State::on_state_write(Pending& pending, const protocol::WriteShareGroupStateRequest& request) {
  const sim::Name group = pending.call.group = scoped(pending.call.broker, request.group_id);
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      const PartitionId id = find_partition(pending.call.broker, topic.topic_id, partition.partition);
      if (id != check::none) history.queues().writes_state(group, id, pending.starts[id] = partition.start_offset);
    }
  }
  // One that is held up may yet arrive behind this.
  for (const auto& [key, earlier] : awaited) {
    if (earlier.call.group != group || pending.call.at - earlier.call.at < time_to_answer) continue;
    for (const auto& [id, start] : earlier.starts) history.queues().writes_state(group, id, start);
  }
}

void ShareWatch::State::on_response(Pending& request, protocol::Reader reader) {
  using namespace protocol;
  const int16_t version = request.version;
  read_response_header(reader, request.api, version);
  switch (request.api) {
    case ApiKey::share_fetch: return on_fetched(request, decode<ShareFetchResponse>(reader, version));
    case ApiKey::share_acknowledge: return on_acknowledged(request, decode<ShareAcknowledgeResponse>(reader, version));
    case ApiKey::write_share_group_state: return;
    case ApiKey::incremental_alter_configs:
      return on_configured(request, decode<IncrementalAlterConfigsResponse>(reader, version));
    default: break;
  }
  const auto response = decode<ShareGroupHeartbeatResponse>(reader, version);
  if (response.error_code != ErrorCode::none || response.member_epoch <= 0) return;
  history.queues().admitted(request.call.group, request.call.client, request.call.broker, response.member_epoch,
                            response.assignment && !response.assignment->topic_partitions.empty());
}

void ShareWatch::State::answer(Pending& request, PartitionId id, ErrorCode error) {
  if (const auto carried = request.acknowledged.extract(id))
    history.queues().answered(request.call, carried.mapped(), error);
}

void ShareWatch::State::answer_the_rest(Pending& request, ErrorCode error) {
  while (error != ErrorCode::none && !request.acknowledged.empty())
    answer(request, request.acknowledged.begin()->first, error);
}

void ShareWatch::State::on_fetched(Pending& request, const protocol::ShareFetchResponse& response) {
  answer_the_rest(request, response.error_code);
  if (response.error_code != ErrorCode::none) return;
  const sim::Duration lock = sim::millis(response.acquisition_lock_timeout_ms);
  bool has_acquired = false;
  for (const auto& topic : response.responses) {
    for (const auto& partition : topic.partitions) {
      const PartitionId id = find_partition(request.call.broker, topic.topic_id, partition.partition_index);
      if (id == check::none) continue;
      answer(request, id, partition.acknowledge_error_code);
      has_acquired |= !partition.acquired_records.empty();
      if (partition.error_code == ErrorCode::none) {
        on_acquired(request, id, partition, lock);
      } else {
        history.queues().failed(request.call, id, partition.error_code);
        std::erase(request.fetched, id);
      }
    }
  }
  // One partition's records may have left no room for another's.
  if (has_acquired) return;
  notice_lost_fetches();
  for (const PartitionId id : request.fetched) history.queues().found_empty(request.call, id, lock);
}

void ShareWatch::State::on_acquired(const Pending& request, PartitionId id,
                                    const protocol::ShareFetchResponse::Partition& answer, sim::Duration lock) {
  const auto& ranges = answer.acquired_records;
  for (const protocol::BatchView batch : protocol::Batches{answer.records}) {
    if (batch.magic() != protocol::batch_magic || batch.is_control()) continue;
    for (const protocol::RecordView& record : protocol::Records{batch}) {
      const auto range = std::ranges::find_if(ranges, [&](const auto& each) {
        return each.first_offset <= record.offset && record.offset <= each.last_offset;
      });
      if (range == ranges.end()) continue;
      const check::CopyId copy = facts.find_copy(facts.partitions[id], record.offset, batch.leader_epoch());
      if (copy != check::none) history.queues().delivered(request.call, copy, range->delivery_count, lock);
    }
  }
}

void ShareWatch::State::on_acknowledged(Pending& request, const protocol::ShareAcknowledgeResponse& response) {
  answer_the_rest(request, response.error_code);
  for (const auto& topic : response.responses) {
    for (const auto& partition : topic.partitions)
      answer(request, find_partition(request.call.broker, topic.topic_id, partition.partition_index),
             partition.error_code);
  }
}

void ShareWatch::State::on_configured(const Pending& request,
                                      const protocol::IncrementalAlterConfigsResponse& response) {
  for (const auto& resource : request.changes) {
    const auto is_taken = [&](const auto& each) {
      return each.resource_type == group_resource && each.resource_name == resource.resource_name &&
             each.error_code == ErrorCode::none;
    };
    if (std::ranges::none_of(response.responses, is_taken)) continue;
    for (const auto& config : resource.configs) {
      history.queues().configured(scoped(request.call.broker, resource.resource_name), config.name,
                                  config.config_operation == set_operation ? config.value.value_or("") : "");
    }
  }
}

void ShareWatch::State::notice_lost_fetches() {
  const sim::Instant now = facts.world.now();
  for (auto& [key, pending] : awaited) {
    if (pending.due < now)
      history.queues().lost_fetch(pending.call, pending.fetched, std::exchange(pending.due, check::never));
  }
  std::erase_if(awaited, [&](const auto& entry) { return now - entry.second.call.at > longest_memory; });
}

ShareWatch::ShareWatch(check::History& history) : state_(std::make_unique<State>(State{history})) {}

ShareWatch::~ShareWatch() = default;

void ShareWatch::see(const sim::Tap::Passage& passage, const sim::Bytes& frame) {
  constexpr size_t size_bytes = sizeof(int32_t);
  if (frame.size() < 2 * size_bytes) return;
  const bool matters = passage.to_server ? State::is_of_share_groups(static_cast<ApiKey>(
                                               protocol::load_big_endian<int16_t>(frame.data() + size_bytes)))
                                         : !state_->awaited.empty();
  if (!matters || protocol::load_big_endian<uint32_t>(frame.data()) != frame.size() - size_bytes) return;
  const std::vector<check::HostFacts>& hosts = state_->facts.hosts;
  if (std::max(passage.client, passage.server) >= std::ssize(hosts) || hosts[passage.server].broker < 0) return;
  protocol::Reader reader{frame};
  reader.int32();
  try {
    if (passage.to_server) return state_->on_request(passage, reader);
    auto request = state_->awaited.extract({passage.connection_id, protocol::Reader{reader}.int32()});
    if (request) state_->on_response(request.mapped(), reader);
  } catch (const protocol::MalformedMessage& error) {
    state_->facts.world.host(passage.client).log(sim::LogLevel::info, "a frame is malformed: {}", error.what());
  }
}

}  // namespace klamm::wire
