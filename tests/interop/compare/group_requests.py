"""Random requests about groups of either protocol, and their offsets."""

import struct
from contextlib import closing

from interop.compare.session import Member, Session, Weights, first, named
from interop.harness.case import wait_for
from interop.harness.wire import Connection, Message

# Its six partitions go evenly into any group here, so that no tie has to be broken.
SHARED_TOPIC = "six"


def group_id(s: Session, *kinds: str) -> str:
    return f"{s.prefix.rstrip('x')}-{s.pick(*(kinds or ('classic', 'consumer', 'solo')))}"


def someone(s: Session, group: str) -> Member:
    """Usually a member, in its generation."""
    member = s.pick(*s.members.get(group) or [Member("", -1)])
    return s.mostly(member, Member("stranger", 1), Member(member.id, member.generation + 1), Member("", -1))


def join_request(s: Session, group: str, member_id: str) -> Message:
    subscription = struct.pack(">hih", 0, 1, len(SHARED_TOPIC)) + SHARED_TOPIC.encode() + struct.pack(">i", 0)
    return {
        "GroupId": group,
        "SessionTimeoutMs": 900000,
        "RebalanceTimeoutMs": 900000,
        "MemberId": member_id,
        "ProtocolType": "consumer",
        "Protocols": [{"Name": "range", "Metadata": subscription}],
    }


def join_wrongly(s: Session) -> None:
    group = group_id(s, "classic")
    flaws: list[Message] = [{"SessionTimeoutMs": 5}, {"MemberId": "stranger"}, {"GroupId": ""}, {"Protocols": []}]
    flaws += [{"ProtocolType": "other"}, {"Protocols": [{"Name": "other", "Metadata": b""}]}] * bool(
        s.members.get(group)
    )
    s.ask(s.coordinator(group), "JoinGroup", s.version("JoinGroup"), join_request(s, group, "") | s.pick(*flaws))


def rebalance(s: Session) -> None:
    """One more member joins, or else the leader joins again. Then the other one does."""
    group = group_id(s, "classic")
    node, members = s.cluster.coordinator(group), s.members.setdefault(group, [])
    version = s.version("JoinGroup")
    if len(members) < 2:
        promise = s.ask(node, "JoinGroup", version, join_request(s, group, "")) if version >= 4 else {"MemberId": ""}
        members.append(Member(promise["MemberId"], -1))
        opener, others = members[-1], members[:-1]
    else:
        opener, others = members[0], members[1:]

    def state() -> str:
        return str(first(s.cluster.call(node, "DescribeGroups", 0, {"Groups": [group]}), "Groups")["GroupState"])

    with closing(Connection(s.cluster.ports[node])) as waiting:
        waiting.send("JoinGroup", version, join_request(s, group, opener.id))
        answers = []
        for other in others:
            wait_for("a rebalance", lambda: state() == "PreparingRebalance", every=0.01)
            s.ask(node, "Heartbeat", 1, {"GroupId": group, "GenerationId": other.generation, "MemberId": other.id})
            answers.append((other, s.cluster.call(node, "JoinGroup", version, join_request(s, group, other.id))))
        answers.insert(0, (opener, waiting.receive()))
    for member, answer in answers:
        s.transcript.name("member", answer["MemberId"])
        s.note("JoinGroup", version, {"GroupId": group}, answer)
        member.id, member.generation = answer["MemberId"], answer["GenerationId"]
    if s.chance(0.3):
        offset_commit(s, group)
    assignments = [{"MemberId": member.id, "Assignment": bytes([place])} for place, member in enumerate(members)]
    for member in members:
        request = {
            "GroupId": group,
            "GenerationId": member.generation,
            "MemberId": member.id,
            "Assignments": assignments,
        }
        s.ask(
            node, "SyncGroup", s.version("SyncGroup"), {**request, "ProtocolType": "consumer", "ProtocolName": "range"}
        )


def heartbeat_or_sync(s: Session) -> None:
    api, group = s.pick("Heartbeat", "SyncGroup"), group_id(s, "classic", "classic", "solo")
    member = someone(s, group)
    request = {"GroupId": s.mostly(group, ""), "GenerationId": member.generation, "MemberId": member.id}
    if api == "SyncGroup":
        request |= {"ProtocolType": "consumer", "ProtocolName": s.mostly("range", "other")}
    s.ask(s.coordinator(group), api, s.version(api), request)


def leave_group(s: Session) -> None:
    group = group_id(s, "classic")
    member, version = someone(s, group), s.version("LeaveGroup")
    request = {"GroupId": group, "MemberId": member.id, "Members": [{"MemberId": member.id}]}
    response = s.ask(s.coordinator(group), "LeaveGroup", version, request)
    if response["ErrorCode"] == 0 and first(response, "Members").get("ErrorCode", 0) == 0:
        s.members[group] = [other for other in s.members[group] if other.id != member.id]


