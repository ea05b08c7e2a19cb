#include "check/brokers/offsets_watch.h"

#include <algorithm>

#include "protocol/messages/delete_groups.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_delete.h"
#include "protocol/messages/txn_offset_commit.h"
#include "protocol/records/control.h"
#include "protocol/records/record.h"

namespace klamm::brokers {
namespace {

std::string read_text(protocol::Reader& reader) { return std::string{reader.raw(reader.int16())}; }

bool takes_any(const auto& response) {
  return std::ranges::any_of(response.topics, [](const auto& topic) {
    return std::ranges::any_of(topic.partitions, [](const auto& told) { return told.error_code == ErrorCode::none; });
  });
}

}  // namespace

void OffsetsWatch::hear(WatchedNode& node, const Exchange& exchange) {
  const auto arrive = [&](const std::string& group) {
    if (const Replica* home = members_.home_of(node, group))
      arrivals_[exchange.link.connection] = {home->tail.end(), members_.generation_of(node, group)};
  };
  switch (exchange.header.api) {
    case protocol::ApiKey::offset_commit: return arrive(exchange.request<protocol::OffsetCommitRequest>().group_id);
    case protocol::ApiKey::txn_offset_commit:
      return arrive(exchange.request<protocol::TxnOffsetCommitRequest>().group_id);
    case protocol::ApiKey::delete_groups:
      deletions_[exchange.link.connection] = exchange.request<protocol::DeleteGroupsRequest>().groups_names;
      return;
    case protocol::ApiKey::offset_delete:
      deletions_[exchange.link.connection] = {exchange.request<protocol::OffsetDeleteRequest>().group_id};
      return;
    default: return;
  }
}

void OffsetsWatch::answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  if (exchange.header.api == protocol::ApiKey::offset_commit) {
    const auto request = exchange.request<protocol::OffsetCommitRequest>();
    if (takes_any(exchange.read<protocol::OffsetCommitResponse>(body)))
      accept(node, exchange, request.group_id, request.member_id, request.generation_id_or_member_epoch);
  } else if (exchange.header.api == protocol::ApiKey::txn_offset_commit) {
    const auto request = exchange.request<protocol::TxnOffsetCommitRequest>();
    if (takes_any(exchange.read<protocol::TxnOffsetCommitResponse>(body)))
      accept(node, exchange, request.group_id, request.member_id, request.generation_id);
  }
  arrivals_.erase(exchange.link.connection);
  deletions_.erase(exchange.link.connection);
}

void OffsetsWatch::accept(WatchedNode& node, const Exchange& exchange, const std::string& group,
                          const std::string& member, int32_t generation) {
  Replica* home = members_.home_of(node, group);
  const auto arrival = arrivals_.find(exchange.link.connection);
  if (home == nullptr || arrival == arrivals_.end()) return;
  // It is stale only if it was so on arrival: the group may have moved on while the commit was written.
  const bool is_classic = generation >= 0 && members_.member_count(node, group) > 0;
  const bool is_stale = is_classic && generation < arrival->second.generation;
  watched_.emit(
      node, events::CommitAccepted{watched_.scoped(group), is_stale || !is_classic ? events::content_hash(member) : 0,
                                   !is_classic ? -1
                                   : is_stale  ? generation
                                               : members_.generation_of(node, group),
                                   exchange.header.api == protocol::ApiKey::txn_offset_commit});

  // The answer shows that its record is committed, and so is the group's first since the request came.
  Shard& shard = shard_of(node, *home);
  const Offset from = arrival->second.log_end;
  if (exchange.header.api != protocol::ApiKey::offset_commit ||
      shard.last_in_effect.try_emplace(group, protocol::no_offset).first->second >= from)
    return;
  const auto first = std::ranges::find_if(shard.waiting, [&](const Commit& commit) {
    return commit.key.first == group && commit.log_offset >= from && commit.source == events::CommitSource::request;
  });
  if (first != shard.waiting.end()) replicas_.raise_high_watermark(node, *home, first->due_at);
}

void OffsetsWatch::took_over(WatchedNode& node, Replica& replica) {
  if (replica.partition.topic != offsets_topic) return;
  Shard& shard = shard_of(node, replica) = {};
  LoadedGroups groups;
  members_.consumer_groups().forget(node, replica.name);
  replica.tail.for_each_batch(replica.start, [&](protocol::BatchView batch) {
    if (batch.is_intact()) read_batch(node, replica, batch, &groups);
    for (Commit& commit : std::exchange(shard.waiting, {})) shard.in_effect.insert_or_assign(commit.key, commit);
  });
  for (const auto& [key, commit] : shard.in_effect) groups.try_emplace(key.first);
  for (const auto& [group, stored] : groups) members_.load(node, group, stored);
  members_.consumer_groups().publish(node, true);
  for (auto& [key, commit] : shard.in_effect) {
    commit.source = events::CommitSource::log;
    publish(node, replica, commit);
  }
  watched_.emit(node, events::GroupsLoaded{replica.name});
}

