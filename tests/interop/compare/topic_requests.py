"""Random requests about topics and their settings."""

from interop.compare.session import UNKNOWN_ID, Session, Topic, Weights, first
from interop.harness.case import wait_for
from interop.harness.wire import NO_ID, Message

TOPIC_RESOURCE = 2
SETTINGS = {
    "cleanup.policy": ["compact", "delete", "compact,delete"],
    "max.message.bytes": ["150", "100000"],
    "message.timestamp.type": ["CreateTime"],
    "compression.type": ["gzip", "uncompressed", "producer"],
    "retention.ms": ["-1", "864000000"],
    "segment.bytes": ["2000000"],
    "min.cleanable.dirty.ratio": ["0.25"],
    "compression.gzip.level": ["4", "-1", "0"],
    "follower.replication.throttled.replicas": ["0:9", "0:9,1:9", "*,0:9"],
    "preallocate": ["false"],
}


def setting(s: Session) -> Message:
    name = s.pick(*SETTINGS)
    return {"Name": s.mostly(name, "no.such.setting"), "Value": s.mostly(s.pick(*SETTINGS[name]), "-7", "many", None)}


def replicas(s: Session, factor: int) -> list[int]:
    return s.mostly(s.random.sample([1, 2, 3], factor), [1, 1], [8], [])


def create_topics(s: Session) -> None:
    name = s.mostly(f"{s.prefix}-{s.pick('a', 'b', 'c')}", "", "no spaces", "..", "x" * 250)
    factor = s.pick(1, 2, 3)
    assignment = [replicas(s, factor) for _ in range(s.pick(1, 2))]
    parts = [{"PartitionIndex": s.mostly(index, 5), "BrokerIds": ids} for index, ids in enumerate(assignment)]
    topic = {"Name": name, "NumPartitions": s.mostly(-1, 2), "ReplicationFactor": -1, "Assignments": parts}
    topic["Configs"] = [setting(s) for _ in range(s.pick(0, 0, 1))]
    validate_only = s.chance(0.2)
    if validate_only and s.chance(0.7):
        # Only tried out, since where the replicas would go is left to chance.
        topic |= {"NumPartitions": s.pick(-1, 0, 3, -5), "ReplicationFactor": s.pick(-1, 0, 2, 4), "Assignments": []}
    request = {"Topics": s.mostly([topic], [topic, topic]), "timeoutMs": 30000, "validateOnly": validate_only}
    response = s.ask(s.any_node(), "CreateTopics", s.version("CreateTopics"), request)
    if first(response, "Topics")["ErrorCode"] == 0 and not validate_only:
        adopt(s, name, assignment)


def adopt(s: Session, name: str, assignment: list[list[int]]) -> None:
    s.cluster.await_topic(name, len(assignment))
    s.topics[name] = Topic(name, s.cluster.topic(name, version=12)["TopicId"], assignment)
    s.transcript.name("topic", s.topics[name].id)


def delete_topics(s: Session) -> None:
    topic = s.topic()
    by_name, by_id = {"Name": topic.name}, {"Name": None, "TopicId": topic.id}
    entry = s.mostly(s.pick(by_name, by_id), {"Name": None, "TopicId": NO_ID}, {**by_id, **by_name})
    times = s.mostly(1, 2)
    request = {"Topics": [entry] * times, "TopicNames": [topic.name] * times, "TimeoutMs": 30000}
    if first(s.ask(s.any_node(), "DeleteTopics", s.version("DeleteTopics"), request), "Responses")["ErrorCode"] == 0:
        del s.topics[topic.name]
        s.cluster.await_topic(topic.name, 0)
        # A name is not used again: Kafka forgets a deleted topic's offsets a little later.
        s.prefix += "x"


def create_partitions(s: Session) -> None:
    topic = s.topic()
    added = replicas(s, s.mostly(len(topic.replicas[0]) if topic.replicas else 1, 2))
    asked = {
        "Name": topic.name,
        "Count": len(topic.replicas) + s.mostly(1, 0, -1, 2),
        "Assignments": [{"BrokerIds": added}],
    }
    request = {"Topics": s.mostly([asked], [asked, asked]), "TimeoutMs": 30000, "ValidateOnly": s.chance(0.3)}
    response = s.ask(s.any_node(), "CreatePartitions", s.version("CreatePartitions"), request)
    if first(response, "Results")["ErrorCode"] == 0 and not request["ValidateOnly"]:
        topic.replicas.append(added)
        s.cluster.await_topic(topic.name, len(topic.replicas))


