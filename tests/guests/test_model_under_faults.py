"""`client: librdkafka` against the real library under random faults. Each plan is a client and a few faults, drawn from
a number; KLAMM_MODEL_PLANS=1-200 names the plans to play.

Backoffs have jitter and timers a phase, so one plan has many outcomes. The model plays it under several seeds, and the
real library's counts must agree with the nearest in that range.
"""

import json
import os
import random
import subprocess

from guest_support import GuestTest
from support import KLAMM
from twinning import agree, with_twins

FIRST, LAST = map(int, os.environ.get("KLAMM_MODEL_PLANS", "1-8").split("-"))
MODEL_SEEDS = range(1, 9)
# librdkafka looks for timeouts once a second, so what a fault costs may differ by the records of this long.
SLACK_MS = 2000
# A fault can find the two in different steps of their work, and then does different harm.
PLANS_PER_DIFFERENCE = 9
TRAFFIC_MS = 40_000
# The wire does not tell a record that was rolled back from one that was dropped.
COUNTS = {
    "plain": ["acked", "lost", "dropped", "duplicated", "reordered", "exits"],
    "idempotent": ["acked", "lost", "dropped", "duplicated", "reordered", "exits"],
    "transactional": ["acked", "lost", "duplicated", "reordered", "exits"],
    "consumer": ["processed", "skipped", "reprocessed", "unprocessed", "exits"],
}
PRODUCE_ERRORS = ["NOT_LEADER_OR_FOLLOWER", "NOT_ENOUGH_REPLICAS", "REQUEST_TIMED_OUT", "KAFKA_STORAGE_ERROR"]
COORDINATOR_ERRORS = ["NOT_COORDINATOR", "COORDINATOR_LOAD_IN_PROGRESS", "COORDINATOR_NOT_AVAILABLE"]
ERRORS = {
    "Produce": [*PRODUCE_ERRORS, "INVALID_RECORD"],
    "AddPartitionsToTxn": [*COORDINATOR_ERRORS, "CONCURRENT_TRANSACTIONS"],
    "EndTxn": [*COORDINATOR_ERRORS, "CONCURRENT_TRANSACTIONS"],
    "Fetch": ["NOT_LEADER_OR_FOLLOWER", "KAFKA_STORAGE_ERROR"],
    "Heartbeat": [*COORDINATOR_ERRORS, "REBALANCE_IN_PROGRESS", "UNKNOWN_MEMBER_ID"],
    "OffsetCommit": [*COORDINATOR_ERRORS, "ILLEGAL_GENERATION"],
}
APIS = {
    "plain": ["Produce"],
    "idempotent": ["Produce"],
    "transactional": ["Produce", "Produce", "AddPartitionsToTxn", "EndTxn"],
    "consumer": ["Fetch", "Heartbeat", "OffsetCommit"],
}


def kind_of(plan):
    return list(COUNTS)[plan % len(COUNTS)]


def draw_producer(draw, kind):
    config = {"linger.ms": draw.choice([0, 5, 100])}
    if kind == "transactional":
        config["transaction.timeout.ms"] = draw.choice([15_000, 60_000])
        return {"config": config, "transaction": {"size": draw.choice([5, 40])}}
    config["message.timeout.ms"] = draw.choice([6500, 20_000, 300_000])
    config["socket.timeout.ms"] = draw.choice([5000, 60_000])
    if kind == "idempotent":
        config["enable.idempotence"] = True
    else:
        config.update(acks=draw.choice([1, "all"]), retries=draw.choice([0, 2, 2**31 - 1]))
    return {"config": config}


def draw_consumer(draw):
    config = {"auto.offset.reset": "earliest", "session.timeout.ms": draw.choice([10_000, 45_000])}
    consumer = {"client": "librdkafka", "topics": ["orders"], "process": "5ms", "instances": draw.choice([1, 2])}
    commit = draw.choice(["auto", "stored", "after-record"])
    if commit == "stored":
        config["enable.auto.offset.store"] = False
    elif commit != "auto":
        consumer["commit"] = commit
    return {**consumer, "config": config}


