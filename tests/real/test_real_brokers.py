"""Apache Kafka's own jars as the brokers. `./dev interop` has the long cases."""

import json
import os
import re

from support import ROOT, KlammTest

RELEASE = re.search(r"^tested_kafka=(.*)", (ROOT / "dev").read_text(), re.M)[1]
KAFKA = ROOT / "build/kafka" / RELEASE
os.environ["XDG_CACHE_HOME"] = str(ROOT / "build/cache")


class RealBrokers(KlammTest):
    def test_the_docs_example_is_confirmed(self):
        page = (ROOT / "docs/real-kafka.md").read_text()
        scenario = re.search(r"^\$ klamm confirm (\S+) --real-kafka build/kafka/(\S+)", page, re.M)
        self.assertEqual(scenario[2], RELEASE)
        done = self.klamm("confirm", scenario[1], "--real-kafka", KAFKA, "--json", "-", "--log", "info")
        result = json.loads(done.stdout)
        self.assertTrue(result["agrees"])
        real = result["real"]
        self.assertEqual((real["real_kafka"], real["passed"]), (RELEASE, True))
        self.assertGreater(real["counts"]["lost"], 0)
        self.assertRegex(real["findings"][0]["cause"], "before the followers had it.*broker-1 truncated offsets")
        self.assertRegex(done.stderr, r"broker-2 +INFO .*Kafka Server started")

    def test_a_setting_that_the_broker_refuses_is_told_in_its_words(self):
        file = self.write("a.yaml", "cluster: {brokers: 1, controllers: combined, config: {num.io.threads: 0}}\n")
        self.assertRegex(
            self.refusal("run", file, "--real-kafka", KAFKA),
            r"a\.yaml:1:.*broker-1 exits: .*Invalid value 0 for configuration num\.io\.threads",
        )

    def test_a_broker_that_its_disk_ends_is_a_finding_in_its_words(self):
        file = self.write(
            "a.yaml",
            "cluster: {brokers: 1}\n"
            "producers: {shop: {topic: orders, count: 20, every: 100ms}}\n"
            "steps: [{at: 1s, fail_disk: {host: broker-1, dir: /tmp/kafka-logs}, for: 2s}]\n"
            "expect: {acked: 20}\n",
        )
        causes = [finding["cause"] for finding in self.result(file, "--real-kafka", KAFKA)["findings"]]
        self.assertRegex("\n".join(causes), "broker-1 exited .*all log dirs in /tmp/kafka-logs have failed")
