"""What real programs print of their settings, as `klamm audit` reads it."""

import json
import shlex
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from interop.cases.clients import SCENARIO
from interop.harness.case import CASES, Case, Entry, Program, case_named, expect_equal, pairs, wait_for
from interop.harness.components import KLAMM, SHORT_LIVED_JVM, SOURCE, java
from interop.harness.real import NODES, RealKafka
from interop.harness.served import Served
from interop.harness.wire import Message

PASSWORD = "hunter2"


def reading(case: Case, *files: Path) -> Message:
    """All of it is understood, without a warning."""
    audit = case.start("audit", [KLAMM, "audit", "--read-only", *files])
    text = "\n".join(audit.finish())
    assert PASSWORD not in text, "the password was printed"
    expect_equal("the warnings", audit.errors.read_text(), "")
    return dict(json.loads(text))


def expect_clients(report: Message, *wanted: Mapping[str, object]) -> None:
    """Producers first. A key is one of a client's report, or a setting."""
    expect_equal("the clients", [client["role"] for client in report["in_effect"]], ["producer", "consumer"])
    for client, keys in zip(report["in_effect"], wanted, strict=True):
        expect_equal(f"the {client['role']}", {key: (client | client["config"]).get(key) for key in keys}, keys)


def await_log(program: Program, log: Path, words: str) -> None:
    wait_for(f"'{words}'", lambda: program.lines() is not None and words in log.read_text())
    program.kill()


def spring_boot(logging: Mapping[str, object], case: Case) -> None:
    kafka = Served(case, SCENARIO)
    settings = {
        "spring.kafka.bootstrap-servers": kafka.bootstrap,
        "spring.kafka.ssl.key-password": PASSWORD,
        "spring.kafka.producer.acks": 1,
        "spring.kafka.producer.properties.linger.ms": 17,
        "spring.kafka.consumer.auto-offset-reset": "earliest",
        "spring.kafka.consumer.max-poll-records": 23,
        **logging,
    }
    command = java(
        "boot", "BootShop", [*SHORT_LIVED_JVM, "-Dslf4j.provider=ch.qos.logback.classic.spi.LogbackServiceProvider"]
    )
    shop = case.start("boot", [*command, *(f"--{pair}" for pair in pairs(settings))])
    await_log(shop, shop.output, "billed")
    report = reading(case, shop.output)
    expect_clients(
        report,
        {"acks": "1", "enable.idempotence": "false", "linger.ms": "17", "resends": False},
        {"framework": "Spring Kafka", "enable.auto.commit": "false", "max.poll.records": "23", "then": "skip"},
    )
    assert all(client["client"] != "java" for client in report["in_effect"]), "no release was read"


for name, logging in {
    "plain": {"spring.output.ansi.enabled": "always"},
    "ecs": {"logging.structured.format.console": "ecs"},
    "logstash": {"logging.structured.format.console": "logstash"},
}.items():
    CASES[f"audit/log-of-spring-boot-{name}"] = Entry(partial(spring_boot, logging))


@case_named("audit/log-of-streams")
def streams(case: Case) -> None:
    kafka = Served(case, {"topics": {"words": {"replicas": 3}, "counts": {"replicas": 3}}})
    application = case.start("streams", [*java("kafka", "WordCount", log="info"), kafka.bootstrap])
    await_log(application, application.errors, "to RUNNING")
    report = reading(case, application.errors)
    both = {"framework": "Kafka Streams", "client": "java 4.2.1"}
    expect_clients(
        report,
        {**both, "transactional": True, "resends": True, "acks": "all", "linger.ms": "100"},
        {**both, "commit": "with-work", "isolation.level": "read_committed", "auto.offset.reset": "earliest"},
    )
    topics = report["settings"][application.errors.name]["topics"]
    expect_equal("the replicas of its own topics", [topic["replicas"] for topic in topics.values()], [3])


@case_named("audit/log-of-librdkafka")
def librdkafka(case: Case) -> None:
    script = SOURCE / "python/print_librdkafka_settings.py"
    program = case.start("clients", [sys.executable, script, Served(case, SCENARIO).bootstrap, PASSWORD])
    program.finish()
    expect_clients(
        reading(case, program.errors),
        {"client": "librdkafka", "acks": "1", "linger.ms": "7.5", "delivery.timeout.ms": "9000"},
        {"client": "librdkafka", "auto.offset.reset": "earliest", "enable.auto.commit": "false"},
    )


@case_named("audit/output-of-tools", alone=True)
def tools(case: Case) -> None:
    kafka = RealKafka(case, {"default.replication.factor": 3, "log.retention.hours": 48, "ssl.key.password": PASSWORD})
    kafka.create_topic("orders", [[1, 2]], {"cleanup.policy": "compact,delete"})

    def run(main: str, arguments: str) -> Path:
        program = case.start(
            "tool", [*java("kafka", main), "--bootstrap-server", kafka.bootstrap, *shlex.split(arguments)]
        )
        program.finish()
        return program.output

    configs = partial(run, "kafka.admin.ConfigCommand")
    configs("--alter --entity-type brokers --entity-default --add-config min.insync.replicas=2")
    outputs = [
        run("org.apache.kafka.tools.FeatureCommand", "describe"),
        run("org.apache.kafka.tools.TopicCommand", "--describe"),
        configs("--describe --all --entity-type brokers"),
        configs("--describe --all --entity-type topics"),
    ]
    pasted = case.folder / "pasted.txt"
    pasted.write_text("".join(f"$ a prompt\n{output.read_text()}" for output in outputs))
    expect_equal("the release, from separate files", reading(case, *outputs)["kafka"], "4.2")
    report = reading(case, pasted)
    read = report["settings"][pasted.name]
    own = {"cleanup.policy": "compact,delete", "retention.ms": str(48 * 3_600_000)}
    expect_equal("the topics", read["topics"], {"orders": {"partitions": 1, "replicas": 2, "config": own}})
    wanted = {
        "default.replication.factor": "3",
        "log.retention.hours": "48",
        "min.insync.replicas": "2",
        "offsets.topic.replication.factor": "3",
        "unclean.leader.election.enable": "false",
    }
    features = {"eligible.leader.replicas.version": "1", "metadata.version": "4.2-IV1", "transaction.version": "2"}
    features |= {"group.version": "1", "share.version": "1"}
    expect_equal("the cluster", read["cluster"], {"brokers": NODES, "config": wanted, "features": features})
    expect_equal("what is assumed of the brokers", [each for each in report["assumed"] if "brokers" in each], [])
