"""The classes behind Kafka's bin/kafka-*.sh."""

import json
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

from interop.cases.clients import CLIENTS, SCENARIO, members, transact
from interop.harness.case import CASES, Case, Entry, case_named, expect_equal, wait_for
from interop.harness.components import java
from interop.harness.served import Served


class Shell:
    def __init__(self, case: Case, kafka: Served) -> None:
        self.case, self.kafka = case, kafka

    def __call__(self, tool: str, arguments: str, *shows: str, typed: tuple[str, ...] = ()) -> list[str]:
        """Runs a tool, whose output must match each of `shows`."""
        main = tool if tool.startswith("kafka.") else f"org.apache.kafka.tools.{tool}"
        command = [*java("kafka", main), "--bootstrap-server", self.kafka.bootstrap]
        program = self.case.start(tool, [*command, *shlex.split(arguments)])
        program.feed(typed)
        lines = program.finish()
        for pattern in shows:
            assert re.search(pattern, "\n".join(lines)), f"{tool} {arguments} printed no {pattern!r}: {lines}"
        return lines


def tool_case(check: Callable[[Shell, Served], None]) -> None:
    def run(case: Case) -> None:
        kafka = Served(case, SCENARIO)
        check(Shell(case, kafka), kafka)

    CASES[f"tools/{check.__name__.replace('_', '-')}"] = Entry(run)


@tool_case
def topics(shell: Shell, kafka: Served) -> None:
    tool = partial(shell, "TopicCommand")
    tool("--create --topic t --partitions 2 --replication-factor 3 --config retention.ms=5000", "Created topic t")
    tool("--alter --topic t --partitions 4")
    tool("--describe --topic t", r"PartitionCount: 4\s+ReplicationFactor: 3", "retention.ms=5000", r"Isr: \d,\d,\d")
    tool("--delete --topic t")
    expect_equal("topics", tool("--list"), ["orders", "payments"])


@tool_case
def features(shell: Shell, kafka: Served) -> None:
    tool = partial(shell, "FeatureCommand")

    def has(name: str, level: str) -> str:
        return rf"Feature: {name}\s.*FinalizedVersionLevel: {level}\s"

    tool(
        "describe", has("metadata.version", "4.2-IV1"), has("transaction.version", "2"), "SupportedMinVersion: 3.3-IV3"
    )
    tool("downgrade --feature transaction.version=1 --metadata 4.1", "transaction.version was downgraded to 1")
    tool("disable --feature group.version", "group.version was disabled")
    tool("upgrade --feature group.version=1 --dry-run", "group.version can be upgraded to 1")
    tool("describe", has("metadata.version", "4.1-IV1"), has("transaction.version", "1"), has("group.version", "0"))
    tool("upgrade --release-version 4.2", "metadata.version was upgraded to 29", "group.version was upgraded to 1")


@tool_case
def unregister(shell: Shell, kafka: Served) -> None:
    def tool(arguments: str) -> str:
        command = [*java("kafka", "org.apache.kafka.tools.ClusterTool"), *arguments.split()]
        return "\n".join(shell.case.start("ClusterTool", [*command, "--bootstrap-server", kafka.bootstrap]).finish())

    assert "Broker 3 is no longer registered" in tool("unregister --id 3")
    listed = tool("list-endpoints --include-fenced-brokers")
    expect_equal("registered brokers", re.findall(r"^\d+", listed, re.M), ["1", "2"])
    shell("TopicCommand", "--describe --topic orders", r"Replicas: 3,1,2\s+Isr: 1,2")


@tool_case
def configs(shell: Shell, kafka: Served) -> None:
    tool = partial(shell, "kafka.admin.ConfigCommand")
    tool("--alter --topic orders --add-config cleanup.policy=[compact,delete] --delete-config min.insync.replicas")
    tool("--alter --broker-defaults --add-config log.retention.ms=7000")
    tool(
        "--describe --all --topic orders",
        r"cleanup.policy=compact,delete .*DYNAMIC_TOPIC_CONFIG",
        r" retention.ms=7000 .*DYNAMIC_DEFAULT_BROKER_CONFIG:log.retention.ms=7000",
        r"min.insync.replicas=1 ",
    )
    tool("--describe --all --broker 2", "num.partitions=1 ")


@tool_case
def consumer_groups(shell: Shell, kafka: Served) -> None:
    tool = partial(shell, "consumer.group.ConsumerGroupCommand")
    kafka.produce("payments", ["a", "b", "c"])
    for client in (CLIENTS["confluent-kafka"], CLIENTS["confluent-kafka-kip-848"]):
        consumer = shell.case.start("consume", client.command("consume", kafka.bootstrap, "payments"))
        wait_for("a member", lambda: members(kafka, client.protocol) and kafka.committed("billing", "payments") == [3])  # noqa: B023
        tool("--describe --group billing", r"billing\s+payments\s+0\s+3\s+3\s+0\s+\S+.*rdkafka")
        tool("--list --type --state", rf"(?i)billing\s+{client.protocol}\s+Stable")
        consumer.terminate()
    tool("--reset-offsets --group billing --topic payments --shift-by -2 --execute")
    expect_equal("the offset after a reset", kafka.committed("billing", "payments"), [1])
    tool("--delete-offsets --group billing --topic payments", "Successful")
    expect_equal("the offset after deletion", kafka.committed("billing", "payments"), [-1])
    tool("--delete --group billing", "was successful")
    expect_equal("groups", tool("--list"), [])


