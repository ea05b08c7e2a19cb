"""`client: librdkafka` against the real library: each scenario of the library below is played once with the model, and
once with twin.py in place of every client. Both must do the same harm.
"""

import json

import yaml
from guest_support import GuestTest
from support import ROOT
from twinning import agree, with_twins

SCENARIOS = [
    "acks-all-of-one",
    "acks-one",
    "acks-zero",
    "auto-commit-repeats",
    "batch-too-large",
    "controller-quorum-lost",
    "groups-share-or-copy",
    "hot-key",
    "idle-consumers",
    "linger-and-compression",
    "long-session-stalls",
    "new-group-starts-at-end",
    "one-bootstrap-server",
    "power-loss-unflushed",
    "retry-duplicates",
    "retry-reordering",
    "rolling-restart-rebalances",
    "send-blocks",
    "unclean-leader-election",
]
COUNTS = ["sent", "acked", "lost", "dropped", "duplicated", "reordered", "processed", "skipped", "reprocessed"]
MEASURES = ["rebalances", "max_delay", "unavailable", "produce_requests"]
# Elsewhere the number of requests hangs on how soon the client connects, which the model does not follow.
ABOUT_BATCHES = ["linger-and-compression", "retry-duplicates"]
JAVA_ONLY = {"max.block.ms"}


def with_model(scenario):
    scenario = json.loads(json.dumps({key: value for key, value in scenario.items() if key not in ("expect", "fix")}))
    for client in [*scenario.get("producers", {}).values(), *scenario.get("consumers", {}).values()]:
        client["client"] = "librdkafka"
        client["config"] = {name: value for name, value in client.get("config", {}).items() if name not in JAVA_ONLY}
    scenario["expect"] = dict.fromkeys(["lost", "dropped", "skipped", "exits"], "any")
    return scenario


class Model(GuestTest):
    def figures_of(self, scenario):
        result = self.play(self.write("s.yaml", json.dumps(scenario)))
        figures = {**result["counts"], **result["measures"]}
        return {name: round(figures[name]) for name in COUNTS + MEASURES}

    def test_the_comparison_can_fail(self):
        self.assertEqual([agree(100, 105), agree(100, 120), agree(0, 1)], [True, False, False])

    def test_it_agrees_with_the_real_library(self):
        for name in SCENARIOS:
            with self.subTest(name):
                scenario = with_model(yaml.safe_load((ROOT / f"scenarios/library/{name}.yaml").read_text()))
                modelled, real = self.figures_of(scenario), self.figures_of(with_twins(scenario))
                if name not in ABOUT_BATCHES:
                    del real["produce_requests"]
                self.assertEqual(
                    {key: (modelled[key], real[key]) for key in real if not agree(modelled[key], real[key])}, {}
                )
