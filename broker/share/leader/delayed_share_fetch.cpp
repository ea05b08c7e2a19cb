#include "broker/share/leader/delayed_share_fetch.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {
namespace {

constexpr int8_t record_limit_mode = 1;

class DelayedShareFetch {
 public:
  DelayedShareFetch(sim::Host& host, int64_t max_bytes) : host_(host), max_bytes_(max_bytes), changed_(host) {}
  ~DelayedShareFetch() {
    for (const Source& source : sources_) source.partition->remove_waiter(changed_);
  }

  void add(const PartitionById& id, std::shared_ptr<SharePartition> partition) {
    partition->add_waiter(changed_);
    sources_.push_back({id, std::move(partition)});
  }

  // A partition that fails to load, or that moves away, does not end the wait.
  void await(int64_t min_bytes, sim::Duration max_wait) {
    const sim::PulseInstant give_up_at = host_.pulse_now() + max_wait;
    while (!sources_.empty() && !has_enough(std::min(min_bytes, max_bytes_)) && host_.pulse_now() < give_up_at)
      changed_.wait_for(give_up_at - host_.pulse_now(), sim::TimerKind::background);
  }

  void acquire(DeliveryWindow::Demand demand, ShareAnswers& answers) const {
    const int64_t bytes_each = bytes_for_each();
    bool is_first = true;
    for (const auto& [id, partition] : sources_) {
      if (partition->load_error() != ErrorCode::none) answers[id].error_code = partition->load_error();
      if (!partition->may_fetch()) continue;
      const SharePartition::Answer& answer = answers[id] = partition->fetch(demand, bytes_each, is_first);
      is_first = is_first && answer.records.empty();
      for (const auto& range : answer.acquired_records)
        demand.max_records -= range.last_offset - range.first_offset + 1;
    }
  }

 private:
  struct Source {
    PartitionById id;
    std::shared_ptr<SharePartition> partition;
  };

  int64_t count_fetchable() const {
    return std::ranges::count_if(sources_, [](const Source& source) { return source.partition->may_fetch(); });
  }
  int64_t bytes_for_each() const { return std::max<int64_t>(1, max_bytes_ / std::max<int64_t>(1, count_fetchable())); }

  bool has_enough(int64_t min_bytes) const {
    const int64_t bytes_each = bytes_for_each();
    int64_t bytes = 0;
    for (const Source& source : sources_) {
      if (!source.partition->may_fetch()) continue;
      const int64_t fetchable = source.partition->fetchable_bytes();
      bytes += std::min(fetchable, bytes_each);
      if (fetchable == unlimited || bytes >= min_bytes) return true;
    }
    return false;
  }

  sim::Host& host_;
  int64_t max_bytes_;
  sim::Signal changed_;
  std::vector<Source> sources_;
};

}  // namespace

ShareAnswers fetch_shares(Broker& broker, ShareLeader& leader, const ShareSession& session,
                          const protocol::ShareFetchRequest& request) {
  ShareAnswers answers;
  std::vector<std::pair<PartitionById, std::string_view>> wanted;
  for (const ShareSession::Entry& entry : session.entries) {
    const TopicImage* topic = broker.cluster->image().topic(entry.partition.topic_id);
    if (topic && topic->partition(entry.partition.index)) {
      wanted.emplace_back(entry.partition, topic->name);
    } else {
      answers[entry.partition].error_code = topic ? ErrorCode::unknown_topic_or_partition : ErrorCode::unknown_topic_id;
    }
  }
  if (wanted.empty() || request.max_records == 0 || request.max_bytes <= 0) return answers;

  // Each request begins with another partition, or the first would use up max_records every time.
  std::ranges::rotate(wanted, wanted.begin() + request.share_session_epoch % std::ssize(wanted));
  DelayedShareFetch fetch{broker.host,
                          std::min<int64_t>(request.max_bytes, broker.config.settings.integer("fetch.max.bytes"))};
  for (const auto& [id, topic] : wanted) {
    auto [partition, error] = leader.find_or_load({session.group_id, id}, topic);
    if (partition) {
      fetch.add(id, std::move(partition));
    } else {
      answers[id].error_code = error;
    }
  }
  fetch.await(request.min_bytes, sim::millis(request.max_wait_ms));
  fetch.acquire(
      {session.holder, request.share_acquire_mode == record_limit_mode, request.max_records, request.batch_size},
      answers);
  return answers;
}

}  // namespace klamm::broker