@tool_case
def reassign_partitions(shell: Shell, kafka: Served) -> None:
    tool = partial(shell, "reassign.ReassignPartitionsCommand")
    kafka.create_topic("t", [[1]])
    kafka.produce("t", ["a", "b"])
    (shell.case.folder / "topics.json").write_text(json.dumps({"version": 1, "topics": [{"topic": "t"}]}))
    proposal = tool("--generate --topics-to-move-json-file topics.json --broker-list 3", "Proposed")[-1]
    (shell.case.folder / "plan.json").write_text(proposal)
    tool("--execute --reassignment-json-file plan.json --throttle 1000000", "Successfully started")
    wait_for("the move", lambda: kafka.partition("t")["ReplicaNodes"] == [3])
    tool("--verify --reassignment-json-file plan.json", "t-0 is completed")
    expect_equal("the moved records", kafka.values("t"), ["a", "b"])


@tool_case
def leader_election(shell: Shell, kafka: Served) -> None:
    kafka.do("stop", 1)
    expect_equal("the leader in between", kafka.leader("orders"), 2)
    kafka.recover()
    shell("LeaderElectionCommand", "--election-type preferred --topic orders --partition 0", "Successfully completed")
    expect_equal("the leader", kafka.leader("orders"), 1)


@tool_case
def log_dirs(shell: Shell, kafka: Served) -> None:
    kafka.produce("payments", ["a" * 1000])
    report = json.loads(shell("LogDirsCommand", "--describe --topic-list payments")[-1])
    sizes = [one["size"] for broker in report["brokers"] for dir in broker["logDirs"] for one in dir["partitions"]]
    expect_equal("the sizes of the replicas", sizes, [1070] * 3)


@tool_case
def console(shell: Shell, kafka: Served) -> None:
    shell("ConsoleProducer", "--topic payments", typed=("one", "two"))
    reading = "--topic payments --from-beginning --max-messages 2"
    expect_equal("the records", shell("consumer.ConsoleConsumer", reading), ["one", "two"])


@tool_case
def perf(shell: Shell, kafka: Served) -> None:
    sending = "--topic orders --num-records 20000 --record-size 100 --throughput -1"
    shell("ProducerPerformance", sending, "20000 records sent")
    expect_equal("stored records", sum(kafka.end_offset("orders", index) for index in range(3)), 20000)
    shell("ConsumerPerformance", "--topic orders --num-records 20000 --timeout 120000", ", 20000, ")


@tool_case
def cluster_and_transactions(shell: Shell, kafka: Served) -> None:
    transact(shell.case, kafka, CLIENTS["confluent-kafka"])
    shell("MetadataQuorumCommand", "describe --status", r"LeaderId:\s+\d+", r'CurrentObservers:.*"id": 3')
    shell("TransactionsCommand", "list", r"shop\s+\d\s+\d+\s+CompleteCommit")
    shell("TransactionsCommand", "describe --transactional-id shop", "CompleteCommit")
    shell("TransactionsCommand", "describe-producers --topic payments --partition 0", r"\n\d+\s+\d+\s.*None")
    shell("GetOffsetShell", "--topic payments", "payments:0:4")


@case_named("tools/dump-log-segments")
def dump_log_segments(case: Case) -> str:
    small = {"index.interval.bytes": 200, "segment.index.bytes": 240}
    scenario = {"topics": {"orders": {"replicas": 3, "config": small}, "payments": {"replicas": 3}}}
    kafka = Served(case, scenario, "--export", "export")
    for number in range(100):
        kafka.produce("orders", [f"shop-{number}-{part}" for part in "abc"])
    transact(case, kafka, CLIENTS["confluent-kafka"])
    for client in (CLIENTS["confluent-kafka"], CLIENTS["confluent-kafka-kip-848"]):
        consumer = case.start("consume", client.command("consume", kafka.bootstrap, "orders"))
        wait_for("a member", lambda: members(kafka, client.protocol) and kafka.committed("billing", "orders") == [300])  # noqa: B023
        consumer.terminate()
    kafka.program.terminate()

    def files(pattern: str) -> list[Path]:
        found = sorted(path for path in (case.folder / "export").rglob(pattern) if path.stat().st_size)
        assert found, f"nothing was exported as {pattern}"
        return found

    def dump(paths: list[Path], option: str) -> str:
        program = case.start(
            "dump", [*java("kafka", "kafka.tools.DumpLogSegments"), option, "--files", ",".join(map(str, paths))]
        )
        text = "\n".join(program.finish())
        expect_equal("what DumpLogSegments objects to", program.errors.read_text(), "")
        assert not re.search("isvalid: false|invalid bytes|Error|Mismatch", text), text[:1000]
        return text

    segments, indexes = files("orders-0/*.log"), files("*.index") + files("*.timeindex")
    assert len(segments) > 3, "no segment has rolled"
    text = dump(
        segments + files("payments-0/*.log") + indexes + files("*.txnindex") + files("*.snapshot"), "--print-data-log"
    )
    expect_equal("records on the three replicas", text.count("payload: shop-"), 900)
    expect_equal("abort markers", text.count("endTxnMarker: ABORT"), 3)
    expect_equal("sane indexes", dump(indexes, "--index-sanity-check").count("passed sanity check"), len(indexes))
    offsets = dump(files("__consumer_offsets-*/*.log"), "--offsets-decoder")
    for shown in ('"offset":300', '"protocol":"range"', '"subscribedTopicNames":["orders"]', '"assignmentEpoch":1'):
        assert shown in offsets, f"the offsets topic shows no {shown}"
    assert '"transactionalId":"shop"' in dump(files("__transaction_state-*/*.log"), "--transaction-log-decoder")
    return f"{len(segments)} segments of orders, {len(indexes)} indexes"
