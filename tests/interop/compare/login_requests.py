"""Random requests about SCRAM's users, and those of SASL, which a listener without it refuses."""

from functools import partial

from interop.compare.session import Session, Weights
from interop.harness.case import wait_for
from interop.harness.wire import Message


def user(s: Session) -> str:
    return s.mostly(f"{s.prefix}-{s.pick('ann', 'bob')}", "")


def credential(s: Session) -> Message:
    return {"Name": user(s), "Mechanism": s.mostly(s.pick(1, 2), 0, 3)}


def upsertion(s: Session) -> Message:
    iterations = s.mostly(s.pick(4096, 16384), 4095, 16385, -1)
    return credential(s) | {"Iterations": iterations, "Salt": b"salt", "SaltedPassword": s.mostly(b"x" * 32, b"")}


def has_taken(s: Session, node: int, asked: Message) -> bool:
    (result,) = s.cluster.call(node, "DescribeUserScramCredentials", 0, {"Users": [{"Name": asked["Name"]}]})["Results"]
    iterations = {one["Mechanism"]: one["Iterations"] for one in result["CredentialInfos"]}
    return iterations.get(asked["Mechanism"]) == asked.get("Iterations")


def alter_credentials(s: Session) -> None:
    deletions = [credential(s) for _ in range(s.pick(0, 0, 1, 2))]
    upsertions = [upsertion(s) for _ in range(s.pick(0, 1, 1, 2))]
    # Kafka's brokers lose a credential that comes in one batch with the removal of its mechanism's last (ScramDelta).
    upsertions = [one for one in upsertions if not deletions or one["Name"] == deletions[0]["Name"]]
    response = s.ask(s.any_node(), "AlterUserScramCredentials", 0, {"Deletions": deletions, "Upsertions": upsertions})
    done = {result["User"] for result in response["Results"] if result["ErrorCode"] == 0}
    for asked in (one for one in deletions + upsertions if one["Name"] in done):
        for node in s.cluster.ports:
            wait_for(f"{asked}", partial(has_taken, s, node, asked), seconds=30, every=0.02)


def describe_credentials(s: Session) -> None:
    users = s.pick(None, [], *([{"Name": user(s)} for _ in range(count)] for count in (1, 2, 3)))
    s.ask(s.any_node(), "DescribeUserScramCredentials", 0, {"Users": users})


def try_sasl(s: Session) -> None:
    requests: Message = {"SaslHandshake": {"Mechanism": "PLAIN"}, "SaslAuthenticate": {"AuthBytes": b"\0a\0b"}}
    api = s.pick(*requests)
    s.ask(s.any_node(), api, s.version(api), requests[api])


WEIGHTS: Weights = {alter_credentials: 1, describe_credentials: 1, try_sasl: 0.5}
