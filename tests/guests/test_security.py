"""Programs log in over TLS inside the simulation, and replay exactly from files that hold no password."""

import json

from guest_support import GuestTest

PASSWORD = "hunter2-of-shop"
KCAT = "kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders"
TLS = (
    "-Xssl.ca.location=$KLAMM_CA_FILE, -Xssl.certificate.location=$KLAMM_CERT_FILE, -Xssl.key.location=$KLAMM_KEY_FILE"
)


def scenario(mechanism, rest="", release="3.9"):
    login = (
        f"-Xsecurity.protocol=SASL_SSL, -Xsasl.mechanism={mechanism}, -Xsasl.username=shop, -Xsasl.password={PASSWORD}"
    )
    return f"""
kafka: "{release}"
cluster:
  security: {{protocol: SASL_SSL, users: {{shop: {PASSWORD}}}}}
  config: {{ssl.client.auth: required}}
topics: {{orders: {{replicas: 3}}}}
programs:
  shop: {{run: [{KCAT}, -P, -E, -Xacks=1, {TLS}, {login}], input: {{count: 30, every: 50ms, size: 1KiB}}}}
{rest.replace("LOGIN", f"{TLS}, {login}")}
"""


class Programs(GuestTest):
    def test_a_program_and_a_check_get_in_years_later_too(self):
        rest = f"""
steps: [{{at: 500ms, stop: leader of orders-0, for: 1s}}, {{at: 3s, skew_clock: {{host: all, by: 3000d}}}}]
checks: {{reads: {{run: [{KCAT}, -C, -e, LOGIN]}}}}
expect: {{acked: 30}}
"""
        result = self.play(self.write("s.yaml", scenario("PLAIN", rest)), "--check-determinism")
        self.assertIn("at offset 30", result["checks"][0]["output"])

    def test_a_shrunk_plan_replays_and_nothing_holds_the_password(self):
        rest = "faults: {kinds: [wipe], targets: brokers, max: 1, from: 1s}\nexpect: {acked: 31}"
        file = self.write("s.yaml", scenario("SCRAM-SHA-512", rest))
        fuzzed = self.klamm(
            "fuzz", file, "--allow-exec", "--seeds", "1", "--json", "f.json", "--html", "f.html", status=1
        )
        (failure,) = json.loads((self.folder / "f.json").read_text())["failures"]
        replayed = self.play(failure["file"], "--html", "run.html", status=1)
        self.assertEqual((replayed["counts"]["acked"], replayed["trace_hash"]), (30, failure["trace_hash"]))
        written = [path.read_text() for path in self.folder.rglob("*") if path.is_file() and path.name != file]
        self.assertEqual([text for text in [fuzzed.stdout, *written] if PASSWORD in text or "PRIVATE KEY" in text], [])

    def test_a_password_from_elsewhere_gets_in_and_is_not_shown(self):
        self.write("login.sh", f'echo "I use {PASSWORD}"; exec "$@" -Xsasl.password={PASSWORD}')
        file = self.write("s.yaml", scenario("SCRAM-SHA-256").replace("run: [", "run: [sh, login.sh, "))
        self.assertEqual(self.play(file)["counts"]["acked"], 30)
        self.assertEqual(self.printed(), ["I use ***"])

    def test_the_story_names_those_who_do_not_get_in(self):
        others = f"""
  bare: {{run: [{KCAT}, -L, -m1]}}
  wary: {{run: [{KCAT}, -L, -m1, -Xsecurity.protocol=SSL]}}
expect: {{exits: any}}
"""
        result = self.play(self.write("s.yaml", scenario("GSSAPI").split("  shop:")[0] + others), status=1)
        told = [line["text"].split(";")[0] for line in result["story"] if "; set its" in line["text"]]
        self.assertCountEqual(
            told, ["bare speaks plaintext to brokers that speak TLS", "wary does not trust the brokers' certificate"]
        )
        self.assertIn("no real client got in", result["problems"][0])
