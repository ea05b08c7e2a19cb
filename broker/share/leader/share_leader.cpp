#include "broker/share/leader/share_leader.h"

#include "broker/replication/replica_manager.h"
#include "protocol/events/common.h"

namespace klamm::broker {

ShareLeader::Found<ShareSession> ShareLeader::open_session(const std::string& group_id, const std::string& member_id,
                                                           int64_t connection_id) {
  const SessionKey key{group_id, protocol::events::content_hash(member_id)};
  sessions_.erase(key);
  if (std::ssize(sessions_) >= broker_.config.settings.integer("group.share.max.share.sessions"))
    return {.error = ErrorCode::share_session_limit_reached};
  last_opened_on_[connection_id] = key;
  return {sessions_[key] =
              std::make_shared<ShareSession>(ShareSession{group_id, key.second, connection_id, {broker_, group_id}})};
}

ShareLeader::Found<ShareSession> ShareLeader::continue_session(const std::string& group_id,
                                                               const std::string& member_id, int32_t epoch) {
  if (epoch == ShareSession::opening) return {.error = ErrorCode::invalid_share_session_epoch};
  const auto found = sessions_.find({group_id, protocol::events::content_hash(member_id)});
  if (found == sessions_.end()) return {.error = ErrorCode::share_session_not_found};
  if (epoch != ShareSession::closing) {
    if (epoch != found->second->next_epoch) return {.error = ErrorCode::invalid_share_session_epoch};
    found->second->next_epoch = epoch == INT32_MAX ? 1 : epoch + 1;
  }
  return {found->second};
}

void ShareLeader::close_session(const ShareSession& session) {
  const auto closed = sessions_.extract({session.group_id, session.holder});
  if (closed.empty()) return;
  for (const ShareSession::Entry& entry : closed.mapped()->entries) {
    if (const auto partition = find({session.group_id, entry.partition})) partition->release(session.holder);
  }
}

// With its last session on this broker a group loses its share-partitions here, so the next finds what is stored.
void ShareLeader::on_disconnect(int64_t connection_id) {
  const auto opened = last_opened_on_.extract(connection_id);
  if (opened.empty()) return;
  const std::string& group_id = opened.mapped().first;
  const auto session = sessions_.find(opened.mapped());
  if (session != sessions_.end() && session->second->connection_id == connection_id) close_session(*session->second);

  const auto other = sessions_.lower_bound({group_id, INT64_MIN});
  if (other != sessions_.end() && other->first.first == group_id) return;
  for (const auto& [key, partition] : partitions_) {
    if (key.group == group_id) partition->end();
  }
  std::erase_if(partitions_, [](const auto& entry) { return entry.second->has_ended(); });
}

void ShareLeader::forget_all() {
  for (const auto& [key, partition] : partitions_) partition->end();
  partitions_.clear();
  sessions_.clear();
}

std::shared_ptr<SharePartition> ShareLeader::find(const ShareKey& key) {
  const auto found = partitions_.find(key);
  if (found == partitions_.end()) return nullptr;
  if (!found->second->has_ended()) return found->second;
  partitions_.erase(found);
  return nullptr;
}

ShareLeader::Found<SharePartition> ShareLeader::find_or_load(const ShareKey& key, std::string_view topic) {
  if (std::shared_ptr<SharePartition> known = find(key)) return {std::move(known)};
  const auto [led, error] = broker_.replicas->find_led(topic, key.partition.index);
  if (!led) return {.error = error};
  // The replicas can be a step behind the image, and still have an earlier topic of that name.
  if (led->topic().id != key.partition.topic_id) return {.error = ErrorCode::not_leader_or_follower};
  auto partition = std::make_shared<SharePartition>(broker_, persister_, key, *led);
  partition->load();
  return {partitions_[key] = std::move(partition)};
}

}  // namespace klamm::broker
