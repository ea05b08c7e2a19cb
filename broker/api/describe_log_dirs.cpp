#include "protocol/messages/describe_log_dirs.h"

#include <algorithm>
#include <map>

#include "broker/api/handlers.h"
#include "broker/log/log_manager.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {
namespace {

using protocol::DescribeLogDirsRequest;
using protocol::DescribeLogDirsResponse;

bool is_asked_for(const DescribeLogDirsRequest& request, const protocol::TopicPartition& partition) {
  if (!request.topics) return true;
  return std::any_of(request.topics->begin(), request.topics->end(), [&](const DescribeLogDirsRequest::Topic& topic) {
    return topic.topic == partition.topic &&
           std::find(topic.partitions.begin(), topic.partitions.end(), partition.partition) != topic.partitions.end();
  });
}

// How far a future log is behind the current one.
int64_t offset_lag(const Broker& broker, const Log& log) {
  const Partition* partition = broker.replicas->partition(log.partition().topic, log.partition().partition);
  if (!partition || !partition->log()) return -1;
  return partition->log()->log_end_offset() - log.log_end_offset();
}

DescribeLogDirsResponse::Dir describe(const Broker& broker, const DescribeLogDirsRequest& request,
                                      const LogDirectory& directory) {
  DescribeLogDirsResponse::Dir result{.log_dir = directory.path()};
  if (!directory.is_online()) {
    result.error_code = ErrorCode::kafka_storage_error;
    return result;
  }
  const sim::Disk& disk = directory.disk();
  result.total_bytes = static_cast<int64_t>(std::min<uint64_t>(disk.capacity(), INT64_MAX));
  result.usable_bytes = std::max<int64_t>(0, result.total_bytes - static_cast<int64_t>(disk.used_bytes()));

  std::map<std::string, std::vector<DescribeLogDirsResponse::Partition>> by_topic;
  for (const Log* log : directory.logs()) {
    if (!is_asked_for(request, log->partition())) continue;
    by_topic[log->partition().topic].push_back(
        {log->partition().partition, log->size(), offset_lag(broker, *log), log->is_future()});
  }
  for (auto& [name, partitions] : by_topic) result.topics.push_back({name, std::move(partitions)});
  return result;
}

}  // namespace

DescribeLogDirsResponse handle(Broker& broker, const RequestContext& /*context*/,
                               const DescribeLogDirsRequest& request) {
  DescribeLogDirsResponse response;
  for (const LogDirectory* directory : broker.logs->directories()) {
    response.results.push_back(describe(broker, request, *directory));
  }
  return response;
}

}  // namespace klamm::broker
