"""Random requests about the settings of groups and brokers, and about what has settings or quotas."""

from interop.compare.group_requests import group_id
from interop.compare.session import Session, Weights, first
from interop.compare.topic_requests import await_metadata
from interop.harness.wire import Message

TOPIC, BROKER, LOGGER, METRICS, GROUP = 2, 4, 8, 16, 32
SET, DELETE, APPEND = 0, 1, 2
# No session may end while a sequence runs.
OF_GROUPS = {
    "consumer.heartbeat.interval.ms": ["5000", "7000", "15000", "4999", "15001"],
    "consumer.session.timeout.ms": ["800000", "44999", "900001"],
    "share.heartbeat.interval.ms": ["6000", "100"],
    "share.record.lock.duration.ms": ["15000", "14999", "60001"],
    "share.isolation.level": ["read_committed"],
    "streams.num.standby.replicas": ["1", "-1"],
}
OF_BROKERS = {
    "max.connections.per.ip": ["5000", "-3"],
    "leader.replication.throttled.rate": ["1000000000"],
    "log.preallocate": ["false"],
    "log.index.interval.bytes": ["8192"],
    "num.partitions": ["2"],
    "queued.max.requests": ["600"],
}
# Where the two clusters were told different things.
OF_THE_MACHINE = (
    "advertised.listeners",
    "controller.listener.names",
    "controller.quorum.voters",
    "listener",
    "log.dir",
)


def change(s: Session, kind: int, name: str, settings: dict[str, list[str]]) -> None:
    key = s.pick(*settings)
    config = {
        "Name": key,
        "Value": s.mostly(s.pick(*settings[key]), "many"),
        "ConfigOperation": s.pick(SET, SET, DELETE),
    }
    if kind == GROUP:
        config |= s.mostly({}, {"Name": "no.such.setting"}, {"ConfigOperation": APPEND})
    request = {"Resources": [{"ResourceType": kind, "ResourceName": name, "Configs": [config]}]}
    api = "IncrementalAlterConfigs"
    response = s.ask(1, api, s.version(api), {**request, "ValidateOnly": s.chance(0.2)})
    if first(response, "Responses")["ErrorCode"] == 0:
        await_metadata(s)


def describe(s: Session, kind: int, name: str) -> None:
    resource = {"ResourceType": kind, "ResourceName": name, "ConfigurationKeys": None}
    request, version = {"Resources": [resource], "IncludeSynonyms": s.chance(0.7)}, s.version("DescribeConfigs")
    response = s.cluster.call(1, "DescribeConfigs", version, request)
    result = first(response, "Results")
    result["Configs"] = [
        {"Name": config["Name"]} if config["Name"].startswith(OF_THE_MACHINE) else config
        for config in result["Configs"]
    ]
    s.note("DescribeConfigs", version, request, response)


def group_settings(s: Session) -> None:
    group = s.mostly(group_id(s), "")
    if s.chance(0.7):
        change(s, GROUP, group, OF_GROUPS)
    describe(s, GROUP, group)


def broker_settings(s: Session) -> None:
    broker = s.pick("", "1")
    # Kafka's answer to CreateTopics has the defaults of whichever node is the active controller.
    change(s, BROKER, broker, {key: OF_BROKERS[key] for key in OF_BROKERS if not (broker and key.startswith("log."))})
    describe(s, BROKER, s.mostly(s.pick("", "1"), "2", "one"))


def list_config_resources(s: Session) -> None:
    version = s.version("ListConfigResources")
    request = {"ResourceTypes": s.mostly(s.random.sample([TOPIC, BROKER, LOGGER, METRICS], s.pick(0, 1, 2)), [3])}
    if version == 0:
        request = {}
    response = s.cluster.call(s.any_node(), "ListConfigResources", version, request)
    # Kafka goes on listing a group whose last setting was removed, and other sequences leave topics for a while.
    response["ConfigResources"] = [
        one
        for one in response["ConfigResources"]
        if one["ResourceType"] in (BROKER, LOGGER) or one["ResourceName"] in (*s.topics, "__consumer_offsets")
    ]
    s.note("ListConfigResources", version, request, response)


def describe_client_quotas(s: Session) -> None:
    def component() -> Message:
        kind = s.pick(0, 1, 2)
        return {
            "EntityType": s.mostly(s.pick("user", "client-id", "ip"), "", "group"),
            "MatchType": s.mostly(kind, 3),
            "Match": s.mostly(None if kind else "shop", "shop", None),
        }

    request = {"Components": [component() for _ in range(s.pick(0, 1, 2))], "Strict": s.chance(0.5)}
    s.ask(s.any_node(), "DescribeClientQuotas", s.version("DescribeClientQuotas"), request)


WEIGHTS: Weights = {group_settings: 3, broker_settings: 1, list_config_resources: 1, describe_client_quotas: 1.5}
