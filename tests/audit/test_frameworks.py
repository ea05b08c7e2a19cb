"""What the audit reads of Kafka Streams, Connect, MirrorMaker 2, Quarkus and MicroProfile."""

import json

from audit_support import SECRET, AuditTest

STREAMS = "bootstrap.servers=a:1\napplication.id=sums\n"
EXACTLY_ONCE = STREAMS + "processing.guarantee=exactly_once_v2\n"
WORKER = "bootstrap.servers=a:1\ngroup.id=w\nconfig.storage.topic=configs\n"
MIRROR = "clusters = north, south\nnorth->south.enabled = true\n"
OUT = "mp.messaging.outgoing.bills."
IN = "mp.messaging.incoming.carts."
RESOURCES = "shop/src/main/resources/"


def connector(name="copy", kind="FileStreamSource", **settings):
    config = {key.replace("_", "."): value for key, value in settings.items()}
    return {"name": name, "config": {"connector.class": kind, **config}}


class FrameworkTest(AuditTest):
    def one(self, role):
        (client,) = self.in_effect(role)
        return client

    def assert_has(self, role, settings):
        config = self.one(role)["config"]
        self.assertEqual({name: config.get(name) for name in settings}, settings)

    def topics(self):
        return {
            name: topic for file in self.report["settings"].values() for name, topic in file.get("topics", {}).items()
        }

    def replicas(self):
        return {name: topic.get("replicas") for name, topic in self.topics().items()}

    def read_all(self, files, *flags):
        self.assertEqual(self.reading(*self.save(files), *flags)["not_understood"], [])


