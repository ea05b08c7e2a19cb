"""Spring Boot, Spring Kafka and Spring Cloud Stream. `./dev interop audit` compares with the real ones."""

import json

from audit_support import SECRET, AuditTest

APPLICATION = """\
spring:
  profiles.active: ${STAGE:live}
  kafka:
    properties:
      retry.backoff.ms: 250
      isolation.level: read_committed
      linger.ms: 1
    producer:
      acks: 0
      retries: ${TRIES:${app.tries}}
      batchSize: 64KB
      linger-ms: 7
      properties:
        "[max.block.ms]": 1_000
        [linger.ms]: 15
        request: {timeout: {ms: 9000}}
    consumer:
      group-id: ${random.uuid}
      enable_auto_commit: on
      heartbeat-interval: PT2S
      fetch-max-wait: 1s
      isolation-level: read-committed
      max-poll-records: 10
      properties:
        max.poll.records: 20
        spring.json.trusted.packages: "*"
app: {tries: 9, version: 1}
---
spring.config.activate.on-profile: live & !test
spring.kafka.producer.acks: ${ACKS:-1}
---
spring.config.activate.on-profile: test
spring.kafka.producer.acks: 1
"""


def retries(count, *others):
    """Good as YAML and as properties."""
    return "\n".join([f"spring.kafka.producer.retries: {count}", *others, ""])


def when(profiles, count, key="spring.config.activate.on-profile"):
    return "---\n" + retries(count, f"{key}: {json.dumps(profiles)}")


class SpringTest(AuditTest):
    def clients(self, files, *flags):
        """Klamm is given the first file, and finds the others."""
        first = self.save(files if isinstance(files, dict) else {"application.yml": files})[0]
        self.assertEqual(self.reading(first, *flags)["not_understood"], [])
        return {client["name"] or client["role"]: client for client in self.report["in_effect"]}

    def winner(self, files, *flags):
        return int(self.clients(files, *flags)["producer"]["config"]["retries"])

    def assert_assumed(self, words):
        self.assertIn(words, "\n".join(self.report["assumed"]))


class Keys(SpringTest):
    def test_they_bind_loosely_and_the_strongest_wins(self):
        producer = {
            "acks": "all",
            "retries": "9",
            "batch.size": "65536",
            "linger.ms": "15",
            "max.block.ms": "1000",
            "request.timeout.ms": "9000",
            "retry.backoff.ms": "250",
        }
        consumer = {
            "enable.auto.commit": "true",
            "heartbeat.interval.ms": "2000",
            "fetch.max.wait.ms": "1000",
            "isolation.level": "read_committed",
            "max.poll.records": "20",
            "retry.backoff.ms": "250",
        }
        self.assertEqual(self.read(APPLICATION), {"producer": producer, "consumer": consumer})
        for warning in ["did you mean 'producer.properties.linger.ms'", "always has a value", "profile 'test'"]:
            self.assertIn(warning, self.warnings)
        self.assertEqual(self.warnings.count("warning"), 3)
        self.assertEqual(self.read(APPLICATION, "--profile", "test")["producer"]["acks"], "1")
        for encoding in ["utf-8-sig", "utf-16"]:
            self.assertEqual(self.read(APPLICATION.replace("\n", "\r\n").encode(encoding))["producer"], producer)

    def test_what_the_code_reads_is_doubted_if_it_may_matter(self):
        for key in ["app.kafka.acks", "app.kafka.fire-and-forget", "spring.kafka.second.producer.acks"]:
            self.assertIn(f"'{key}' looks like", self.refused(retries(1, f"{key}: 1")))
        self.assertIn("topics[0].replicas", self.refused(retries(1, "app:\n  kafka.topics: [{replicas: 1}]")))
        harmless = """\
            spring.kafka.producer.acks: ${app.kafka.acks}
            spring.kafka.listener: {type: single, concurrency: "${app.kafka.lanes}"}
            spring.kafka.topic.name: orders
            spring.datasource.hikari.auto-commit: false
            app.kafka: {acks: 1, lanes: 3, orders: orders, topic.partitions: 3, consumer.auto-startup: true}
            kafka.topic: orders
            logging.level.org.apache.kafka.clients.producer.internals.TransactionManager: debug
            """
        self.clients(harmless, "--env", "KAFKA_MIN_INSYNC_REPLICAS=2")
        self.assertEqual(self.warnings, "")

    def test_placeholders(self):
        self.assertIn("--env AUTO=VALUE", self.refused("spring.kafka.consumer.enable-auto-commit=${AUTO}"))
        staged = retries(1, "spring.profiles.active: ${STAGE}")
        self.assertEqual(self.winner(staged), 1)
        self.assertIn("--profile", self.refused(staged + "\n#---\nspring.config.activate.on-profile: live"))
        self.assertIn("--env APP_TRIES=", self.refused(retries("${app.tries}", "app.tries: ${app.tries}")))
        self.assertEqual(self.winner(retries(2, "resilience4j.bulkhead.instances.kafka.max-calls: 9")), 2)
        self.assertIn("circle", self.refused("a=${b}${b}\nb=${a}${a}\nspring.kafka.producer.acks=${a}"))
        self.assertEqual(self.winner(retries("${app.max-tries}"), "--env", "APP_MAXTRIES=4"), 4)

    def test_no_secret_is_shown(self):
        self.refused(f"db.password={SECRET}\nspring.kafka.producer.acks=${{db.password}}")
        self.refused(f"spring.kafka.producer.acks=${{DB_PASSWORD:{SECRET}}}")
        self.refused(retries(1, f"spring.config.import: configserver:http://me:{SECRET}@config"))
        self.refused(retries(1), "--env", f'SPRING_APPLICATION_JSON={{"key": "{SECRET}')
        self.refused(f"spring:\n  kafka:\n    properties: {{ssl.key.password: a,{SECRET}}}")

    def test_other_forms_with_a_spring_key(self):
        self.assertIn("Micronaut", self.refused("micronaut:\n  a: b\nspring.a: b\nkafka.producers.default.acks: 0"))
        self.assertIn("Helm", self.refused("replicaCount: 2\nspring:\n  kafka.producer.acks: 0"))


