// The requests of the group `billing`, sent to its coordinator.
#pragma once

#include "protocol/codec.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/describe_groups.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/sync_group.h"
#include "tests/broker/coordinator_cluster.h"

namespace klamm::test {

struct TestMember {
  std::string id = {};
  std::optional<std::string> instance_id = {};
  int32_t generation = -1;
  std::vector<std::string> topics = {"orders"};
  std::vector<std::string> protocols = {"range"};
  int32_t session_timeout_ms = 30'000;
  int32_t rebalance_timeout_ms = 120'000;
};

class GroupCluster : public CoordinatorCluster {
 public:
  using CoordinatorCluster::CoordinatorCluster;

  NodeId coordinator() { return leader_of(offsets_topic); }

  static JoinGroupRequest join_request(const TestMember& member) {
    JoinGroupRequest request;
    request.group_id = "billing";
    request.session_timeout_ms = member.session_timeout_ms;
    request.rebalance_timeout_ms = member.rebalance_timeout_ms;
    request.member_id = member.id;
    request.group_instance_id = member.instance_id;
    request.protocol_type = "consumer";
    ConsumerProtocolSubscription subscription;
    subscription.topics = member.topics;
    for (const std::string& name : member.protocols)
      request.protocols.push_back({name, encode_versioned(subscription, 3)});
    return request;
  }

  // Fetches an id first if the coordinator asks for that.
  Awaited<JoinGroupRequest> join(TestMember& member) {
    auto answer = send(coordinator(), join_request(member));
    let_settle();
    if (!*answer || (*answer)->error_code != ErrorCode::member_id_required) return answer;
    member.id = (*answer)->member_id;
    return join(member);
  }

  JoinGroupResponse joined(TestMember& member, const Awaited<JoinGroupRequest>& answer, sim::Duration limit = 1s) {
    JoinGroupResponse response = await(answer, limit);
    if (response.error_code == ErrorCode::none) {
      member.id = response.member_id;
      member.generation = response.generation_id;
    }
    return response;
  }

  // Whoever leads gives each of `assignees` its own id as its assignment.
  Awaited<SyncGroupRequest> sync(const TestMember& member, const std::vector<TestMember*>& assignees = {}) {
    SyncGroupRequest request;
    request.group_id = "billing";
    request.generation_id = member.generation;
    request.member_id = member.id;
    request.group_instance_id = member.instance_id;
    for (const TestMember* other : assignees)
      request.assignments.push_back({other->id, sim::Bytes::copy_of(other->id)});
    auto answer = send(coordinator(), request);
    let_settle();
    return answer;
  }

  // Makes a stable group. The first member leads.
  void form(const std::vector<TestMember*>& members) {
    TestMember& leader = *members[0];
    joined(leader, join(leader), 10s);
    std::vector<Awaited<JoinGroupRequest>> answers(members.size());
    for (size_t index = members.size(); index-- > 0;) answers[index] = join(*members[index]);
    for (size_t index = 0; index < members.size(); ++index) joined(*members[index], answers[index]);
    for (const TestMember* member : members) await(sync(*member, members));
  }

  ErrorCode heartbeat(const TestMember& member) {
    return call(coordinator(), HeartbeatRequest{"billing", member.generation, member.id, member.instance_id})
        .error_code;
  }

  // Lets time pass while these members heartbeat.
  void keep_alive(const std::vector<TestMember*>& members, sim::Duration duration) {
    for (const sim::Instant end = world.now() + duration; world.now() < end;) {
      for (const TestMember* member : members) heartbeat(*member);
      world.run_for(std::min<sim::Duration>(10s, std::max<sim::Duration>(end - world.now(), 0s)));
    }
  }

  ErrorCode leave(const TestMember& member) {
    return call(coordinator(), LeaveGroupRequest{"billing", member.id, {}}, 1).error_code;
  }

  static OffsetCommitRequest commit_request(const TestMember& member, PartitionIndex index, Offset offset) {
    OffsetCommitRequest request;
    request.group_id = "billing";
    request.generation_id_or_member_epoch = member.generation;
    request.member_id = member.id;
    request.group_instance_id = member.instance_id;
    request.topics.push_back({"orders", {}, {{index, offset, no_leader_epoch, {}}}});
    return request;
  }

  ErrorCode commit(const TestMember& member, PartitionIndex index, Offset offset) {
    const auto answer = send(coordinator(), commit_request(member, index, offset), member.instance_id ? 7 : 3);
    return await(answer, 10s).topics.at(0).partitions.at(0).error_code;
  }

  Offset committed(PartitionIndex index) { return fetch_offset(index).committed_offset; }

  DescribeGroupsResponse::Group describe() {
    return call(coordinator(), DescribeGroupsRequest{{"billing"}}).groups.at(0);
  }
};

}  // namespace klamm::test
