"""How a served run ends, and what it must have seen to pass."""

import json
import os
import sys
import unittest

from serving import ORDERS, ServeTest

LONE_LEADER = "topics: {orders: {assignment: [[1]]}}\n"


class Finishing(ServeTest):
    def lose_a_record(self, *arguments):
        served = self.serve(LONE_LEADER, *arguments)
        self.assertEqual(self.connect(served.ports[0]).produce("a"), 0)
        served.step(wipe="broker-1")
        return served

    def test_it_shows_a_loss_that_only_healing_reveals(self):
        served = self.lose_a_record()
        self.assert_counts(served.result(), lost=0)
        final = served.ask("POST", "/finish")
        self.assert_counts(final, acked=1, lost=1)
        self.assertFalse(final["passed"])
        self.assertEqual(final["faults_played"], {"wipe": 1})

        for again in [served.result(), served.ask("POST", "/finish"), served.finish()]:
            self.assertEqual({**again, "wall_seconds": 0}, {**final, "wall_seconds": 0})
        self.assertEqual(served.process.returncode, 1)

    def test_afterwards_nothing_is_served_until_a_reset(self):
        served = self.lose_a_record()
        bystander = self.connect(served.ports[1])
        served.ask("POST", "/finish")
        self.assertTrue(bystander.is_closed())
        self.assertRaises(ConnectionRefusedError, self.connect, served.ports[1])
        for path, body in [("/steps", {"heal": "all"}), ("/history", []), ("/subjects/s/versions", {})]:
            status, answer = served.request("POST", path, body)
            self.assertEqual(status, 409)
            self.assertIn("POST /reset", answer["error"])
        served.ask("POST", "/reset")
        self.assertEqual(self.connect(served.ports[0]).produce("b", "c"), 0)
        self.assert_counts(served.ask("POST", "/finish"), acked=2, lost=0)

    def test_it_takes_in_what_was_sent_last_and_answers_what_follows(self):
        served = self.serve(ORDERS)
        self.connect(served.ports[0]).send("a", acks=0)
        both = self.connect(served.http_port).socket
        both.sendall(b"POST /finish HTTP/1.1\r\nHost: localhost\r\n\r\nGET /result HTTP/1.0\r\nHost: localhost\r\n\r\n")
        with both.makefile() as answers:
            self.assertEqual(answers.read().count('"acked": 1,'), 2)

    def test_it_replays(self):
        served = self.lose_a_record("--record", "run.klamm")
        served.ask("POST", "/finish")
        served.ask("POST", "/reset")
        self.assertEqual(self.connect(served.ports[0]).produce("b", "c"), 0)
        served.step(wipe="broker-1")
        served.ask("POST", "/finish")
        served.request("POST", "/steps", {"heal": "all"})
        recorded = served.finish()
        self.assert_counts(recorded, lost=2)
        replayed = json.loads(self.klamm("replay", "run.klamm", "--json", "-", status=1).stdout)
        self.assertEqual({**replayed, "wall_seconds": 0}, {**recorded, "wall_seconds": 0})


class Reaching(ServeTest):
    def run_python(self, script, status):
        start = "import os, serving; from urllib.request import urlopen; url = os.environ['KLAMM_URL'];"
        start += "port = int(os.environ['KAFKA_BOOTSTRAP_SERVERS'].split(',')[0].split(':')[1]);"
        environment = {**os.environ, "PYTHONPATH": os.path.dirname(os.path.abspath(__file__))}
        command = ["serve", "--port", "0", "--json", "-", "--", sys.executable, "-Bc", start + script]
        return json.loads(self.klamm(*command, env=environment, status=status).stdout)["problems"]

    def test_a_command_must_make_a_request_of_a_broker_or_the_registry(self):
        for script in ["pass", "serving.Connection(port, 'shop')", "urlopen(url + '/finish', b'')"]:
            with self.subTest(script):
                (problem,) = self.run_python(script, status=1)
                self.assertIn("reached neither a broker nor the registry", problem)
        for script in [
            "urlopen(url + '/subjects')",
            "serving.Connection(port, 'shop').is_served(); urlopen(url + '/reset', b'')",
        ]:
            with self.subTest(script):
                self.assertEqual(self.run_python(script, status=0), [])


class RandomFaults(ServeTest):
    def test_they_hit_real_clients_and_replay(self):
        served = self.serve(ORDERS + "faults: {kinds: [kill, reject], targets: clients}", "--record", "run.klamm")
        with self.assertRaises(ConnectionResetError):
            self.connect(served.ports[0]).produce("a")
        recorded = served.finish()
        self.assertEqual(list(recorded["faults_played"]), ["reject"])
        self.assertNotIn("no fault", served.text)
        self.assert_counts(recorded, acked=0, dropped=1)
        self.assertIn(served.text, self.klamm("replay", "run.klamm", status=1).stdout)

    def test_the_first_line_says_that_none_was_played(self):
        served = self.serve(ORDERS + "faults: {kinds: [kill], targets: clients}", "--record", "run.klamm")
        self.assertEqual(self.connect(served.ports[0]).produce("a"), 0)
        self.assertEqual(served.finish()["faults_played"], {})
        self.assertIn("no fault", served.text.splitlines()[0])
        self.assertIn("no fault", self.klamm("replay", "run.klamm").stdout.splitlines()[0])

    def test_a_lasting_fault_takes_clients_that_come_meanwhile(self):
        served = self.serve(ORDERS)
        self.assertTrue(self.connect(served.ports[0], "shop-1").is_served())
        served.step(reject="shop-*", **{"for": "1h"})
        self.assertRaises(ConnectionResetError, self.connect(served.ports[0], "shop-2").is_served)
        self.assertTrue(self.connect(served.ports[0], "till").is_served())

        served.step(
            intercept={"api": "Produce", "from": "clients", "do": {"error": "NOT_ENOUGH_REPLICAS"}}, **{"for": "1h"}
        )
        self.assertEqual(self.connect(served.ports[0], "late").produce("a"), 19)

        served.step(block={"from": "broker-1", "to": "clients"}, **{"for": "1h"})
        self.connect(served.ports[0], "later").send("b")
        result = served.finish()
        self.assertEqual(result["faults_played"], {"reject": 1, "intercept": 1, "block": 1})
        self.assert_counts(result, acked=0)


if __name__ == "__main__":
    unittest.main()
