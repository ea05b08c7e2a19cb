#include "protocol/messages/alter_replica_log_dirs.h"

#include "broker/api/handlers.h"
#include "broker/replication/replica_manager.h"
#include "protocol/error_reply.h"

namespace klamm::broker {

using protocol::AlterReplicaLogDirsRequest;
using protocol::AlterReplicaLogDirsResponse;

AlterReplicaLogDirsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                   const AlterReplicaLogDirsRequest& request) {
  if (!broker.has(protocol::Rule::moves_between_directories)) {
    return error_response(request, ErrorCode::unsupported_version);
  }
  AlterReplicaLogDirsResponse response;
  for (const AlterReplicaLogDirsRequest::Dir& directory : request.dirs) {
    for (const AlterReplicaLogDirsRequest::Topic& topic : directory.topics) {
      auto& answers = response.results.emplace_back(AlterReplicaLogDirsResponse::Topic{topic.name}).partitions;
      for (const protocol::PartitionIndex index : topic.partitions) {
        answers.push_back({index, broker.replicas->move_to_directory({topic.name, index}, directory.path)});
      }
    }
  }
  return response;
}

}  // namespace klamm::broker
