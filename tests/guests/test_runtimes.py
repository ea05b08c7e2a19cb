"""A JVM and a Go program, each with a real Kafka client, repeat under faults. `./dev interop programs` has the rest."""

import sys

from guest_support import GuestTest
from support import ROOT

sys.path.append(str(ROOT / "tests"))
from interop.cases.programs import STAGES, write_scenario  # noqa: E402


class Runtimes(GuestTest):
    def assert_repeats(self, name):
        scenario = write_scenario(STAGES[name], self.folder / name)
        first, second = self.play(scenario), self.play(scenario)
        self.assertEqual(first["trace_hash"], second["trace_hash"])
        self.assertEqual(first["faults_played"], {"kill": 2, "pause": 1, "isolate": 1})
        self.assertLessEqual({f"shop-{number}" for number in range(1, 101)}, set(self.printed()))

    def test_kafka_clients_on_a_jvm(self):
        self.assert_repeats("java-4.2")

    def test_kafka_go_in_a_static_binary(self):
        self.assert_repeats("kafka-go")
