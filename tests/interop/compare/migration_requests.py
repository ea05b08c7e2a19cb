"""Random requests to a group with members of both protocols, and to the coordinator's own assignors and patterns."""

import struct
from contextlib import ExitStack, closing
from dataclasses import dataclass

from interop.compare.group_requests import SHARED_TOPIC, describe_groups, group_id, join_request, offset_commit
from interop.compare.session import Member, Session, Weights, first
from interop.harness.case import wait_for
from interop.harness.wire import Connection, Message

OTHER_TOPIC = "eleven"
NAME = struct.pack(">h", len(SHARED_TOPIC)) + SHARED_TOPIC.encode()


@dataclass
class Mixed(Member):
    """The ids that are chosen here sort behind any that a coordinator makes up, as `range` goes by their order."""

    is_classic: bool = False
    instance: str | None = None
    partitions: tuple[int, ...] = ()  # of a classic one


def partitions_of(indexes: tuple[int, ...]) -> bytes:
    listed = struct.pack(f">i{len(indexes)}i", len(indexes), *indexes)
    return struct.pack(">i", 1) + NAME + listed if indexes else struct.pack(">i", 0)


def identity(group: str, member: Mixed) -> Message:
    return {"GroupId": group, "MemberId": member.id, "GroupInstanceId": member.instance}


def classic_join(s: Session, group: str, member: Mixed) -> Message:
    topics = s.mostly(struct.pack(">i", 1) + NAME, struct.pack(">i", 0))
    owned = partitions_of(s.pick(member.partitions, ()))
    metadata = struct.pack(">h", 1) + topics + struct.pack(">i", -1) + owned
    protocols = [{"Name": "range", "Metadata": metadata}]
    return join_request(s, group, member.id) | identity(group, member) | {"Protocols": protocols}


def classic_sync(s: Session, node: int, group: str, member: Mixed, assignments: list[Message]) -> Message:
    request = identity(group, member) | {"GenerationId": member.generation, "Assignments": assignments}
    request |= {"ProtocolType": "consumer", "ProtocolName": "range" if assignments else s.mostly("range", "other")}
    response = s.cluster.call(node, "SyncGroup", 5, request)
    if response["ErrorCode"] == 0:
        has_topic = int.from_bytes(response["Assignment"][2:6], "big") > 0
        listed = response["Assignment"][6 + len(NAME) :] if has_topic else bytes(4)
        member.partitions = struct.unpack_from(f">{int.from_bytes(listed[:4], 'big')}i", listed, 4)
    return response


def described(s: Session, node: int, group: str) -> tuple[bool, Message]:
    """Whether it has members under the consumer protocol, and its description under the one that it has."""
    found = first(s.cluster.call(node, "ConsumerGroupDescribe", 1, {"GroupIds": [group]}), "Groups")
    if found["Members"]:
        return True, found
    return False, first(s.cluster.call(node, "DescribeGroups", 0, {"Groups": [group]}), "Groups")


def rebalance_all(s: Session, node: int, group: str, members: list[Mixed]) -> None:
    """Of a classic group that is not stable, or whose last member is new. Who leads is left to chance."""
    with ExitStack() as stack:
        waiting = []
        for member in reversed(members):
            waiting.append((member, stack.enter_context(closing(Connection(s.cluster.ports[node])))))
            waiting[-1][1].send("JoinGroup", 7 if member.id or member.instance else 3, classic_join(s, group, member))
            wait_for("the newcomer", lambda: len(described(s, node, group)[1]["Members"]) == len(members), every=0.01)
        for member, connection in waiting:
            answer = connection.receive()
            member.id, member.generation, leader = answer["MemberId"], answer["GenerationId"], answer["Leader"]
            s.note("JoinGroup", 7, identity(group, member), {**answer, "Leader": None, "Members": None})
    shares = [partitions_of(tuple(range(place, 6, len(members)))) for place in range(len(members))]
    user_data = s.mostly(struct.pack(">i", -1), struct.pack(">ib", 1, 7)) if len(members) == 1 else struct.pack(">i", 0)
    assignments = [
        {"MemberId": member.id, "Assignment": struct.pack(">h", 1) + share + user_data}
        for member, share in zip(members, shares, strict=True)
    ]
    for member in sorted(members, key=lambda one: one.id != leader):
        classic_sync(s, node, group, member, assignments)