def draw_fault(draw, kind):
    client = "billing-1" if kind == "consumer" else "shop"
    lasting = {"for": f"{draw.choice([500, 4000, 13_000, 25_000])}ms"}
    target = draw.choice(["broker", "client", "request", "request"])
    if target == "broker":
        return {draw.choice(["kill", "stop", "pause", "isolate", "reject"]): f"broker-{draw.randint(1, 3)}", **lasting}
    if target == "client":
        verbs = ["isolate", "reject", "pause"] + ["kill", "stop"] * (kind == "consumer")
        return {draw.choice(verbs): client, **lasting}
    api = draw.choice(APIS[kind])
    action = draw.choice(["drop-request", "drop-response", {"delay": "2s"}, None, None])
    if action is None:
        action = {"error": draw.choice(ERRORS[api])}
    return {"intercept": {"api": api, "from": client, "do": action}, "optional": True}


def draw_scenario(plan):
    """Gives the scenario, and the time between its records."""
    draw, kind = random.Random(plan), kind_of(plan)
    every = draw.choice([25, 100])
    shop = {"topic": "orders", "count": TRAFFIC_MS // every, "every": f"{every}ms", "keys": 8}
    scenario = {
        "kafka": draw.choice(["3.8", "4.2"]),
        "network": {"latency": draw.choice(["1ms", "30ms"])},
        "cluster": {"config": {"offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1}},
        "topics": {"orders": {"assignment": [[1, 2, 3], [2, 3, 1]], "config": {"min.insync.replicas": 2}}},
        "producers": {"shop": shop},
        "expect": dict.fromkeys(["lost", "dropped", "skipped", "exits"], "any"),
    }
    if kind == "consumer":
        scenario["consumers"] = {"billing": draw_consumer(draw)}
    else:
        shop.update(client="librdkafka", **draw_producer(draw, kind))
    # The faults begin once the clients are under way.
    times = sorted(draw.sample(range(8000, 30_000), draw.randint(3, 6)))
    scenario["steps"] = [{"at": f"{time}ms", **draw_fault(draw, kind)} for time in times]
    return scenario, every


def nearest(modelled, real):
    return min(max(real, min(modelled)), max(modelled))


class ModelUnderFaults(GuestTest):
    def counts_of(self, scenario, seed):
        path = self.write("s.yaml", json.dumps(scenario))
        command = [KLAMM, "run", path, "--allow-exec", "--seed", str(seed), "--json", "-"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=600)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        result = json.loads(done.stdout)
        return {**result["counts"], **result["measures"]}

    def differences(self, plan, modelled, real):
        """For each count that differs: what the model gave under each seed, and what the real library gave."""
        slack = SLACK_MS // draw_scenario(plan)[1]
        wanted = self.counts_of(real, seed=1)
        runs, found = [], {}
        for seed in MODEL_SEEDS:
            runs.append(self.counts_of(modelled, seed))
            figures = {name: ([run[name] for run in runs], wanted[name]) for name in COUNTS[kind_of(plan)]}
            found = {name: pair for name, pair in figures.items() if not agree(nearest(*pair), pair[1], slack)}
            if not found:
                break
        return found

    def test_the_comparison_can_fail(self):
        scenario, _ = draw_scenario(1)
        refusal = {"api": "Produce", "from": "shop", "do": {"error": "INVALID_RECORD"}}
        refused, unharmed = {**scenario, "steps": [{"at": "8s", "intercept": refusal}]}, {**scenario, "steps": []}
        self.assertIn("dropped", self.differences(1, unharmed, refused))

    def test_it_agrees_with_the_real_library(self):
        plans, differing = range(FIRST, LAST + 1), []
        for plan in plans:
            scenario, _ = draw_scenario(plan)
            if found := self.differences(plan, scenario, with_twins(scenario)):
                differing.append(f"plan {plan}: {found}\n{json.dumps(scenario)}")
        report = "\n".join([f"{len(differing)} of {len(plans)} plans differ", *differing])
        print(report)
        self.assertLessEqual(len(differing), len(plans) // PLANS_PER_DIFFERENCE, report)
