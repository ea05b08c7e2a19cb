"""Real clients get into a served cluster by each protocol and mechanism, or are named in the story."""

import base64
import json
import os
import socket
import ssl
import stat
import struct
import time

import confluent_kafka
from confluent_kafka import admin
from serving import PATIENCE, Connection, ServeTest, string

PASSWORD = "hunter2-of-shop"
HANDSHAKE, AUTHENTICATE, METADATA = 17, 36, 3


def cluster(protocol, config="", users=f"users: {{shop: {PASSWORD}}}"):
    security = f"{{protocol: {protocol}, {users if 'SASL' in protocol else ''}}}"
    delay = "connection.failed.authentication.delay.ms: 0, " if "SASL" in protocol else ""
    return f"cluster: {{brokers: 1, security: {security}, config: {{{delay}{config}}}}}\ntopics: {{orders: }}\n"


def token(**claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "RS256"}, claims)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in [*parts, b"its signature"])


def bearer(text):
    return f"n,,\1auth=Bearer {text}\1\1".encode()


def plain(user="shop", password=PASSWORD):
    return f"\0{user}\0{password}".encode()


def login(mechanism, user="shop", password=PASSWORD):
    return {"sasl.mechanism": mechanism, "sasl.username": user, "sasl.password": password}


class Login(Connection):
    def secure(self, served, trusts=True, version=None, certificate=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        if trusts:
            context.load_verify_locations(served.ready["ca_file"])
        if version:
            context.minimum_version = context.maximum_version = version
        if certificate:
            context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        return self

    def shake_hands(self, mechanism, version=1):
        return struct.unpack_from(">h", self.call(HANDSHAKE, version, string(mechanism)))[0]

    def authenticate(self, message):
        """Returns the error code, its words, the reply and the session's lifetime."""
        response = self.call(AUTHENTICATE, 1, struct.pack(">i", len(message)) + message)
        code, size = struct.unpack_from(">hh", response)
        return code, response[4 : 4 + size].decode(), response[8 + size : -8], struct.unpack(">q", response[-8:])[0]

    def log_in(self, mechanism, message):
        assert self.shake_hands(mechanism) == 0
        return self.authenticate(message)

    def is_cut_off(self):
        try:
            self.call(METADATA, 0, b"\0\0\0\0")
        except OSError:
            return True
        return False


class SecurityTest(ServeTest):
    def dial(self, served, client_id="shop"):
        connection = Login(served.ports[0], client_id)
        self.addCleanup(lambda: connection.socket.close())
        return connection

    def settings(self, served, protocol, more):
        tls = {"ssl.ca.location": served.ready["ca_file"]} if "SSL" in protocol else {}
        return {"bootstrap.servers": served.bootstrap, "security.protocol": protocol, "log_level": 0, **tls, **more}

    def produce(self, served, protocol, more):
        errors = []
        producer = confluent_kafka.Producer(self.settings(served, protocol, {"linger.ms": 0, **more}))
        producer.list_topics("orders", PATIENCE)
        producer.produce("orders", "x" * 40000, on_delivery=lambda error, _: errors.append(error))
        producer.flush(PATIENCE)
        self.assertEqual(errors, [None])

    def assert_told(self, result, *parts):
        story = [line["text"] for line in result["story"]]
        self.assertEqual([sum(part in line for line in story) for part in parts], [1] * len(parts), story)


class Clients(SecurityTest):
    def test_each_mechanism_gets_in_and_the_recording_replays_without_a_secret(self):
        steps = "steps: [{intercept: {api: Produce, from: shop, do: {error: NOT_ENOUGH_REPLICAS}}}]"
        served = self.serve(cluster("SASL_SSL") + steps, "--record", "run.klamm")
        signed = token(sub="shop", exp=time.time() + 600)
        self.produce(served, "SASL_SSL", login("PLAIN") | {"client.id": "shop", "retry.backoff.ms": 1})
        self.produce(served, "SASL_SSL", login("SCRAM-SHA-256"))
        self.produce(served, "SASL_SSL", login("SCRAM-SHA-512"))
        unsecured = {"enable.sasl.oauthbearer.unsecure.jwt": True, "sasl.oauthbearer.config": "principal=shop"}
        self.produce(served, "SASL_SSL", {"sasl.mechanism": "OAUTHBEARER", **unsecured})
        self.assertEqual(self.dial(served).secure(served).log_in("OAUTHBEARER", bearer(signed))[:3], (0, "", b""))
        bare = self.dial(served).secure(served)
        self.assertEqual(bare.shake_hands("PLAIN", version=0), 0)
        bare.socket.sendall(struct.pack(">i", len(plain())) + plain())
        self.assertEqual(bare.read(4), b"\0\0\0\0")
        self.assertEqual(bare.produce("a"), 0)
        self.assertEqual(self.dial(served).secure(served).log_in("PLAIN", plain(PASSWORD, "a-real-password"))[0], 58)
        result = served.finish()
        self.assert_counts(result, acked=5, lost=0)
        self.assert_told(result, "is refused with NOT_ENOUGH_REPLICAS")

        replay = self.klamm("replay", "run.klamm", "--trace", "trace.jsonl", "--log", "trace")
        self.klamm("replay", "run.klamm", "--unpack", "parts")
        self.assertEqual(len((self.folder / "parts/records.jsonl").read_text().splitlines()), 6)
        files = [path for path in self.folder.rglob("*") if path.is_file() and path.name != "served.yaml"]
        written = b"".join(map(lambda path: path.read_bytes(), files)) + (served.text + replay.stderr).encode()
        self.assertIn(b"User:shop", written)
        for secret in [PASSWORD, "a-real-password", "PRIVATE KEY", *signed.split(".")]:
            self.assertNotIn(secret.encode(), written)

    def test_without_users_plain_takes_anyone_who_can_then_add_a_user_of_scram(self):
        served = self.serve(cluster("SASL_PLAINTEXT", users=""))
        operator = admin.AdminClient(self.settings(served, "SASL_PLAINTEXT", login("PLAIN", "any", "thing")))
        credential = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_512, 5000)
        operator.alter_user_scram_credentials(
            [admin.UserScramCredentialUpsertion("shop", credential, PASSWORD.encode())]
        )["shop"].result()
        self.eventually(lambda: operator.describe_user_scram_credentials().result())
        self.produce(served, "SASL_PLAINTEXT", login("SCRAM-SHA-512"))
        deletion = admin.UserScramCredentialDeletion("shop", admin.ScramMechanism.SCRAM_SHA_512)
        operator.alter_user_scram_credentials([deletion])["shop"].result()
        self.eventually(lambda: not operator.describe_user_scram_credentials().result())

    def test_mutual_tls_and_its_files(self):
        served = self.serve(cluster("SSL", "ssl.client.auth: required"))
        other = self.serve(cluster("SSL", "ssl.client.auth: requested"))
        files = {key: path for key, path in served.ready.items() if key.endswith("_file")}
        told = served.ask("GET", "/security")
        self.assertIn("BEGIN CERTIFICATE", told.pop("ca"))
        self.assertEqual(told, files)
        self.assertEqual([stat.S_IMODE(os.stat(path).st_mode) for path in files.values()], [0o600] * 4)
        own = {"ssl.certificate.location": files["cert_file"], "ssl.key.location": files["key_file"]}
        self.produce(served, "SSL", own)
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            self.assertTrue(self.dial(served).secure(served, True, version, files["keystore_file"]).is_served())
        self.assertTrue(self.dial(other).secure(other).is_served())
        for certificate in (None, other.ready["keystore_file"]):
            self.assertTrue(self.dial(served).secure(served, certificate=certificate).is_cut_off())
        other.finish()
        result = served.finish()
        self.assert_told(result, "shows no certificate", "shows a certificate of another authority")
        self.assertTrue(result["passed"])
        self.assertIn("a client was turned away", served.text.splitlines()[0])
        self.assertFalse(os.path.exists(os.path.dirname(files["ca_file"])))