def classic_step(s: Session, node: int, group: str, members: list[Mixed], member: Mixed) -> None:
    is_mixed, found = described(s, node, group)
    step = s.pick("JoinGroup", "JoinGroup", "SyncGroup", "SyncGroup", "Heartbeat", "Heartbeat", "LeaveGroup")
    if member not in members:
        step = "JoinGroup"
    if step == "JoinGroup" and not is_mixed:
        if member not in members and member.instance not in (one.instance for one in members):
            members.append(Mixed("", -1, is_classic=True, instance=member.instance))
        if members and (not members[-1].id or found["GroupState"] != "Stable"):
            rebalance_all(s, node, group, members)
    elif step == "JoinGroup":
        flaws: list[Message] = [{"ProtocolType": "other"}, {"Protocols": []}, {"MemberId": "", "GroupInstanceId": None}]
        response = s.ask(node, step, s.version(step, 5), classic_join(s, group, member) | s.mostly({}, *flaws))
        if response["ErrorCode"] == 0:
            member.id, member.generation = response["MemberId"], response["GenerationId"]
            members += [member] * (member not in members)
    elif step == "SyncGroup":
        s.note(step, 5, identity(group, member), classic_sync(s, node, group, member, []))
    elif step == "Heartbeat":
        request = identity(group, member) | {"GenerationId": s.mostly(member.generation, member.generation + 1)}
        s.ask(node, step, s.version(step, 3), request | s.mostly({}, {"MemberId": "stranger"}))
    else:
        leavers = s.mostly([member], members[:2] if is_mixed else [member])
        leaving = [{"MemberId": one.id, "GroupInstanceId": one.instance} for one in leavers]
        s.ask(node, step, s.version(step, 3), {"GroupId": group, "Members": leaving})


def beat(s: Session, node: int, group: str, member: Member, epoch: int, more: Message) -> bool:
    request = {"GroupId": group, "MemberId": member.id, "MemberEpoch": epoch, "TopicPartitions": member.owned}
    request |= {"RebalanceTimeoutMs": 900000 if epoch == 0 else -1}
    response = s.ask(node, "ConsumerGroupHeartbeat", 1, request | more)
    if response["ErrorCode"] == 0:
        member.generation = response["MemberEpoch"]
        if response["Assignment"]:
            member.owned = response["Assignment"]["TopicPartitions"]
    return bool(response["ErrorCode"] == 0)


def mixed_group(s: Session) -> None:
    group = group_id(s, "mixed")
    node = s.cluster.coordinator(group)
    members = [one for one in s.members.get(group, []) if isinstance(one, Mixed)]
    if len(members) < s.pick(1, 1, 2, 3, 4):
        member = Mixed(f"~{len(s.transcript.entries):04}", 0, [], s.chance(0.55), s.pick(None, "i1", "i2", "i3"))
        member.id = "" if member.is_classic and member.instance else member.id
    else:
        member = s.pick(*members)
    if member.is_classic:
        classic_step(s, node, group, members, member)
    elif member in members:
        epoch = s.pick(*[member.generation] * 4, -1, -2)
        beat(s, node, group, member, epoch, {"InstanceId": member.instance})
    else:
        wishes = {"InstanceId": member.instance, "ServerAssignor": "range", "SubscribedTopicNames": [SHARED_TOPIC]}
        members += [member] * beat(s, node, group, member, 0, wishes)
    present = {one["MemberId"] for one in described(s, node, group)[1]["Members"]}
    s.members[group] = [one for one in members if one.id in present]
    if s.chance(0.2):
        s.pick(offset_commit, describe_groups)(s, group)


def uniform_assignor(s: Session) -> None:
    """No two of these ids share a bucket of a Java map, and no two topics are assigned in one go."""
    group = group_id(s, "uniform")
    node, members = s.cluster.coordinator(group), s.members.setdefault(group, [])
    name = s.pick("o", "p", "a", "c", "z")
    member = next((one for one in members if one.id == name), Member(name, 0))
    topics = s.pick(*[[OTHER_TOPIC]] * 3, [SHARED_TOPIC], [SHARED_TOPIC, OTHER_TOPIC, f"none-for-{name}"])
    epoch = -1 if member in members and s.chance(0.4) else member.generation
    beat(s, node, group, member, epoch, {"SubscribedTopicNames": topics})
    s.members[group] = [one for one in members if one is not member] + [member] * (epoch >= 0)
    s.ask(node, "ConsumerGroupDescribe", 1, {"GroupIds": [group]})


def pattern(s: Session) -> None:
    group = f"{group_id(s, 'pattern')}-{len(s.transcript.entries)}"
    node, member = s.cluster.coordinator(group), Member("m", 0)
    text, matches = s.pick(("s.x|elev.*", True), ("(?i)SIX", True), ("si", False), ("(?!a)six", False))
    if not beat(s, node, group, member, 0, {"SubscribedTopicRegex": text, "ServerAssignor": "range"}):
        return
    if matches:
        wait_for("its topics", lambda: described(s, node, group)[1]["GroupEpoch"] > 1, every=0.01)
    beat(s, node, group, member, member.generation, {})
    # Another pattern so soon after has to wait, and the topics of the first are taken meanwhile.
    if matches:
        beat(s, node, group, member, member.generation, {"SubscribedTopicRegex": s.pick("", "eleven")})
        s.ask(node, "ConsumerGroupDescribe", 1, {"GroupIds": [group]})


WEIGHTS: Weights = {mixed_group: 30, uniform_assignor: 10, pattern: 1}