class Streams(FrameworkTest):
    def test_defaults_are_implied_and_not_stated(self):
        self.assertEqual(self.read(STREAMS)["producer"], {})
        self.assert_has("consumer", {"enable.auto.commit": "false", "auto.offset.reset": "earliest"})
        self.assert_has("producer", {"linger.ms": "100", "acks": None})
        self.assertEqual((self.one("producer")["resends"], self.one("consumer")["commit"]), (True, "after-batch"))
        self.assertEqual(self.replicas(), {"sums-changelog": None})

    def test_each_spelling_of_exactly_once(self):
        for spelling in ("exactly_once", "exactly_once_beta", "exactly_once_v2"):
            with self.subTest(spelling):
                self.read(json.dumps({"acks": "all", "processing.guarantee": spelling}))
                self.assertTrue(self.one("producer")["transactional"])
                self.assertEqual(self.one("consumer")["commit"], "with-work")
                self.assert_has("consumer", {"isolation.level": "read_committed"})

    def test_the_longer_prefix_wins(self):
        self.read(
            STREAMS + "producer.acks=0\nacks=all\nmain.consumer.max.poll.records=3\nconsumer.max.poll.records=2\n"
            "max.poll.records=1\nrestore.consumer.max.poll.records=4\nrequest.timeout.ms=9000\n"
            "replication.factor=2\ntopic.min.insync.replicas=2\n"
        )
        self.assert_has("producer", {"acks": "0", "request.timeout.ms": "9000"})
        self.assert_has("consumer", {"max.poll.records": "3", "request.timeout.ms": "9000"})
        self.assertEqual(self.topics(), {"sums-changelog": {"replicas": 2, "config": {"min.insync.replicas": "2"}}})
        self.assertEqual(self.warnings, "")

    def test_what_streams_decides_is_ignored_with_a_warning(self):
        self.read(EXACTLY_ONCE + "enable.auto.commit=true\nisolation.level=read_uncommitted\nenable.idempotence=false")
        self.assert_has("consumer", {"enable.auto.commit": "false", "isolation.level": "read_committed"})
        self.assert_has("producer", {"enable.idempotence": "true"})
        self.assertEqual(self.warnings.count("Kafka Streams ignores this"), 3)

    def test_before_3_0_internal_topics_have_one_replica(self):
        self.read(STREAMS, "--client", "java 2.8")
        self.assertEqual(self.replicas(), {"sums-changelog": 1})

    def test_before_2_1_streams_has_its_own_limits(self):
        self.read(STREAMS, "--client", "java 2.0", "--kafka", "2.8")
        self.assert_has("producer", {"retries": "10"})
        self.assert_has("consumer", {"max.poll.interval.ms": "2147483647"})

    def test_handlers(self):
        errors = "org.apache.kafka.streams.errors."
        continues = f"processing.exception.handler={errors}LogAndContinueProcessingExceptionHandler\n"
        for lines, expected in {
            f"default.deserialization.exception.handler={errors}LogAndFailExceptionHandler": ("restart", True),
            f"default.deserialization.exception.handler={errors}LogAndContinueExceptionHandler": ("skip", True),
            continues + "errors.dead.letter.queue.topic.name=parked": ("dead-letter", True),
            "default.production.exception.handler=com.example.GoOn": ("restart", False),
        }.items():
            with self.subTest(lines):
                self.read(STREAMS + lines)
                self.assertEqual((self.one("consumer")["then"], self.one("producer")["resends"]), expected)

    def test_topics_that_the_code_creates(self):
        self.read(STREAMS + "input.topic.name=carts\ninput.topic.partitions=4\ninput.topic.replication.factor=1")
        self.assertEqual(self.replicas(), {"carts": 1, "sums-changelog": None})

    def test_what_would_not_start_or_is_unknown(self):
        for text, cause, *flags in [
            (STREAMS + "processing.guarantee=EXACTLY_ONCE_V2", "takes only"),
            (EXACTLY_ONCE + "acks=1", "would not start"),
            (EXACTLY_ONCE + "commit.interval.ms=30000", "may not be above"),
            (EXACTLY_ONCE, "2.8 has no", "--client", "java 2.8"),
            (STREAMS + "processing.guarantee=exactly_once", "4.0 has no", "--client", "java 4.0"),
            (STREAMS + "transactional.id=a", "begins no transaction"),
            (STREAMS + "processing.guarantee=${MODE}", "--env MODE="),
            (STREAMS + "app.kafka.acks=0", "cannot tell what takes it"),
            ("ksql.service.id=a\nprocessing.guarantee=exactly_once_v2", "ksqlDB"),
            ("application.id=com.example.app\nversion=3", "no Kafka settings"),
        ]:
            with self.subTest(text):
                self.assertIn(cause, self.refused(text, *flags))

    def test_a_stray_id_leaves_a_file_to_its_own_reader(self):
        self.read(STREAMS + "key.serializer=a\nacks=0")
        self.assertEqual(self.one("producer")["framework"], "Kafka Streams")
        self.read(STREAMS + "group.id=a\nacks=0")
        self.assertEqual(self.one("producer")["framework"], "")
        self.assertIn(
            "cluster", self.read("node.id=1\napplication.id=a\nrequest.timeout.ms=900\nmin.insync.replicas=2")
        )