class Sessions(SecurityTest):
    def test_a_session_ends_unless_its_user_logs_in_again(self):
        served = self.serve(cluster("SASL_PLAINTEXT", "connections.max.reauth.ms: 1h"))
        renewing, lapsing, changing = (self.dial(served, name) for name in ("renewing", "lapsing", "changing"))
        for connection in (renewing, lapsing):
            self.assertEqual(
                connection.log_in("OAUTHBEARER", bearer(token(sub="a", exp=time.time() - 10))), (0, "", b"", 0)
            )
        lasting = bearer(token(sub="a", exp=time.time() + 86400))
        self.assertEqual(renewing.log_in("OAUTHBEARER", lasting), (0, "", b"", 3600000))
        self.assertFalse(renewing.is_cut_off())
        self.assertTrue(lapsing.is_cut_off())
        changing.log_in("OAUTHBEARER", lasting)
        self.assertEqual(
            changing.log_in("OAUTHBEARER", bearer(token(sub="b", exp=time.time() + 60)))[:2],
            (58, "Cannot change principals during re-authentication from User.a: User.b"),
        )
        self.assert_told(served.finish(), "lapsing is cut off, as its SASL session has ended")


class WrongProtocols(SecurityTest):
    def test_each_mistake_is_told_once_and_fails_a_run_in_which_nobody_got_in(self):
        served = self.serve(cluster("SASL_SSL", "sasl.enabled.mechanisms: [PLAIN, SCRAM-SHA-256, OAUTHBEARER]"))

        def secured(client_id):
            return self.dial(served, client_id).secure(served)

        for _ in range(2):
            bare = self.dial(served, "bare")
            bare.socket.sendall(bare.frame(18, 0))
            self.assertEqual(bare.read(3), b"\x15\3\3")
            self.assertRaises(ssl.SSLCertVerificationError, self.dial(served).secure, served, trusts=False)
            self.assertTrue(secured("nameless").is_cut_off())
            self.assertEqual(secured("strong").shake_hands("SCRAM-SHA-512"), 33)
            self.assertEqual(
                secured("forgetful").log_in("PLAIN", plain(password="x"))[:2],
                (58, "Authentication failed: Invalid username or password"),
            )
            self.assertEqual(
                secured("stranger").log_in("SCRAM-SHA-256", b"n,,n=nobody,r=abc")[1],
                "Authentication failed during authentication due to invalid credentials "
                "with SASL mechanism SCRAM-SHA-256",
            )
            old = secured("old")
            nonce = old.log_in("SCRAM-SHA-256", b"n,,n=shop,r=abc")[2].split(b",")[0][2:]
            self.assertEqual(old.authenticate(b"c=biws,r=abc" + nonce + b",p=AAAA")[0], 58)
            late = secured("late")
            self.assertEqual(
                late.log_in("OAUTHBEARER", bearer(token(sub="a", exp=5)))[2], b'{"status":"invalid_token"}'
            )
            self.assertEqual(late.authenticate(b"\1")[0], 58)
            self.assertEqual(secured("opaque").log_in("OAUTHBEARER", bearer("abc"))[2], b'{"status":"invalid_token"}')
        result = served.finish()
        self.assert_told(
            result,
            "bare speaks plaintext to brokers that speak TLS; set its security.protocol to SASL_SSL",
            "a client does not trust the brokers' certificate",
            "nameless sends a request without logging in",
            "strong asks for SCRAM-SHA-512, which is not among",
            "forgetful gives PLAIN a wrong password for the user 'shop'",
            "stranger names a user that SCRAM-SHA-256 does not know",
            "old sends its SCRAM nonce twice",
            "late shows a token that has expired",
            "opaque shows a token that is no JWT",
        )
        self.assertEqual(result["problems"], ["no real client got in: the brokers turned bare away"])

    def test_a_plain_cluster_names_those_who_try_tls_or_sasl(self):
        served = self.serve()
        with socket.create_connection(("127.0.0.1", served.ports[0])) as raw, self.assertRaises(OSError):
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(raw, server_hostname="localhost")
        self.assertEqual(self.dial(served).shake_hands("PLAIN"), 34)
        result = served.finish()
        self.assert_told(
            result, "a client speaks TLS to brokers that do not", "shop tries SASL on brokers that have none"
        )
        self.assertFalse(result["passed"])


class Files(SecurityTest):
    def test_no_slip_shows_a_password(self):
        for users in ["{shop:$}", "{shop: x,$}", "[shop, $]", "shop=$", "{shop: {$}}", "{shop: [$]}", "{shop: *$}"]:
            with self.subTest(users):
                file = self.write("s.yaml", cluster("SASL_SSL", users=f"users: {users}".replace("$", PASSWORD)))
                self.assertRegex(refusal := self.refusal("run", file), r"^s\.yaml:1:")
                self.assertNotIn(PASSWORD, refusal)

    def test_a_mechanism_that_the_release_lacks_is_refused(self):
        for release, mechanism, words in [("1.1", "OAUTHBEARER", "2.0"), ("3.4", "scram-sha-256", "3.5 under KRaft")]:
            text = f"cluster: {{security: {{protocol: sasl_ssl}}, config: {{sasl.enabled.mechanisms: {mechanism}}}}}"
            refusal = self.refusal("run", self.write("s.yaml", text), "--kafka", release)
            self.assertIn(f"{mechanism.upper()} needs Kafka {words}, and this is {release}", refusal)