class Precedence(SpringTest):
    def test_extensions_and_folders(self):
        files = {}
        names = ["application.yaml", "application.yml", "application.properties", "config/application.yml"]
        for count, name in enumerate([*(f"src/main/resources/{name}" for name in names), "config/application.yaml"]):
            files[name] = retries(count)
            self.assertEqual(self.winner(files), count)
        self.assert_assumed("is started where it finds config/application.yaml")

    def test_the_order_of_profiles(self):
        overlays = {"application-a.yml": retries(1), "application-b.properties": retries(2)}
        for choice, count in [
            ("{active: a, include: b}", 1),
            ("{active: [a, b]}", 2),
            ("{active: 'g, a', group.g: b}", 1),
            ("{active: [a, g], group: {g: [h], h: [b, g]}}", 2),
            ("{default: a}", 1),
            ("{default: a, include: elsewhere}", 0),
        ]:
            with self.subTest(choice):
                self.assertEqual(
                    self.winner({"application.yml": retries(0, f"spring.profiles: {choice}"), **overlays}), count
                )
        self.assert_assumed("profile 'elsewhere'")
        self.assertEqual([left["file"] for left in self.report["files"]["left"]], list(overlays))

    def test_conditions(self):
        for profiles, count in [("(a | b) & !c", 1), ("!(a & b)", 0), (["c", "b"], 1), ("c, !a", 0)]:
            self.assertEqual(self.winner(retries(0) + when(profiles, 1), "--profile", "a,b"), count)
        self.assertIn("need brackets", self.refused(retries(0) + when("a & b | c", 1), name="a.yml"))
        on_platform = retries(0) + when("kubernetes", 1, "spring.config.activate.on-cloud-platform")
        self.assertEqual(self.winner(on_platform), 0)
        self.assert_assumed("no cloud platform")
        self.assertEqual(self.winner(on_platform, "--env", "SPRING_MAIN_CLOUDPLATFORM=kubernetes"), 1)
        self.assertIn("--profile", self.refused("spring.application.name: a\n" + when("live", 1), name="a.yml"))

    def test_a_document_chooses_profiles_whatever_its_condition(self):
        self.assertEqual(self.winner(retries(0) + when("a", 1) + when("b", 2) + "spring.profiles.active: a"), 1)
        self.assertIn("to 3.5.0 does not start", self.warnings)

    def test_dashes_beside_a_remark_part_no_documents(self):
        for mark, count in [("# live\n\n#---", 1), ("# live\n#---", 0), ("#---\n# live", 0)]:
            text = retries(0, "#---") + retries(1, mark) + retries(2, "spring.config.activate.on-profile=live")
            self.assertEqual(self.winner({"application.properties": text}), count)

    def test_a_named_file_of_a_profile_activates_it(self):
        files = {
            "application.yml": "spring.kafka.producer: {acks: 1, retries: 2}\nspring.profiles.active: @stage@",
            "application-a.properties": "spring.kafka.producer.acks=0\n#---\nspring.kafka.producer.acks=all",
            "application-b.yml": "spring.kafka.producer.acks: 0",
        }
        base, one, other = self.save(files)
        self.assertEqual(
            self.reading(one, base)["settings"],
            {one: {"producer": {"acks": "all"}}, base: {"producer": {"retries": "2"}}},
        )
        self.assertIn("choose one with --profile", self.refusal("audit", base, one, other))
        self.assertIn("--profile chooses it", self.refusal("audit", base))

    def test_a_named_file_may_hold_only_what_placeholders_refer_to(self):
        files = {"application.yml": retries("${tries}"), "application-live.yml": "tries: 5"}
        self.assertEqual(self.winner(files, "application-live.yml"), 5)

    def test_before_boot_2_4_the_later_profile_wins_and_may_include_others(self):
        text = (
            retries(0, "spring.profiles.active: b, a")
            + when("a", 1, "spring.profiles")
            + when("b", 2, "spring.profiles")
        )
        self.assertEqual(self.winner(text), 1)
        files = {
            "application.yml": text,
            "application-a.yml": "spring.profiles.include: c",
            "application-c.yml": retries(3),
        }
        self.assertEqual(self.winner(files), 3)
        self.save({"application.yml": retries(0, "spring.profiles.active: a")})
        self.assertIn("does not start with spring.profiles.include", self.refusal("audit", "application.yml"))

    def test_imports(self):
        others = {
            "one.yml": retries(1),
            "one-live.yml": retries(2),
            "more/application.yml": retries(3),
            "more/outer.properties": retries(4, "spring.config.import=inner.yml,../application.yml"),
            "more/inner.yml": retries(5),
            "bare": "spring.kafka.producer.retries: '6'",
            "tree/spring.kafka/producer.retries": "7\n",
        }
        for locations, count in [
            ("classpath:/one.yml", 1),
            ("one.yml\nspring.profiles.active: live", 2),
            ("[one.yml, 'file:./more/']", 3),
            ("more/outer.properties", 5),
            ("bare[.yaml]", 6),
            ("configtree:tree/", 7),
            ("optional:configserver:a\nspring.cloud.config.enabled: false", 0),
            ("optional:none.yml", 0),
        ]:
            with self.subTest(locations):
                files = {"application.yml": retries(0, f"spring.config.import: {locations}"), **others}
                self.assertEqual(self.winner(files), count)
        self.assert_assumed("'none.yml' has no settings")
        for location, cause in [
            ("none.yml", "cannot find"),
            ("optional:vault://a", "'vault'"),
            ("one.txt", "extension"),
        ]:
            self.assertIn(cause, self.refused(retries(0, f"spring.config.import: {location}"), name="a.yml"))

    def test_what_the_application_is_started_with(self):
        flags = []
        for count, variable in enumerate(
            [
                "SPRING_PROFILES_ACTIVE=live",
                "SPRING_KAFKA_PRODUCER_RETRIES=2",
                "JAVA_TOOL_OPTIONS=-Xmx1g -Dspring.kafka.producer.retries=3",
                'SPRING_APPLICATION_JSON={"spring": {"kafka.producer.retries": 4}}',
                "SPRING_KAFKA_PRODUCER_PROPERTIES_RETRIES=5",
            ],
            start=1,
        ):
            flags += ["--env", variable]
            self.assertEqual(self.winner(retries(0) + when("live", 1), *flags), count)
        flags = [
            "--env=SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7",
            "--env=SPRING_KAFKA_PROPERTIES_ENABLE_IDEMPOTENCE=false",
        ]
        clients = self.clients(retries(1), *flags)
        self.assertEqual(clients["consumer"]["config"]["max.poll.records"], "7")
        self.assertEqual(clients["producer"]["config"]["enable.idempotence"], "false")

    def test_a_containers_command_beats_its_variables(self):
        service = {
            "image": "shop",
            "environment": {"SPRING_KAFKA_PRODUCER_RETRIES": 1, "SPRING_KAFKA_PRODUCER_ACKS": 1},
            "command": "java -Dspring.kafka.producer.acks=0 -jar a.jar --spring.kafka.producer.retries=2",
        }
        clients = self.clients({"compose.yml": json.dumps({"services": {"shop": service}})})
        self.assertEqual(clients["shop"]["config"], {"acks": "0", "retries": "2"})

    def test_a_mounted_file_beats_those_that_the_image_is_built_from(self):
        service = {
            "build": "shop",
            "environment": {"SPRING_PROFILES_ACTIVE": "live"},
            "volumes": ["./application-host.yml:/app/config/application.yml"],
        }
        files = {
            "compose.yml": json.dumps({"services": {"shop": service}}),
            "shop/Dockerfile": "FROM eclipse-temurin:21",
            "shop/src/main/resources/application-live.yml": retries(1, "spring.kafka.producer.acks: 0"),
            "application-host.yml": retries(2),
        }
        self.assertEqual(self.clients(files)["shop"]["config"], {"acks": "0", "retries": "2"})