class Connect(FrameworkTest):
    def test_a_distributed_worker(self):
        self.read(
            WORKER + "offset.storage.replication.factor=1\nstatus.storage.replication.factor=-1\nproducer.acks=1\n"
            f"config.storage.min.insync.replicas=2\nenable.auto.commit=true\nproducer.sasl.jaas.config={SECRET}"
        )
        self.assertEqual(self.replicas(), {"connect-offsets": 1, "configs": 3, "connect-status": None})
        self.assertEqual(self.topics()["configs"]["config"], {"min.insync.replicas": "2"})
        self.assert_has("producer", {"acks": "1", "max.in.flight.requests.per.connection": "1"})
        self.assert_has("consumer", {"enable.auto.commit": "false", "auto.offset.reset": "earliest"})
        self.assertIn("they take consumer.enable.auto.commit", self.warnings)

    def test_a_standalone_worker_has_no_topics_and_no_transactions(self):
        self.read("group.id=a\noffset.storage.file.filename=/o\nexactly.once.source.support=enabled")
        self.assertEqual((self.topics(), self.one("producer")["transactional"]), ({}, False))

    def test_exactly_once_sources(self):
        self.read(WORKER + "exactly.once.source.support=ENABLED\nproducer.enable.idempotence=false")
        self.assertTrue(self.one("producer")["transactional"])
        self.assert_has("producer", {"enable.idempotence": "true"})

    def test_each_shape_of_a_connector(self):
        posted = connector(producer_override_acks=0, database_password=SECRET, batch_size="many", acks="1")
        bare = {"name": "copy", **posted["config"]}
        properties = "\n".join(f"{key}={value}" for key, value in bare.items())
        shapes = [posted, bare, [posted], {"connectors": [posted]}, {"copy": {"info": posted}}]
        for text in [properties, *(json.dumps(shape, indent=2) for shape in shapes)]:
            with self.subTest(text):
                self.assertEqual(self.read(text)["producer"], {"acks": "0"})
                self.assertEqual((self.one("producer")["name"], self.in_effect("consumer")), ("copy", []))
                self.assertEqual(self.warnings, "")

    def test_sources_and_sinks(self):
        self.read(
            json.dumps(
                [
                    connector("by-class", "com.example.source.DatasourceSinkConnector"),
                    connector("by-topics", "com.example.Writer", topics_regex="a.*", errors_tolerance="all"),
                    connector("parks", "Sink", errors_tolerance="all", errors_deadletterqueue_topic_name="parked"),
                    connector("reads", "com.example.sink.QueueSourceConnector", topics="a"),
                    connector("drops", "io.debezium.connector.mysql.MySqlConnector", errors_tolerance="ALL"),
                ]
            )
        )
        self.assertEqual(
            {client["name"]: client.get("then", client.get("resends")) for client in self.report["in_effect"]},
            {"by-class": "restart", "by-topics": "skip", "parks": "dead-letter", "reads": True, "drops": False},
        )
        self.assertEqual(self.replicas(), {"parked": 3})

    def test_a_connector_beats_its_worker(self):
        posted = json.dumps(connector(producer_override_acks="all"))
        self.read_all({"copy.json": posted, "worker": WORKER + "producer.acks=0\nproducer.linger.ms=7"})
        self.assert_has("producer", {"acks": "all", "linger.ms": "7"})

    def test_the_worker_may_forbid_overrides(self):
        self.save({"copy.json": json.dumps(connector(producer_override_acks="0"))})
        policy = WORKER + "connector.client.config.override.policy="
        for text, *flags in [(policy + "None",), (policy + "Principal",), (WORKER, "--client", "java 2.8")]:
            with self.subTest(text):
                self.assertIn("refuses this connector", self.refused(text, "copy.json", *flags))
        self.read(policy + "Allowlist\nconnector.client.config.override.allowlist=linger.ms, acks", "copy.json")

    def test_topic_creation(self):
        posted = connector(
            topic_creation_groups="logs,wide",
            topic_creation_default_replication_factor=2,
            topic_creation_default_partitions=1,
            topic_creation_default_min_insync_replicas=2,
            topic_creation_logs_include="logs.*",
            topic_creation_wide_replication_factor=3,
        )
        self.read(json.dumps(posted), name="copy.json")
        self.assertEqual(
            self.topics(),
            {
                "copy.default": {"replicas": 2, "config": {"min.insync.replicas": "2"}},
                "copy.logs": {"replicas": 2, "config": {}},
                "copy.wide": {"replicas": 3, "config": {}},
            },
        )
        self.read("offset.storage.file.filename=/o\ntopic.creation.enable=false", "copy.json")
        self.assertEqual(self.topics(), {})

    def test_in_a_folder_the_nearest_worker_runs_a_connector(self):
        self.save(
            {
                "all/a/worker.properties": WORKER + "producer.acks=0",
                "all/b/worker.properties": WORKER + "producer.acks=1",
                "all/b/connectors/copy.json": json.dumps(connector()),
            }
        )
        self.reading("all")
        self.assertEqual(
            {each["name"]: each["config"]["acks"] for each in self.in_effect("producer")}, {"": "0", "copy": "1"}
        )

    def test_in_a_folder_a_connector_that_fails_rules_out_a_pass(self):
        broken = json.dumps(connector(errors_tolerance="some"))
        self.save({"all/worker.properties": WORKER, "all/copy.json": broken})
        (left,) = self.reading("all")["files"]["left"]
        self.assertEqual((left["file"], left["rules_out_a_pass"]), ("all/copy.json", True))

    def test_debezium_without_connect_is_refused(self):
        self.assertIn("embedded engine", self.refused("connector.class=a\noffset.storage=b"))
        self.assertIn("Debezium Server", self.refused("quarkus.log.level=INFO\ndebezium.source.connector.class=a"))


