"""Seeded random requests, right and wrong, to Kafka and to Klamm. The responses must be the same."""

import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from interop.compare import (
    config_requests,
    feature_requests,
    group_requests,
    login_requests,
    migration_requests,
    record_requests,
    topic_requests,
)
from interop.compare.session import Session, Weights
from interop.compare.transcript import Transcript, differences
from interop.harness.case import Case, case_named, wait_for
from interop.harness.cluster import GROUP, TRANSACTION, Cluster
from interop.harness.real import RealKafka
from interop.harness.served import Served

SEEDS = range(1, int(os.environ.get("SEEDS", 40)) + 1)
STEPS = 220
WEIGHTS = topic_requests.WEIGHTS | record_requests.WEIGHTS | group_requests.WEIGHTS
WEIGHTS |= config_requests.WEIGHTS | migration_requests.WEIGHTS | login_requests.WEIGHTS | feature_requests.WEIGHTS
# Nothing may happen merely because time passes.
CONFIG = {
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "log.cleaner.enable": False,
    "log.initial.task.delay.ms": 10**9,
    "group.consumer.session.timeout.ms": 900000,
    "group.consumer.max.session.timeout.ms": 900000,
}


def prepare(cluster: Cluster) -> None:
    """Has the internal topics made and loaded, and a block of producer ids fetched."""
    cluster.create_topic(group_requests.SHARED_TOPIC, [[1]] * 6)
    cluster.create_topic(migration_requests.OTHER_TOPIC, [[1]] * 11)
    for kind in (GROUP, TRANSACTION):
        cluster.coordinator("any", kind)
    for topic in ("__consumer_offsets", "__transaction_state"):
        cluster.await_topic(topic, 3)
    requests = {"InitProducerId": {"TransactionalId": None}, "ListGroups": {}, "ListTransactions": {}}

    def is_ready() -> bool:
        answers = [cluster.call(node, api, 0, request) for node in cluster.ports for api, request in requests.items()]
        return not any(answer["ErrorCode"] for answer in answers)

    wait_for("the coordinators", is_ready)


def play(
    cluster: Cluster, seed: int, now_ms: int, weights: Weights = WEIGHTS, begin: Callable[[Session], None] | None = None
) -> Transcript:
    session = Session(cluster, seed, now_ms)
    try:
        if begin:
            begin(session)
        while len(session.topics) < 2:
            topic_requests.create_topics(session)
        for _ in range(6):
            record_requests.init_producer_id(session)
        for _ in range(STEPS):
            (request,) = session.random.choices(list(weights), list(weights.values()))
            request(session)
    except (AssertionError, OSError, LookupError) as error:
        session.transcript.add("the end", f"{type(cluster).__name__} gave {error!r}")
    for name in session.topics:
        cluster.call(1, "DeleteTopics", 1, {"TopicNames": [name], "TimeoutMs": 30000})
    return session.transcript


def first_difference(kafka: Transcript, klamm: Transcript) -> str | None:
    for step, ((request, real), (_, simulated)) in enumerate(zip(kafka.entries, klamm.entries, strict=False)):
        if found := differences(real, simulated):
            return f"request {step}, {request[:700]}: {'; '.join(found)[:700]}"
    return None if len(kafka.entries) == len(klamm.entries) else "one of the two sequences ended early"


@case_named("kafka/requests", alone=True)
def random_requests(case: Case) -> str:
    return compare(case, CONFIG, prepare, play, SEEDS)


def compare(
    case: Case,
    config: Mapping[str, object],
    prepare: Callable[[Cluster], None],
    play: Callable[[Cluster, int, int], Transcript],
    seeds: range,
) -> str:
    clusters = [RealKafka(case, config), Served(case, {"cluster": {"controllers": "combined", "config": config}})]
    now_ms = int(time.time() * 1000)
    failures, requests = [], []
    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, clusters))
        for seed in seeds:
            kafka, klamm = pool.map(play, clusters, [seed] * 2, [now_ms] * 2)
            requests += [(title.split()[:2], str(response)) for title, response in kafka.entries]
            if difference := first_difference(kafka, klamm):
                failures.append(f"seed {seed}, {difference}")
    (case.folder / "differences.txt").write_text("".join(f"{failure}\n" for failure in failures))
    assert not failures, f"{len(failures)} of {len(seeds)} seeds differ, first {failures[0]}"
    refused = sum(any(not code.startswith("0") for code in text.split("'ErrorCode': ")[1:]) for _, text in requests)
    apis, versions = ({tuple(title[:words]) for title, _ in requests} for words in (1, 2))
    return f"{len(requests)} requests ({refused} refused) of {len(apis)} kinds in {len(versions)} versions agree"