def conduct(client):
    return client["commit"], client["attempts"], client["then"], client["whole_batch"]


class Listeners(SpringTest):
    def test_modes(self):
        for keys, wanted in [
            ("listener.ack-mode: COUNT_TIME", ("after-batch", 10, "skip", False)),
            ("listener.ack-mode: record", ("after-record", 10, "skip", False)),
            ("listener.ack-mode: manual-immediate", ("after-record", 10, "skip", False)),
            ("listener: {ack-mode: manual_immediate, async-acks: true}", ("after-batch", 10, "skip", False)),
            ("listener: {type: batch, immediate-stop: true}", ("after-batch", 10, "skip", True)),
            ("retry.topic: {enabled: true, attempts: 5}", ("after-batch", 5, "dead-letter", False)),
            ("listener.type: batch, producer.transaction-id-prefix: a", ("after-batch", 1, "restart", True)),
        ]:
            with self.subTest(keys):
                consumer = self.clients(f"spring.kafka: {{{keys}}}")["consumer"]
                self.assertEqual(conduct(consumer), wanted)
                self.assertEqual(consumer["config"], {"enable.auto.commit": "false"})

    def test_what_spring_does_not_start_with(self):
        for keys in [
            "listener.ack-mode: manual, consumer.enable-auto-commit: true",
            "listener: {type: batch, ack-mode: record}",
        ]:
            self.assertIn("does not start", self.refused(f"spring.kafka: {{{keys}}}", name="a.yml"))
        self.assertIn("did you mean 'manual'", self.refused("spring.kafka.listener.ack-mode=manuel"))

    def test_only_the_producers_prefix_starts_transactions(self):
        self.assertFalse(self.clients("spring.kafka.template.transaction-id-prefix: a")["producer"]["transactional"])
        self.assertIn("starts no transaction", self.warnings)
        self.assertTrue(self.clients("spring.kafka.producer.transaction-id-prefix: a")["producer"]["transactional"])

    def test_streams(self):
        self.clients("spring.kafka.streams: {application-id: sums, properties.processing.guarantee: exactly_once_v2}")
        self.assertEqual([client["framework"] for client in self.report["in_effect"]], ["Kafka Streams"] * 2)
        self.assertTrue(self.in_effect("producer")[0]["transactional"])