class MirrorMaker(FrameworkTest):
    def test_defaults(self):
        self.read(MIRROR)
        replicas = self.replicas()
        self.assertEqual(replicas.pop("north-to-south.copies"), 2)
        self.assertEqual(list(replicas.values()), [3] * 6)
        self.assertEqual(self.one("producer")["name"], "north->south")
        self.assert_has("consumer", {"enable.auto.commit": "false", "auto.offset.reset": "earliest"})

    def test_precedence(self):
        self.read(
            MIRROR + "north->south.replication.factor=3\nreplication.factor=1\n"
            "offset.storage.replication.factor=1\nsouth.offset.storage.replication.factor=2\n"
            "south.status.storage.replication.factor=2\nemit.heartbeats.enabled=false\n"
            "south.producer.acks=1\nnorth.producer.acks=0\nsouth.producer.linger.ms=1\n"
            "north->south.producer.override.linger.ms=2\nnorth.consumer.auto.offset.reset=latest\n"
            "north->south.consumer.auto.offset.reset=none\nnorth->south.consumer.max.poll.records=5\n"
        )
        replicas = self.replicas()
        kinds = ("copies", "offsets", "status", "heartbeats")
        self.assertEqual([replicas.get("north-to-south." + kind) for kind in kinds], [3, 1, 2, None])
        self.assert_has("producer", {"acks": "1", "linger.ms": "2"})
        self.assert_has("consumer", {"auto.offset.reset": "latest", "max.poll.records": "5"})
        self.assertEqual(self.warnings, "")

    def test_settings_that_miss_the_copies_get_a_warning(self):
        self.read(MIRROR + "acks=0\nproducer.acks=0\nnorth->south.producer.acks=0\nsouth.replication.factor=1")
        self.assert_has("producer", {"acks": "all"})
        self.assertEqual(self.replicas()["north-to-south.copies"], 2)
        self.assertEqual(self.warnings.count("does not reach"), 4)

    def test_each_enabled_flow_has_its_clients(self):
        self.read(
            "clusters=a,b,c\na->b.enabled=true\nb->a.enabled=false # later\nc->a.enabled=TRUE\n"
            "a.exactly.once.source.support=enabled"
        )
        flows = {client["name"]: client["transactional"] for client in self.in_effect("producer")}
        self.assertEqual(flows, {"a->b": False, "c->a": True})

    def test_a_file_that_copies_nothing_is_refused(self):
        self.assertIn("'clusters' is missing", self.refused("acks=all\na->b.enabled = true"))
        self.assertIn("would copy nothing", self.refused("clusters=a,b\na.bootstrap.servers=a:1"))
        self.assertIn("--env ON=", self.refused("clusters=a,b\na->b.enabled=${ON}"))

    def test_as_a_connector(self):
        kind = "org.apache.kafka.connect.mirror.MirrorSourceConnector"
        self.read(
            json.dumps(connector(kind=kind, topics=".*", replication_factor=1, source_consumer_fetch_min_bytes=9))
        )
        self.assertEqual(self.replicas(), {"copy.copies": 1, "copy.offset-syncs": 3})
        self.assert_has("consumer", {"fetch.min.bytes": "9"})