def consumer_heartbeat(s: Session) -> None:
    group = group_id(s, "consumer")
    members = s.members.setdefault(group, [])
    if len(members) < s.pick(1, 1, 2, 3):
        member = Member(f"m{len(s.transcript.entries):04}", 0)
        request: Message = {"RebalanceTimeoutMs": s.mostly(900000, -1), "TopicPartitions": s.mostly([], None)}
        request |= {"SubscribedTopicNames": s.mostly([SHARED_TOPIC], None), "ServerAssignor": s.mostly("range", "odd")}
        request |= s.mostly({}, {"SubscribedTopicRegex": "("}, {"InstanceId": ""})
    else:
        member = s.pick(*members)
        request = {"TopicPartitions": s.pick(member.owned, member.owned, None)}
    epoch = s.mostly(member.generation, -1, -1, -2, -3, member.generation + 1, max(member.generation - 1, -1))
    request |= {"GroupId": group, "MemberId": s.mostly(member.id, "") if epoch else member.id, "MemberEpoch": epoch}
    response = s.ask(s.coordinator(group), "ConsumerGroupHeartbeat", 1, request)
    if response["ErrorCode"] == 0:
        member.generation = response["MemberEpoch"]
        if response["Assignment"]:
            member.owned = response["Assignment"]["TopicPartitions"]
        s.members[group] = [one for one in members if one is not member] + [member] * (epoch >= 0)


def offset_commit(s: Session, group: str = "") -> None:
    group = group or group_id(s)
    member, (topic, index, _) = someone(s, group), s.partition()
    # An outsider's refused commit leaves a group that Kafka shows to some requests and not yet to others.
    too_long = "m" * 5000 * (member.generation >= 0)
    offset = {"PartitionIndex": index, "CommittedOffset": s.random.randrange(99), "CommittedLeaderEpoch": s.pick(-1, 0)}
    request = {"GroupId": group, "GenerationIdOrMemberEpoch": member.generation, "MemberId": member.id}
    request["Topics"] = [
        {**named(topic), "Partitions": [{**offset, "CommittedMetadata": s.mostly("m", None, too_long)}]}
    ]
    s.ask(s.coordinator(group), "OffsetCommit", s.pick(9, s.version("OffsetCommit")), request)


def offset_fetch(s: Session) -> None:
    group, version, (topic, index, _) = group_id(s), s.version("OffsetFetch"), s.partition()
    wants_all = version >= 2 and s.chance(0.3) and not s.prefix.endswith("x")
    member = someone(s, group)
    asked: Message = {
        "GroupId": group,
        "Topics": None if wants_all else [{**named(topic), "PartitionIndexes": [index]}],
    }
    asked |= s.pick({}, {"MemberId": member.id, "MemberEpoch": member.generation})
    request = {"GroupId": group, "Topics": None if wants_all else [{"Name": topic.name, "PartitionIndexes": [index]}]}
    s.ask(s.coordinator(group), "OffsetFetch", version, {**request, "Groups": [asked], "RequireStable": s.chance(0.5)})


def offset_delete(s: Session) -> None:
    group, (topic, index, _) = group_id(s), s.partition()
    topics = [{"Name": s.pick(topic.name, topic.name, SHARED_TOPIC), "Partitions": [{"PartitionIndex": index}]}]
    s.ask(s.coordinator(group), "OffsetDelete", 0, {"GroupId": s.mostly(group, ""), "Topics": topics})


def delete_groups(s: Session) -> None:
    group = group_id(s)
    s.ask(s.coordinator(group), "DeleteGroups", s.version("DeleteGroups"), {"GroupsNames": [group]})


def describe_groups(s: Session, group: str = "") -> None:
    group = group or group_id(s)
    api, key = s.pick(("DescribeGroups", "Groups"), ("ConsumerGroupDescribe", "GroupIds"))
    s.ask(s.coordinator(group), api, s.version(api), {key: [group], "IncludeAuthorizedOperations": s.chance(0.3)})


def list_groups(s: Session) -> None:
    group, version = group_id(s), s.version("ListGroups")
    request = {
        "StatesFilter": s.pick([], ["stable"], ["Empty", "Reconciling"]),
        "TypesFilter": s.pick([], ["Consumer"]),
    }
    response = s.cluster.call(s.cluster.coordinator(group), "ListGroups", version, request)
    # Which other groups share its coordinator is left to chance.
    response["Groups"] = [listed for listed in response["Groups"] if listed["GroupId"] == group]
    s.note("ListGroups", version, request, response)


def find_coordinator(s: Session) -> None:
    key, version = group_id(s), s.version("FindCoordinator")
    request = {"Key": key, "CoordinatorKeys": [key], "KeyType": s.pick(0, 1)}
    response = s.cluster.call(s.any_node(), "FindCoordinator", version, request)
    for found in response.get("Coordinators", [response]):
        found["NodeId"] = found["NodeId"] in s.cluster.ports
    s.note("FindCoordinator", version, request, response)


WEIGHTS: Weights = {
    join_wrongly: 1.5,
    rebalance: 2,
    heartbeat_or_sync: 3,
    leave_group: 1.5,
    consumer_heartbeat: 10,
    offset_commit: 6,
    offset_fetch: 5,
    offset_delete: 1.5,
    delete_groups: 1,
    describe_groups: 3,
    list_groups: 1.5,
    find_coordinator: 0.5,
}
