"""The random requests again, to clusters with an authorizer, among requests that add and remove denials."""

from functools import partial

from interop.compare import group_requests, record_requests, requests, topic_requests
from interop.compare.session import Session, Weights
from interop.harness.case import Case, case_named, wait_for
from interop.harness.wire import Message

TOPIC, GROUP, CLUSTER, TRANSACTIONAL_ID = 2, 3, 4, 5
ANY, MATCH, LITERAL, PREFIXED = 1, 2, 3, 4
DENY, ALLOW = 2, 3
ALL, READ, WRITE, CREATE, DELETE, ALTER = 2, 3, 4, 5, 6, 7
# Brokers are as anonymous as the client, and the harness must find coordinators. So Describe and the cluster stay open.
DENIED = {TOPIC: (READ, WRITE, CREATE, DELETE, ALTER), GROUP: (READ, DELETE), TRANSACTIONAL_ID: (WRITE,)}
CONFIG = requests.CONFIG | {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": True,
    # Until the rules are loaded, only a super user may vote.
    "super.users": "User:node",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
    "sasl.mechanism.controller.protocol": "PLAIN",
    "listener.name.controller.sasl.enabled.mechanisms": "PLAIN",
    "listener.name.controller.plain.sasl.jaas.config": (
        'org.apache.kafka.common.security.plain.PlainLoginModule required username="node" password="a" user_node="a";'
    ),
}


def rule(resource: int, name: str, pattern: int, operation: int, permission: int) -> Message:
    about = {"ResourceType": resource, "ResourceName": name, "ResourcePatternType": pattern}
    return about | {"Principal": "User:ANONYMOUS", "Host": "*", "Operation": operation, "PermissionType": permission}


def rule_filter(resource: int, name: str | None, pattern: int, operation: int, permission: int) -> Message:
    about = {"ResourceTypeFilter": resource, "ResourceNameFilter": name, "PatternTypeFilter": pattern}
    return about | {"PrincipalFilter": None, "HostFilter": None, "Operation": operation, "PermissionType": permission}


def count_rules(s: Session, node: int) -> int:
    answer = s.cluster.call(node, "DescribeAcls", 1, rule_filter(ANY, None, ANY, ANY, ANY))
    return sum(len(resource["Acls"]) for resource in answer["Resources"])


def has_rules(s: Session, node: int, count: int) -> bool:
    return count_rules(s, node) == count


def await_rules(s: Session, count: int) -> None:
    for node in s.cluster.ports:
        wait_for(f"{count} rules", partial(has_rules, s, node, count), seconds=30, every=0.02)


def create_rule(s: Session, wanted: Message) -> None:
    before = count_rules(s, 1)
    keys = ("ResourceType", "ResourceName", "ResourcePatternType", "Operation", "PermissionType")
    same = rule_filter(*(wanted[key] for key in keys))
    is_new = not s.cluster.call(1, "DescribeAcls", 1, same)["Resources"]
    (result,) = s.ask(s.any_node(), "CreateAcls", s.version("CreateAcls", 1), {"Creations": [wanted]})["Results"]
    await_rules(s, before + (is_new and result["ErrorCode"] == 0))


def deny(s: Session) -> None:
    resource = s.pick(*DENIED)
    name, pattern = (s.topic().name, LITERAL) if resource == TOPIC and s.chance(0.7) else (f"{s.prefix}-", PREFIXED)
    wanted = rule(resource, name, pattern, s.pick(*DENIED[resource]), DENY)
    wrongs = ({"Principal": "nobody"}, {"ResourceName": ""}, {"ResourceType": CLUSTER})
    create_rule(s, wanted | s.mostly({}, *wrongs))


def some_filter(s: Session, permission: int) -> Message:
    name = s.pick(None, None, s.topic().name, f"{s.prefix}-")
    return rule_filter(
        s.pick(ANY, *DENIED), name, s.pick(ANY, MATCH, LITERAL, PREFIXED), s.pick(ANY, ANY, READ), permission
    )


def remove_denials(s: Session) -> None:
    before = count_rules(s, 1)
    answer = s.ask(s.any_node(), "DeleteAcls", s.version("DeleteAcls", 1), {"Filters": [some_filter(s, DENY)]})
    await_rules(s, before - len(answer["FilterResults"][0]["MatchingAcls"]))


def describe_rules(s: Session) -> None:
    s.ask(s.any_node(), "DescribeAcls", s.version("DescribeAcls", 1), some_filter(s, s.pick(ANY, DENY, ALLOW)))


def allow_the_rest(s: Session) -> None:
    s.cluster.call(1, "DeleteAcls", 1, {"Filters": [rule_filter(ANY, None, ANY, ANY, ANY)]})
    await_rules(s, 0)
    for resource in DENIED:
        create_rule(s, rule(resource, "*", LITERAL, ALL, ALLOW))


def rebalance_if_allowed(s: Session) -> None:
    """It waits for the group to react, which it does not to a member that is denied."""
    if not s.cluster.call(1, "DescribeAcls", 1, rule_filter(GROUP, None, ANY, READ, DENY))["Resources"]:
        group_requests.rebalance(s)


WEIGHTS: Weights = topic_requests.WEIGHTS | record_requests.WEIGHTS | group_requests.WEIGHTS
WEIGHTS[rebalance_if_allowed] = WEIGHTS.pop(group_requests.rebalance)
SHARE = sum(WEIGHTS.values()) / 20
WEIGHTS |= {deny: SHARE, remove_denials: 1.5 * SHARE, describe_rules: SHARE / 2}


@case_named("kafka/acl-requests", alone=True)
def random_requests_under_rules(case: Case) -> str:
    play = partial(requests.play, weights=WEIGHTS, begin=allow_the_rest)
    return requests.compare(case, CONFIG, requests.prepare, play, requests.SEEDS)