void OffsetsWatch::appended(WatchedNode& node, Replica& replica, protocol::BatchView batch) {
  if (replica.partition.topic == offsets_topic) read_batch(node, replica, batch, nullptr);
}

void OffsetsWatch::read_batch(WatchedNode& node, Replica& replica, protocol::BatchView batch, LoadedGroups* loaded) {
  Shard& shard = shard_of(node, replica);
  if (batch.is_control()) {
    const std::optional<protocol::TransactionMarker> marker = protocol::read_marker(batch);
    for (Commit& commit : std::exchange(shard.in_transactions[batch.producer_id()], {})) {
      commit.due_at = batch.next_offset();
      commit.source = events::CommitSource::transaction;
      // A plain commit that was written later stands.
      const auto standing = shard.in_effect.find(commit.key);
      if (marker && marker->is_commit &&
          (standing == shard.in_effect.end() || standing->second.log_offset < commit.log_offset))
        shard.waiting.push_back(commit);
    }
    return;
  }
  // These wait for the rest of the batch, which may give the group another protocol.
  std::vector<std::pair<std::string, std::optional<stored::ClassicGroup>>> classic_groups;
  for (const protocol::RecordView& record : protocol::Records{batch}) {
    protocol::Reader key{sim::Bytes::copy_of(record.key.value_or(""))};
    const auto type = static_cast<stored::GroupKeyType>(key.int16());
    const bool is_of_member = type == stored::GroupKeyType::member || type == stored::GroupKeyType::member_progress;
    const bool is_epoch = type == stored::GroupKeyType::group_epoch || type == stored::GroupKeyType::assignment_epoch;
    if (type > stored::GroupKeyType::classic_group && !is_of_member && !is_epoch) continue;
    const std::string group = read_text(key);
    const sim::Bytes value = sim::Bytes::copy_of(record.value.value_or(""));
    if (is_of_member || is_epoch) {
      members_.consumer_groups().read(node, replica.name, type, group, is_of_member ? read_text(key) : "",
                                      record.value ? &value : nullptr);
    } else if (type == stored::GroupKeyType::classic_group) {
      const auto stored =
          record.value ? protocol::decode_versioned<stored::ClassicGroup>(value) : stored::ClassicGroup{};
      if (loaded == nullptr) {
        classic_groups.emplace_back(group, record.value ? std::optional{stored} : std::nullopt);
      } else if (record.value) {
        (*loaded)[group] = stored;
      } else {
        loaded->erase(group);
      }
    } else if (const Key whose{group, {read_text(key), protocol::PartitionIndex::of(key.int32())}}; record.value) {
      protocol::Reader fields{value};
      fields.int16();  // the version
      const Commit commit{whose, Offset::of(fields.int64()), record.offset, batch.next_offset()};
      batch.is_transactional() ? shard.in_transactions[batch.producer_id()].push_back(commit)
                               : shard.waiting.push_back(commit);
    } else if (shard.in_effect.erase(whose) > 0 && loaded == nullptr) {
      remove_offset(node, whose);
    }
  }
  if (loaded != nullptr) return;
  for (const auto& [group, stored] : classic_groups) members_.store(node, group, stored ? &*stored : nullptr);
  members_.consumer_groups().publish(node, false);
}

void OffsetsWatch::remove_offset(WatchedNode& node, const Key& key) {
  const auto& [group, partition] = key;
  const auto names_it = [&](const auto& deletion) { return std::ranges::count(deletion.second, key.first) > 0; };
  watched_.emit(node, events::OffsetRemoved{watched_.scoped(group), watched_.name_of(partition)});
  if (watched_.decided(partition) == nullptr || std::ranges::any_of(deletions_, names_it)) return;
  watched_.emit(node, events::OffsetExpired{watched_.scoped(group), watched_.name_of(partition),
                                            sim::to_millis(watched_.settings.duration("offsets.retention.minutes")),
                                            members_.member_count(node, group)});
}

void OffsetsWatch::committed(WatchedNode& node, Replica& replica) {
  if (replica.partition.topic != offsets_topic) return;
  Shard& shard = shard_of(node, replica);
  for (; !shard.waiting.empty() && shard.waiting.front().due_at <= replica.high_watermark; shard.waiting.pop_front()) {
    const Commit& commit = shard.waiting.front();
    const auto before = shard.in_effect.find(commit.key);
    if (before == shard.in_effect.end() || before->second.offset != commit.offset) publish(node, replica, commit);
    shard.in_effect.insert_or_assign(commit.key, commit);
    shard.last_in_effect.insert_or_assign(commit.key.first, commit.log_offset);
  }
}

void OffsetsWatch::publish(const WatchedNode& node, const Replica& replica, const Commit& commit) {
  watched_.emit(node, events::OffsetCommitted{watched_.scoped(commit.key.first), watched_.name_of(commit.key.second),
                                              commit.offset, commit.source, replica.name, commit.log_offset});
}

}  // namespace klamm::brokers