class MicroProfile(FrameworkTest):
    def acks(self, text, *flags, name="application.properties"):
        self.read(text, *flags, name=name)
        return self.one("producer")["config"].get("acks")

    def test_channel_over_connector_over_kafka_over_the_default(self):
        text = OUT + "topic=bills\n"
        self.assertEqual(self.acks(text), "1")
        for line, acks in [("kafka.", "all"), ("mp.messaging.connector.smallrye-kafka.", "0"), (OUT, "1")]:
            text = f"{line}acks={acks}\n{text}"
            self.assertEqual(self.acks(text), acks)
        self.assertEqual(self.one("producer")["name"], "bills")

    def test_profiles(self):
        text = f"%dev.{OUT}acks=0\n%test,dev,prod.{OUT}acks=all\n{OUT}acks=1\n"
        for expected, more, *flags in [
            ("all", ""),
            ("0", "", "--profile", "dev"),
            ("all", "", "--profile", "dev,test"),
            ("0", "quarkus.profile=dev"),
            ("1", "quarkus.profile=dev", "--env", "QUARKUS_PROFILE=other"),
            ("0", "quarkus.config.profile.parent=dev", "--profile", "other"),
            ("0", "%other.quarkus.config.profile.parent=dev", "--profile", "other"),
        ]:
            with self.subTest(more=more, flags=flags):
                self.assertEqual(self.acks(text + more, *flags), expected)

    def test_an_unknown_profile_matters_only_if_any_has_settings(self):
        text = f"quarkus.profile=${{STAGE}}\n{OUT}acks=all\n"
        self.assertEqual(self.acks(text), "all")
        self.assertIn("--profile", self.refused(text + f"%live.{OUT}acks=0"))

    def test_ordinals(self):
        main = RESOURCES + "application.properties"
        self.save({main: OUT + "topic=bills"})
        layers = {
            RESOURCES + "META-INF/microprofile-config.properties": f"%prod.{OUT}linger.ms=1",
            main: OUT + "linger.ms=2",
            RESOURCES + "application-prod.properties": OUT + "linger.ms=3",
            RESOURCES + "application.yaml": "mp: {messaging: {outgoing: {bills: {linger: {ms: 4}}}}}",
            "shop/config/application.properties": OUT + "linger.ms=5",
            "shop/.env": "MP_MESSAGING_OUTGOING_BILLS_LINGER_MS=6",
        }
        for expected, (name, text) in enumerate(layers.items(), 1):
            self.save({name: text, RESOURCES + "application-dev.properties": OUT + "linger.ms=99"})
            self.reading(main)
            self.assert_has("producer", {"linger.ms": str(expected)})
        self.reading(main, "--env", "_PROD_MP_MESSAGING_OUTGOING_BILLS_LINGER_MS=7")
        self.assert_has("producer", {"linger.ms": "7"})
        self.reading(main, "--env", f"JAVA_OPTS=-Dpassword={SECRET} -D{OUT}linger.ms=8")
        self.assert_has("producer", {"linger.ms": "8"})

    def test_a_lone_profile_file_is_read(self):
        self.assertEqual(self.acks(OUT + "acks=0", name="application-staging.properties"), "0")

    def test_locations(self):
        text = f"{OUT}acks=all\nquarkus.config.locations=more.properties"
        self.assertIn("was not given", self.refused(text, name="application.properties"))
        self.save({"more.properties": OUT + "acks=0"})
        self.assertEqual(self.acks(text), "0")

    def test_variables_name_channels_with_dashes(self):
        text = "mp.messaging.outgoing.paid-bills.topic=a"
        self.read(
            text, "--env", "MP_MESSAGING_OUTGOING_PAID_BILLS_ACKS=0", "--env", "MP_MESSAGING_OUTGOING_NEW_ONE_ACKS=-1"
        )
        acks = {client["name"]: client["config"]["acks"] for client in self.in_effect("producer")}
        self.assertEqual(acks, {"paid-bills": "0", "new-one": "all"})

    def test_expressions(self):
        text = OUT + "acks=${shop.kafka.acks:${SURE:0}}\n"
        self.assertEqual(self.acks(text), "0")
        self.assertEqual(self.acks(text, "--env", "SURE=all"), "all")
        self.assertEqual(self.acks(text + "shop.kafka.acks=1"), "1")
        doubling = "".join(f"a{i}=${{a{i + 1}}}${{a{i + 1}}}\n" for i in range(30)) + "a30=x\n"
        for text, cause in {
            OUT + "acks=${shop.sure}": "--env SHOP_SURE=",
            OUT + "acks=${a}\na=${b}\nb=${a}": "which is unknown",
            doubling + OUT + "acks=${a0}": "which is unknown",
            OUT + f"acks=${{db.password}}\ndb.password={SECRET}": "which is unknown",
        }.items():
            with self.subTest(text):
                self.assertIn(cause, self.refused(text))

    def test_in_yaml_a_key_with_a_dot_has_no_effect(self):
        self.read(
            """
            "%prod":
              kafka: {auto: {offset: {reset: earliest}}}
            mp:
              messaging:
                incoming:
                  full.carts:
                    enable.auto.commit: true
                    batch: {~: true}
            """,
            name="application.yml",
        )
        self.assert_has("consumer", {"auto.offset.reset": "earliest", "enable.auto.commit": "false"})
        self.assertEqual((self.one("consumer")["name"], self.one("consumer")["whole_batch"]), ("full.carts", True))
        self.assertIn("application.yml:8:9: warning: SmallRye Config ignores this", self.warnings)
        self.assertIn("a level of its own", self.refused("quarkus:\n  http.port: 1\nkafka.acks: 0"))

    def test_strategies(self):
        attributes = {
            "topic=a": ("after-batch", "restart"),
            "commit-strategy=latest": ("after-record", "restart"),
            "commit-strategy=ignore": ("never", "restart"),
            "enable.auto.commit=true": ("before-work", "restart"),
            "failure-strategy=ignore": ("after-batch", "skip"),
            "failure-strategy=dead-letter-queue": ("after-batch", "dead-letter"),
        }
        self.read("\n".join(f"mp.messaging.incoming.c{i}.{line}" for i, line in enumerate(attributes)))
        self.assertEqual(
            [(each["commit"], each["then"]) for each in self.in_effect("consumer")], [*attributes.values()]
        )

    def test_transactions(self):
        self.assertEqual(self.acks(f"{IN}commit-strategy=ignore\n{OUT}transactional.id=a"), "all")
        self.assertEqual((self.one("producer")["transactional"], self.one("consumer")["commit"]), (True, "with-work"))

    def test_disabled_channels_and_those_of_other_connectors_are_left_out(self):
        self.read(
            f"{IN}connector=smallrye-kafka\n{OUT}connector=smallrye-kafka\n{OUT}enabled=false\n{OUT}acks=0\n"
            "mp.messaging.outgoing.mail.connector=smallrye-amqp"
        )
        self.assertEqual([client["name"] for client in self.report["in_effect"]], ["carts"])
        self.assertIn("no Kafka settings", self.refused(f"{OUT}address=bills\namqp-host=a"))

    def test_liberty_and_helidon_have_their_own_defaults(self):
        self.assertIsNone(self.acks(f"{OUT}connector=liberty-kafka\n{IN}connector=liberty-kafka\nkafka.acks=0"))
        self.assert_has("consumer", {"enable.auto.commit": "false"})
        self.read("mp.messaging:\n  incoming.carts:\n    connector: helidon-kafka\n    enable.auto.commit: true")
        self.assertEqual(
            (self.one("consumer")["framework"], self.one("consumer")["commit"]), ("Helidon", "before-work")
        )

    def test_without_channels_the_build_tells_whose_the_clients_are(self):
        self.assertEqual(self.acks("quarkus.http.port=1\nkafka.linger.ms=5"), "1")
        self.save({"pom.xml": "<groupId>io.quarkus</groupId><artifactId>quarkus-kafka-client</artifactId>"})
        self.assertIsNone(self.acks("kafka.linger.ms=5"))

    def test_streams(self):
        self.read(
            "quarkus.kafka-streams.application-id=sums\nkafka.acks=1\nkafka-streams.replication.factor=2\n"
            "kafka-streams.consumer.auto.offset.reset=latest\nkafka.auto.offset.reset=none"
        )
        self.assert_has("producer", {"acks": "1"})
        self.assert_has("consumer", {"auto.offset.reset": "latest"})
        self.assertEqual(self.replicas(), {"sums-changelog": 2})

    def test_what_is_not_understood(self):
        for text, cause in {
            OUT + "acks=all\nshop.kafka.acks=0": "cannot tell what takes it",
            IN + "commit-strategy=ours": "of your own",
            IN + "share-group=true": "share groups",
            OUT + "connector=other-kafka": "a connector for Kafka other than",
            OUT + "acks=all\nquarkus.kubernetes-config.enabled=true": "was not given",
            "quarkus.http.port=1\ncamel.component.kafka.brokers=a:1": "Camel",
        }.items():
            with self.subTest(text):
                self.assertIn(cause, self.refused(text))