def metadata(s: Session) -> None:
    version, topic = s.version("Metadata", first=4), s.topic()
    entry: Message = {"Name": s.mostly(topic.name, "no spaces")}
    if version >= 12 and s.chance(0.3):
        entry = {"Name": None, "TopicId": s.mostly(topic.id, UNKNOWN_ID)}
    request = {"Topics": s.mostly([entry], [entry, entry], []), "AllowAutoTopicCreation": False}
    request |= {f"Include{what}AuthorizedOperations": s.chance(0.3) for what in ("Cluster", "Topic")}
    s.ask(s.any_node(), "Metadata", version, request)


def describe_topic_partitions(s: Session) -> None:
    names = [s.topic().name for _ in range(s.pick(1, 2, 3))]
    cursor = s.pick(None, {"TopicName": s.mostly(names[0], "other"), "PartitionIndex": s.mostly(s.pick(0, 1), -1)})
    request = {
        "Topics": [{"Name": name} for name in names],
        "ResponsePartitionLimit": s.pick(1, 2, 2000),
        "Cursor": cursor,
    }
    s.ask(s.any_node(), "DescribeTopicPartitions", 0, request)


def config_request(topic: str, synonyms: bool = False) -> Message:
    resource = {"ResourceType": TOPIC_RESOURCE, "ResourceName": topic, "ConfigurationKeys": None}
    return {"Resources": [resource], "IncludeSynonyms": synonyms}


def describe_configs(s: Session) -> None:
    request = config_request(s.mostly(s.topic().name, "no spaces"), s.chance(0.5))
    s.ask(s.any_node(), "DescribeConfigs", s.version("DescribeConfigs"), request)


def alter_configs(s: Session) -> None:
    api, topic, change = s.pick("AlterConfigs", "IncrementalAlterConfigs"), s.topic(), setting(s)
    if api == "IncrementalAlterConfigs":
        change["ConfigOperation"] = s.pick(0, 0, 0, 1, 2)
    resource = {"ResourceType": TOPIC_RESOURCE, "ResourceName": topic.name, "Configs": s.mostly([change], [change] * 2)}
    # Kafka 4.2.1 never answers an AlterConfigs that names a resource twice.
    times = s.mostly(1, 2 if api == "IncrementalAlterConfigs" else 1)
    request = {"Resources": [resource] * times, "ValidateOnly": s.chance(0.2)}
    if first(s.ask(s.any_node(), api, s.version(api), request), "Responses")["ErrorCode"] == 0:
        await_metadata(s)


def await_metadata(s: Session) -> None:
    """Until every broker has applied all changes so far: it then shows one more, made for the purpose."""
    mark = str(10**9 + len(s.transcript.entries))
    topic = next(iter(s.topics))
    change = {"Name": "flush.messages", "ConfigOperation": 0, "Value": mark}
    resource = {"ResourceType": TOPIC_RESOURCE, "ResourceName": topic}
    s.cluster.call(1, "IncrementalAlterConfigs", 1, {"Resources": [{**resource, "Configs": [change]}]})
    request = {"Resources": [{**resource, "ConfigurationKeys": ["flush.messages"]}]}

    def shows_mark(node: int) -> bool:
        return bool(first(s.cluster.call(node, "DescribeConfigs", 1, request), "Results", "Configs")["Value"] == mark)

    wait_for("the change", lambda: all(map(shows_mark, s.cluster.ports)), every=0.02)


def elect_leaders(s: Session) -> None:
    topic, index, node = s.partition()
    request = {"ElectionType": s.pick(0, 1), "TopicPartitions": [{"Topic": topic.name, "Partitions": [index]}]}
    s.ask(node, "ElectLeaders", s.version("ElectLeaders"), request)


def reassign(s: Session) -> None:
    """Only what is refused, since how soon a move ends is a matter of time."""
    topic, index, node = s.partition()
    asked = [{"Name": topic.name, "Partitions": [{"PartitionIndex": index, "Replicas": s.pick(None, [], [8], [1, 1])}]}]
    s.ask(node, "AlterPartitionReassignments", s.version("AlterPartitionReassignments"), {"Topics": asked})
    s.ask(node, "ListPartitionReassignments", 0, {"Topics": [{"Name": topic.name, "PartitionIndexes": [index]}]})


def describe_cluster(s: Session) -> None:
    request = {"IncludeClusterAuthorizedOperations": s.chance(0.5), "EndpointType": s.pick(1, 1, 2, 7)}
    s.ask(s.any_node(), "DescribeCluster", s.version("DescribeCluster"), request)
    anything = {"ResourceTypeFilter": 1, "PatternTypeFilter": 1, "Operation": 1, "PermissionType": 1}
    s.ask(s.any_node(), "DescribeAcls", s.version("DescribeAcls"), anything)


WEIGHTS: Weights = {
    create_topics: 4,
    delete_topics: 0.7,
    create_partitions: 1.5,
    metadata: 3,
    describe_topic_partitions: 2,
    describe_configs: 2,
    alter_configs: 3,
    elect_leaders: 1,
    reassign: 1,
    describe_cluster: 0.5,
}
