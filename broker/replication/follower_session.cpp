#include "broker/replication/follower_session.h"

namespace klamm::broker {
namespace {

using protocol::FetchRequest;

template <class Topic>
Topic& last_topic(std::vector<Topic>& topics, const Uuid& id) {
  if (topics.empty() || topics.back().topic_id != id) topics.push_back({.topic_id = id});
  return topics.back();
}

}  // namespace

void FollowerSession::put(const Uuid& topic_id, const FetchRequest::Partition& fetch) {
  Entry& entry = entries_[{topic_id, fetch.partition}];
  entry.topic_id = topic_id;
  entry.fetch = fetch;
  if (!std::exchange(entry.wanted, true)) ++wanted_count_;
  mark_changed(entry);
}

void FollowerSession::remove(const Uuid& topic_id, PartitionIndex index) {
  const auto found = entries_.find({topic_id, index});
  if (found == entries_.end() || !std::exchange(found->second.wanted, false)) return;
  --wanted_count_;
  mark_changed(found->second);
}

void FollowerSession::mark_changed(Entry& entry) {
  if (!std::exchange(entry.changed, true)) changed_.push_back(&entry);
}

void FollowerSession::fill(FetchRequest& request) {
  request.session_id = id_;
  request.session_epoch = epoch_;
  request.topics.clear();
  request.forgotten_topics_data.clear();
  if (epoch_ == opening_session_epoch) {
    for (auto& [key, entry] : entries_) {
      entry.known_to_leader = false;
      mark_changed(entry);
    }
  }
  for (Entry* entry : changed_) {
    if (entry->wanted) {
      last_topic(request.topics, entry->topic_id).partitions.push_back(entry->fetch);
    } else if (entry->known_to_leader) {
      last_topic(request.forgotten_topics_data, entry->topic_id).partitions.push_back(entry->fetch.partition);
    }
    entry->known_to_leader = entry->wanted;
    entry->changed = false;
  }
  changed_.clear();
}

bool FollowerSession::accept(const protocol::FetchResponse& response) {
  if (response.error_code != ErrorCode::none) {
    if (response.error_code == ErrorCode::fetch_session_id_not_found) id_ = no_session;
    restart();
    return false;
  }
  id_ = response.session_id;
  epoch_ = id_ == no_session ? opening_session_epoch : next_session_epoch(epoch_);
  return true;
}

}  // namespace klamm::broker