class CloudStream(SpringTest):
    def test_which_level_gives_acks(self):
        lines = ["spring.cloud.stream.bindings.ship-out-0.destination: a", "spring.kafka.client-id: a"]
        self.assertEqual(self.clients("\n".join(lines))["ship-out-0"]["config"]["acks"], "1")
        binder = "spring.cloud.stream.kafka."
        for key, value in [
            (binder + "binder.requiredAcks", "0"),
            ("spring.kafka.producer.acks", "all"),
            (binder + "binder.configuration.acks", "1"),
            (binder + "binder.producer-properties.acks", "0"),
            (binder + "default.producer.configuration.acks", "all"),
            (binder + "bindings.ship-out-0.producer.configuration.acks", "1"),
        ]:
            lines.insert(0, f"{key}: {value}")
            self.assertEqual([each["config"]["acks"] for each in self.clients("\n".join(lines)).values()], [value])

    def test_consumers(self):
        clients = self.clients("""\
            spring.cloud.stream:
              bindings:
                a-in-0: {destination: a}
                b-in-0: {group: g, consumer.max-attempts: 5}
                c-in-0: {group: g, consumer.batch-mode: true}
                input: {group: g, consumer.max-attempts: 1}
              kafka:
                binder.configuration.enable.auto.commit: true
                bindings.b-in-0.consumer: {enable-dlq: true, ack-mode: RECORD, start-offset: latest}
            """)
        self.assertEqual(
            {name: (client["config"]["auto.offset.reset"], *conduct(client)) for name, client in clients.items()},
            {
                "a-in-0": ("latest", "never", 3, "skip", False),
                "b-in-0": ("latest", "after-record", 5, "dead-letter", False),
                "c-in-0": ("earliest", "after-batch", 10, "skip", True),
                "input": ("earliest", "after-batch", 10, "skip", False),
            },
        )
        self.assertEqual(clients["input"]["config"]["enable.auto.commit"], "false")

    def test_several_binders_and_their_topics(self):
        clients = self.clients("""\
            spring.cloud.stream:
              default-binder: near
              binders:
                near: {type: kafka}
                far:
                  type: kafka
                  environment.spring.cloud.stream.kafka.binder: {required-acks: 0, replication-factor: 2}
                queue: {type: rabbit}
              bindings:
                a-out-0: {destination: orders}
                b-out-0: {destination: copies, binder: far}
                c-out-0: {destination: mail, binder: queue}
              kafka:
                binder: {required-acks: all, replication-factor: 1}
                bindings.a-out-0.producer.topic: {replication-factor: 3, properties.min.insync.replicas: 2}
            """)
        self.assertEqual(
            {name: each["config"]["acks"] for name, each in clients.items()}, {"a-out-0": "all", "b-out-0": "0"}
        )
        self.assertEqual(
            self.report["settings"]["application.yml"]["topics"],
            {
                "orders": {"replicas": 3, "config": {"min.insync.replicas": "2"}},
                "copies": {"replicas": 2, "config": {}},
            },
        )
        self.assertIn(
            "no Kafka settings", self.refused("spring.rabbitmq.host=a\nspring.cloud.stream.bindings.output.group=a")
        )

    def test_the_build_file_tells_the_binder(self):
        files = {"src/main/resources/application.yml": "spring.cloud.stream.bindings.sum-in-0.group: a"}
        for artifact, framework in [("binder-kafka", "Spring Cloud Stream"), ("binder-kafka-streams", "Kafka Streams")]:
            self.clients({**files, "pom.xml": f"<artifactId>spring-cloud-stream-{artifact}</artifactId>"})
            self.assertEqual(self.in_effect("consumer")[0]["framework"], framework)

    def test_transactions_have_one_producer(self):
        producer = self.clients("""\
            spring.cloud.stream.kafka:
              binder.transaction: {transaction-id-prefix: a, producer.configuration.acks: all}
              bindings.a-out-0.producer.configuration.acks: 0
            """)["a-out-0"]
        self.assertEqual((producer["transactional"], producer["config"]["acks"]), (True, "all"))
        self.assertIn("no binding to Kafka takes", self.warnings)

    def test_the_streams_binder(self):
        self.clients("""\
            spring.cloud.stream:
              bindings: {sum-in-0.destination: a, sum-out-0.destination: b, join-in-0.destination: c}
              kafka.streams.binder:
                producer-properties.acks: 1
                functions.sum.configuration.producer.acks: 0
            """)
        self.assertEqual(
            {each["name"]: each["config"]["acks"] for each in self.in_effect("producer")}, {"sum": "0", "join": "1"}
        )
