"""Compose files and .env files: which containers run, and what each image makes of its variables, files and command."""

import json

from audit_support import SECRET, AuditTest

APACHE = "apache/kafka:3.9.0"
BITNAMI = "bitnami/kafka:3.7.1"
CONFLUENT = "confluentinc/cp-kafka:7.6.1"
ISR = "min.insync.replicas"
SAFE = {"KAFKA_DEFAULT_REPLICATION_FACTOR": 3, "KAFKA_MIN_INSYNC_REPLICAS": 2}
ONE_OFFSETS_REPLICA = "offsets.topic.replication.factor is 1"


def broker(image=APACHE, **keys):
    return {"image": image, "deploy": {"replicas": 3}, "environment": SAFE, **keys}


def compose(**services):
    return json.dumps({"services": {"kafka": broker(), **services}})


def shell(script, image=APACHE, **keys):
    return {"image": image, "entrypoint": ["bash", "-c", script.replace("$", "$$")], **keys}


class ContainerTest(AuditTest):
    def stated(self, text, *flags, files=None):
        """What a project's files state together, all of it understood."""
        self.save({"compose.yml": text, **(files or {})})
        self.assertEqual(self.reading("compose.yml", *flags)["not_understood"], [])
        return self.merged()

    def merged(self):
        def merge(into, part):
            for key, value in part.items():
                into[key] = merge(into.get(key, {}), value) if isinstance(value, dict) else value
            return into

        whole = {}
        for part in self.report["settings"].values():
            merge(whole, part)
        return whole

    def config(self, service, *flags, files=None):
        return self.stated(compose(kafka=service), *flags, files=files)["cluster"].get("config", {})

    def assumes(self, words):
        return any(words in sentence for sentence in self.report["assumed"])

    def assert_refused(self, cases):
        for text, cause in cases:
            with self.subTest(cause):
                self.assertIn(cause, self.refused(text, name="compose.yml"))


class Projects(ContainerTest):
    def test_anchors_placeholders_and_what_is_no_broker(self):
        text = """\
            x-safe: &safe {KAFKA_MIN_INSYNC_REPLICAS: 2, KAFKA_NUM_PARTITIONS: 8}
            x-lax: &lax {KAFKA_MIN_INSYNC_REPLICAS: 1, KAFKA_LOG4J_LOGGERS: a=b}
            services:
              voter: {image: "confluentinc/cp-kafka:7.6.1", environment: {KAFKA_PROCESS_ROLES: controller}}
              one: &broker
                image: mirror.example.org:5000/confluentinc/cp-kafka:${TAG:-7.6.1}
                environment:
                  KAFKA_NUM_PARTITIONS: ${PARTS-12}
                  <<: [*safe, *lax]
                  KAFKA_CFG_DEFAULT_REPLICATION_FACTOR: 2
                  KAFKA_LOG_SEGMENT_BYTES:
              two: *broker
              idle: {image: confluentinc/cp-kafka, command: sleep infinity, environment: [KAFKA_BROKER_ID=ignored]}
              rest: {image: confluentinc/cp-kafka-rest, environment: {KAFKA_REST_PRODUCER_ACKS: 0}}
              ksql: {image: ours/sql, environment: {KSQL_BOOTSTRAP_SERVERS: a, KSQL_AUTO_OFFSET_RESET: latest}}
              zk: {image: wurstmeister/zookeeper, environment: [KAFKA_ADVERTISED_HOST_NAME=zk]}
              app: {image: app, env_file: absent, environment: [KAFKA_ZOOKEEPER_CONNECT=zk, REQUEST_TIMEOUT_MS=1]}
            """
        cluster = self.stated(text)["cluster"]
        self.assertEqual((cluster["brokers"], cluster["config"]), (2, {ISR: "2", "num.partitions": "12"}))
        self.assertEqual(self.report["kafka"], "3.6")
        self.assertIn("ignores KAFKA_CFG_DEFAULT_REPLICATION_FACTOR", self.warnings)
        self.assertIn("KAFKA_LOG_SEGMENT_BYTES", self.warnings)
        self.assertTrue(self.assumes("'ksql' in compose.yml keeps only its own state"))

    def test_the_first_format_under_any_name(self):
        text = "queue:\n  image: wurstmeister/kafka\n  environment:\n    - KAFKA_MIN_INSYNC_REPLICAS=2\n"
        self.assertEqual(self.read(text, name="stack")["cluster"], {"brokers": 1, "config": {ISR: "2"}})

    def test_where_variables_come_from(self):
        service = broker(
            env_file=["weak.env", {"path": "strong.env"}, {"path": "absent.env", "required": False}],
            environment=["KAFKA_NUM_PARTITIONS=${PARTS:-1}", "KAFKA_LOG_RETENTION_HOURS"],
        )
        files = {
            "weak.env": "KAFKA_MIN_INSYNC_REPLICAS=1\nKAFKA_NUM_PARTITIONS=9\n",
            "strong.env": f"KAFKA_MIN_INSYNC_REPLICAS=2\r\nKAFKA_SSL_KEY_PASSWORD={SECRET}\r\n",
            ".env": "PARTS=5\nKAFKA_LOG_RETENTION_HOURS=7\n",
        }
        expected = {ISR: "2", "num.partitions": "5", "log.retention.hours": "7"}
        self.assertEqual(self.config(service, files=files), expected)
        self.assertEqual(self.config(service, "--env", "PARTS=6")["num.partitions"], "6")

    def test_a_file_of_variables_that_all_services_share(self):
        text = compose(
            kafka=broker(environment={}, env_file="all.env"), db={"image": "postgres", "env_file": "all.env"}
        )
        cluster = self.stated(text, files={"all.env": "KAFKA_NODE_ID=1\nKAFKA_MIN_INSYNC_REPLICAS=2"})["cluster"]
        self.assertEqual(cluster, {"brokers": 3, "config": {ISR: "2"}})

    def test_extends_include_and_the_override(self):
        files = {
            "parts/base.yml": json.dumps({"services": {"node": broker(env_file="node.env")}}),
            "parts/node.env": "KAFKA_NUM_PARTITIONS=4",
            "parts/init.yml": json.dumps({"services": {"init": shell("kafka-topics.sh --create --topic a")}}),
            "compose.override.yml": """\
                services:
                  kafka:
                    environment:
                      KAFKA_MIN_INSYNC_REPLICAS: 3
                      KAFKA_DEFAULT_REPLICATION_FACTOR: !reset null
                """,
        }
        text = "include: [parts/init.yml]\nservices:\n  kafka: {extends: {file: parts/base.yml, service: node}}\n"
        whole = self.stated(text, files=files)
        self.assertEqual(whole["cluster"], {"brokers": 3, "config": {ISR: "3", "num.partitions": "4"}})
        self.assertEqual(list(whole["topics"]), ["a"])

    def test_files_that_are_named_together_lie_over_each_other(self):
        live = {"services": {"kafka": {"deploy": {"replicas": 5}, "environment": ["KAFKA_MIN_INSYNC_REPLICAS=3"]}}}
        self.save({"docker-compose.yml": compose(), "live.yml": json.dumps(live)})
        for names in [["docker-compose.yml", "live.yml"], ["live.yml", "docker-compose.yml"], ["live.yml"]]:
            self.assertEqual(self.reading(*names)["not_understood"], [])
            self.assertEqual(self.merged()["cluster"]["brokers"], 5)
            self.assertEqual(self.merged()["cluster"]["config"][ISR], "3")

    def test_in_a_folder_each_variant_is_a_project(self):
        live = {"services": {"kafka": {"deploy": {"replicas": 5}}}}
        other = {"services": {"kafka": broker(deploy={"replicas": 4})}}
        self.save({"compose.yml": compose(), "compose.live.yml": json.dumps(live), "other.yml": json.dumps(other)})
        self.assertEqual(self.reading(".")["not_understood"], [])
        self.assertEqual(sorted(cluster["brokers"] for cluster in self.report["clusters"]), [3, 4, 5])

    def test_profiles(self):
        text = compose(more=broker(profiles=["large"]))
        self.assertEqual(self.stated(text)["cluster"]["brokers"], 3)
        self.assertTrue(self.assumes("COMPOSE_PROFILES=large"))
        self.assertEqual(self.stated(text, "--env", "COMPOSE_PROFILES=large")["cluster"]["brokers"], 6)
        self.assertEqual(self.stated(compose(kafka=broker(profiles=["infra"])))["cluster"]["brokers"], 3)

    def test_a_built_image(self):
        dockerfile = """\
            ARG TAG=3.7.0
            FROM apache/kafka:${TAG}
            ENV KAFKA_NUM_PARTITIONS=2 \\
                KAFKA_LOG_RETENTION_HOURS=5
            COPY --chown=appuser ours.properties /mnt/shared/config/server.properties
            """
        files = {"image/Dockerfile": dockerfile, "image/ours.properties": f"{ISR}=2"}
        service = {"build": {"context": "image", "args": ["TAG=3.8.1"]}, "environment": ["KAFKA_NUM_PARTITIONS=3"]}
        expected = {ISR: "2", "num.partitions": "3", "log.retention.hours": "5"}
        self.assertEqual(self.config(service, files=files), expected)
        self.assertEqual(self.report["kafka"], "3.8.1")

    def test_wurstmeisters_image_built_in_place(self):
        dockerfile = 'FROM openjdk\nARG kafka_version=2.7.0\nENV KAFKA_VERSION=$kafka_version\nCMD ["start-kafka.sh"]'
        self.config({"build": "."}, files={"Dockerfile": dockerfile})
        self.assertEqual((self.report["kafka"], self.assumes(ONE_OFFSETS_REPLICA)), ("2.7.0", True))

    def test_a_config_with_its_content_in_the_file(self):
        service = broker(BITNAMI, configs=[{"source": "own", "target": "/bitnami/kafka/config/server.properties"}])
        text = json.dumps({"services": {"kafka": service}, "configs": {"own": {"content": ISR + "=${ISR:-3}"}}})
        self.assertEqual(self.stated(text)["cluster"]["config"], {ISR: "3"})

    def test_too_many_shared_variables(self):
        self.save({"many": "A=\n" * 2001})
        self.assert_refused([(compose(app={"image": "shop", "env_file": ["many"] * 100}), "the limit of 200000")])

    def test_what_is_unknown_of_a_project(self):
        self.assert_refused(
            [
                (compose(kafka=broker(env_file=f"https://me:{SECRET}@host/absent")), "the env_file 'absent'"),
                (compose(kafka=broker(environment=["KAFKA_MIN_INSYNC_REPLICAS"])), "--env KAFKA_MIN_INSYNC_REPLICAS="),
                (compose(kafka=broker(deploy={"replicas": "${COUNT}"})), "--env COUNT="),
                (compose(kafka=broker(deploy={"mode": "global"})), "number of brokers"),
                (compose(more={"extends": {"file": "absent.yml", "service": "a"}}), "'extends' is not there"),
                (compose(more={"extends": "more"}), "in a circle"),
                (compose(kafka=broker(profiles=["a"]), more=broker(profiles=["b"])), "COMPOSE_PROFILES=a or b"),
            ]
        )


class Images(ContainerTest):
    def test_each_has_its_release_and_its_defaults(self):
        for image, release, has_one_replica in [
            ("apache/kafka-native:3.8.0", "3.8.0", False),
            ("confluentinc/cp-server:7.4.0", "3.4", False),
            ("confluentinc/confluent-local:7.5.0", "3.5", True),
            ("bitnamilegacy/kafka:3.4.1-r2", "3.4.1", True),
            ("wurstmeister/kafka:2.13-2.7.0", "2.7.0", True),
            ("quay.io/debezium/kafka:2.5", "3.6.1", True),
            ("registry.example.org/queue:1.0", "4.2", False),
        ]:
            with self.subTest(image):
                variables = {"KAFKA_BROKER_ID": 1, "KAFKA_DEFAULT_REPLICATION_FACTOR": 2}
                config = self.stated(json.dumps({"services": {"one": broker(image, environment=variables)}}))
                self.assertEqual(config["cluster"]["config"], {"default.replication.factor": "2"})
                self.assertEqual((self.report["kafka"], self.assumes(ONE_OFFSETS_REPLICA)), (release, has_one_replica))

    def test_apaches_own_file_counts_only_without_variables(self):
        self.config({"image": APACHE})
        self.assertTrue(self.assumes(ONE_OFFSETS_REPLICA))

    def test_bitnamis_aliases_win(self):
        variables = ["KAFKA_NUM_PARTITIONS=2", "KAFKA_CFG_NUM_PARTITIONS=3", "KAFKA_MIN_INSYNC_REPLICAS=2"]
        config = self.config(broker(BITNAMI, environment=[*variables, "KAFKA_MAX_MESSAGE_BYTES=6000"]))
        self.assertEqual(config, {"num.partitions": "2", "message.max.bytes": "6000"})
        self.assertIn("it takes KAFKA_CFG_MIN_INSYNC_REPLICAS", self.warnings)

    def test_a_mounted_file_counts_as_the_image_has_it(self):
        self.save({"conf/server.properties": f"{ISR}=3\nnum.partitions=7\nssl.key.password={SECRET}"})
        variables = {"KAFKA_MIN_INSYNC_REPLICAS": 2, "KAFKA_CFG_MIN_INSYNC_REPLICAS": 2}
        file = "./conf/server.properties:"
        for image, volume, expected in [
            (APACHE, "./conf:/mnt/shared/config/:ro", {ISR: "2", "num.partitions": "7"}),
            (BITNAMI, file + "/bitnami/kafka/config/server.properties", {ISR: "3", "num.partitions": "7"}),
            (BITNAMI, "./absent:/bitnami", {ISR: "2"}),
            (CONFLUENT, file + "/etc/kafka/server.properties", {ISR: "2"}),
            ("wurstmeister/kafka", file + "/opt/kafka/config/server.properties", {ISR: "2", "num.partitions": "7"}),
            ("ubuntu/kafka", file + "/etc/kafka/server.properties", {ISR: "3", "num.partitions": "7"}),
        ]:
            with self.subTest(image):
                self.assertEqual(self.config(broker(image, environment=variables, volumes=[volume])), expected)

    def test_an_override_wins_and_variables_then_have_no_effect(self):
        for command in [
            "bin/kafka-server-start.sh config/server.properties --override num.partitions=5",
            ["sh", "-c", 'bin/kafka-server-start.sh config/server.properties --override "num.partitions=$${PARTS}"'],
            ["kafka-server-start.sh", "config/server.properties", "--override=num.partitions=5"],
        ]:
            service = broker(
                "quay.io/strimzi/kafka:0.45.0-kafka-3.9.0", command=command, environment={**SAFE, "PARTS": 5}
            )
            self.assertEqual(self.config(service), {"num.partitions": "5"})
            self.assertIn("KAFKA_MIN_INSYNC_REPLICAS has no effect", self.warnings)

    def test_bitnamis_variables_take_the_shipped_file_from_apaches_image(self):
        self.assertEqual(self.config(broker(environment={"KAFKA_CFG_NUM_PARTITIONS": 2})), {})
        self.assertNotIn(ONE_OFFSETS_REPLICA, " ".join(self.report["assumed"]))

    def test_what_cannot_be_followed_is_no_pass(self):
        edit = "python3 -c \"open('/a.properties', 'a').write('min.insync.replicas=1')\"; kafka-server-start.sh "
        self.assertIn(
            "Undecided", self.refused(json.dumps({"services": {"k": shell(edit + "config/server.properties")}}))
        )
        create = "kafka-topics.sh --create --topic {0} --replication-factor {0}\n"
        services = {"k": broker(), "init": {"image": APACHE, "command": create.format(1) + create.format(3)}}
        self.assertIn("no shell", self.refused(json.dumps({"services": services})))

    def test_a_command_that_writes_the_file(self):
        script = f"""
            cp /opt/kafka/config/kraft/server.properties /tmp/own.properties
            sed -i 's/^offsets.topic.replication.factor=.*/offsets.topic.replication.factor=2/' /tmp/own.properties
            sed -i "s|localhost|$(hostname)|g" /tmp/own.properties
            cat >> /tmp/own.properties <<END
            node.id=${{HOSTNAME##*-}}
            {ISR}=${{ISR:-2}}
            ssl.key.password={SECRET}
            END
            echo "num.partitions=3" | tee -a /tmp/own.properties
            exec /opt/kafka/bin/kafka-server-start.sh /tmp/own.properties
            """
        expected = {"offsets.topic.replication.factor": "2", ISR: "2", "num.partitions": "3"}
        self.assertEqual(self.config(shell(script, scale=3)), expected)

    def test_edits_that_cannot_be_followed(self):
        def project(edit):
            script = f"echo {ISR}=2 > /own.properties; {edit} /own.properties; kafka-server-start.sh /own.properties"
            return compose(kafka=shell(script))

        edits = [
            "render | sed -i -f -",
            "sed -i /insync/d",
            "sed -i s/=2/=1/",
            "sed -i 1d",
            "sed -i 's/x/y/;s/^#//'",
            "curl -o",
            f"echo {ISR}: 1 >>",
            "set_line a b",
        ]
        self.assert_refused([(project(edit), "which settings this command writes") for edit in edits])
        self.assert_refused([(project(f"conf_set {ISR} 1; ls"), "which settings this command gives")])
        harmless = r"sed -i -e '/^#/d' -e 's/\r$//' -e 's/^#listeners=.*/listeners=A:\/\/:1/'"
        self.assertEqual(self.stated(project(harmless))["cluster"]["config"], {ISR: "2"})

    def test_data_in_memory_is_ephemeral(self):
        for keys, is_ephemeral in [
            ({"tmpfs": "/tmp:size=1g"}, True),
            ({"tmpfs": ["/tmp"], "environment": {"KAFKA_LOG_DIRS": "/data"}}, False),
            ({"image": CONFLUENT, "volumes": [{"type": "tmpfs", "target": "/var/lib/kafka/data"}]}, True),
        ]:
            self.config(broker(**keys))
            self.assertEqual(self.report["clusters"][0]["ephemeral"], is_ephemeral)

    def test_scripts_that_prepare_confluents_image(self):
        update = """\
            #!/bin/sh
            sed -i '/KAFKA_ZOOKEEPER_CONNECT/d' /etc/confluent/docker/configure
            echo "kafka-storage format -t $(uuidgen) --release-version 3.5" >> /etc/confluent/docker/ensure
            """
        command = "bash -c '/tmp/update_run.sh && export KAFKA_NUM_PARTITIONS=4 && /etc/confluent/docker/run'"
        service = broker(CONFLUENT, command=command, volumes=["./update_run.sh:/tmp/update_run.sh"])
        cluster = self.stated(compose(kafka=service), files={"update_run.sh": update})["cluster"]
        self.assertEqual(cluster["config"], {"default.replication.factor": "3", ISR: "2", "num.partitions": "4"})
        self.assertEqual(cluster["features"], {"metadata.version": "3.5"})

    def test_a_file_that_another_container_writes(self):
        volumes = ["shared:/mnt/shared/config"]
        writer = shell(f"echo {ISR}=3 > /mnt/shared/config/server.properties", "busybox", volumes=volumes)
        text = compose(kafka=broker(environment={}, volumes=volumes), prepare=writer)
        self.assertEqual(self.stated(text)["cluster"]["config"], {ISR: "3"})

    def test_what_is_unknown_of_a_broker(self):
        start = "; kafka-server-start.sh config/server.properties"
        self.assert_refused(
            [
                (compose(kafka=broker(volumes=["./absent:/mnt/shared/config"])), "is not there"),
                (compose(kafka=broker(command="/mine.sh")), "which settings this command gives"),
                (compose(kafka=broker(command="kafka-server-start.sh /ours.properties")), "'/ours.properties'"),
                (compose(kafka=shell("render >> config/server.properties" + start)), "this command writes"),
                (
                    compose(kafka=shell(f"if probe; then echo {ISR}=1 >> config/server.properties; fi" + start)),
                    "condition",
                ),
                (compose(kafka2={"build": "."}), "the image that it is built from"),
                (compose(more=broker(environment={"KAFKA_NODE_ID": 4})), "differs from the first in " + ISR),
                (compose(kafka={"image": "docker.redpanda.com/redpandadata/redpanda:v24.1.1"}), "Redpanda"),
                (compose(kafka=broker(environment=['KAFKA_NUM_PARTITIONS="2"'])), "the quotes are part of the value"),
            ]
        )


class Topics(ContainerTest):
    def topics(self, init, files=None):
        return self.stated(compose(init=init), files=files)["topics"]

    def test_commands(self):
        script = """
            # kafka-topics --create --topic commented --replication-factor 1
            kafka-topics --create --if-not-exists --topic a --replication-factor=1 &&
            kafka-topics --topic b --partitions 2 \\
                --config retention.ms=7 --create; echo "kafka-topics --create --topic echoed"
            kafka-topics --create --topic c --replica-assignment 1:2,2:3
            kafka-configs --alter --entity-type topics --entity-name a --add-config 'cleanup.policy=[compact,delete]'
            """
        expected = {
            "a": {"replicas": 1, "config": {"cleanup.policy": "compact,delete"}},
            "b": {"partitions": 2, "config": {"retention.ms": "7"}},
            "c": {"replicas": 2, "config": {}},
        }
        self.assertEqual(self.topics(shell(script)), expected)

    def test_a_mounted_script_with_loops_functions_and_variables(self):
        script = f"""\
            #!/bin/bash
            set -euo pipefail
            : "${{COPIES:=3}}"
            if [ -z "$ISR" ]; then ISR=2; fi
            create() {{
              local name=$1 copies=${{2:-$COPIES}}
              kafka-topics.sh --create --topic "$name" --replication-factor "$copies" --config {ISR}=$ISR \\
                --command-config <(echo password={SECRET})
            }}
            topics=(
              "a:1"
              "b:2"
            )
            until kafka-topics.sh --list > /dev/null 2>&1; do sleep 1; done
            for entry in "${{topics[@]}}"; do
              IFS=: read -r name copies <<< "$entry"
              create $name $copies
            done
            for name in $MORE; do create "$name" || true; done
            while read -r line; do create "$line" 2; done < /names
            """
        init = {"image": APACHE, "command": "sh /scripts/init.sh", "volumes": ["./scripts:/scripts"]}
        for text in [script, script.replace("\n", "\r\n")]:
            topics = self.topics({**init, "environment": {"MORE": "c d"}}, {"scripts/init.sh": text})
            copies = {name: topic["replicas"] for name, topic in topics.items()}
            self.assertEqual(copies, {"a": 1, "b": 2, "c": 3, "d": 3, "unnamed-5": 2})
            self.assertEqual(topics["d"]["config"], {ISR: "2"})

    def test_lines_that_are_read_and_commands_under_conditions(self):
        script = """
            TOOL=$(command -v kafka-topics.sh)
            make() { copies=$2; "$TOOL" --create --topic $1 --replication-factor $copies; }
            while IFS=, read -r name copies; do
              "$TOOL" --list | grep -q $name || make $name $copies
            done <<END
            a,1
            b,2
            END
            """
        self.assertEqual(
            {name: topic["replicas"] for name, topic in self.topics(shell(script)).items()}, {"a": 1, "b": 2}
        )

    def test_an_array_of_commands(self):
        script = """
            commands=(
              "/opt/bitnami/kafka/bin/kafka-topics.sh --create --replication-factor 1 --topic a"
              "/opt/bitnami/kafka/bin/kafka-topics.sh --create --replication-factor 2 --topic b"
            )
            for ((i=0; i < ${#commands[@]}; i+=1)); do
              for j in $(seq ${i} $((${i}+1-1))); do ${commands[j]} & done
              wait
            done
            """
        self.assertEqual([topic["replicas"] for topic in self.topics(shell(script, BITNAMI)).values()], [1, 2])

    def test_a_script_that_doubles_its_words_and_files_ends(self):
        script = "a=x; echo x > f;" + 'a="$a $a"; cat f f > f;' * 60 + "kafka-topics --create"
        self.assertIn("which topics", self.refused(compose(init=shell(script)), name="compose.yml"))

    def test_a_check_of_health_that_creates_one(self):
        check = {"test": ["CMD-SHELL", "kafka-topics.sh --create --if-not-exists --topic a --replication-factor 1"]}
        whole = self.stated(compose(kafka=broker(healthcheck=check)))
        self.assertEqual((whole["cluster"]["brokers"], whole["topics"]["a"]["replicas"]), (3, 1))

    def test_those_that_an_image_creates(self):
        variables = ["KAFKA_CREATE_TOPICS=a:3:1:compact"]
        topics = self.stated(compose(kafka=broker("wurstmeister/kafka", environment=variables)))["topics"]
        self.assertEqual(topics, {"a": {"partitions": 3, "replicas": 1, "config": {"cleanup.policy": "compact"}}})
        self.assertNotIn("topics", self.stated(compose(kafka=broker(environment=variables))))

    def test_the_brokers_defaults_and_features(self):
        script = f"""
            kafka-configs.sh --alter --entity-type brokers --entity-default --add-config {ISR}=1
            kafka-configs.sh --alter --entity-type users --entity-name a --add-config SCRAM-SHA-256=[password={SECRET}]
            kafka-features.sh --bootstrap-server kafka:9092 upgrade --feature eligible.leader.replicas.version=1
            """
        cluster = self.stated(compose(kafka=broker("apache/kafka:4.0.0"), init=shell(script)))["cluster"]
        self.assertEqual(cluster["config"][ISR], "1")
        self.assertEqual(cluster["features"], {"eligible.leader.replicas.version": "1"})

    def test_the_variables_of_an_unknown_script_are_no_topics(self):
        setup = {"image": "ours", "command": "./topics.sh", "environment": {"KAFKA_TOPIC_DELETE_RETENTION_MS": 5}}
        self.assertEqual(len(self.reading(*self.save({"compose.yml": compose(setup=setup)}))["not_understood"]), 1)
        self.assertNotIn("topics", self.merged())

    def test_one_that_is_deleted_and_created_again(self):
        script = "t() { kafka-topics --topic a $@; }; t --create; t --delete; t --create --replication-factor 1"
        self.assertEqual(self.topics(shell(script))["a"]["replicas"], 1)

    def test_a_secret_that_runs_into_a_topic(self):
        self.config(broker("wurstmeister/kafka", environment=[f"KAFKA_CREATE_TOPICS=a:1:1 PASSWORD={SECRET}"]))
        text = compose(init=shell(f'kafka-topics --create --topic "a --password {SECRET}; echo "done'))
        self.assertEqual(len(self.reading(*self.save({"compose.yml": text}))["not_understood"]), 1)

    def test_what_is_unknown_of_topics(self):
        self.assert_refused(
            [
                (compose(init={"image": APACHE, "command": "/topics.sh"}), "which topics this script creates"),
                (compose(init=shell("kafka-topics --create --topic a --replication-factor $COPIES")), "--env COPIES="),
                (compose(init=shell("kafka-topics --create --topic a $(cat options)")), "which settings"),
                (compose(init=shell("N=3; probe || N=1; kafka-topics --create --replication-factor $N")), "`N`"),
                (compose(init=shell("kafka-configs --add-config retention.ms=1")), "what this command does"),
                (compose(init=shell("rpk topic create a -r 1", "redpandadata/redpanda")), "which topics"),
                (compose(init=shell("again() { again; again; }; again")), "which topics this script creates"),
            ]
        )


class Clients(ContainerTest):
    def test_connect_workers(self):
        self.save({"worker.properties": "group.id=a\nconfig.storage.topic=c\nproducer.acks=1"})
        by_hand = {"command": "connect-distributed.sh /w.properties", "volumes": ["./worker.properties:/w.properties"]}
        for worker in [
            {"image": "confluentinc/cp-kafka-connect:7.6.1", "environment": {"CONNECT_PRODUCER_ACKS": 1}},
            {"build": "absent", "environment": {"CONNECT_CONFIG_STORAGE_TOPIC": "c", "CONNECT_PRODUCER_ACKS": 1}},
            {"image": APACHE, **by_hand},
            {
                "image": "quay.io/strimzi/kafka",
                "command": "/opt/kafka/kafka_connect_run.sh",
                "environment": {"KAFKA_CONNECT_CONFIGURATION": "group.id=a\nproducer.acks=1"},
            },
        ]:
            whole = self.stated(compose(connect=worker))
            self.assertEqual((whole["cluster"]["brokers"], whole["producer"]), (3, {"acks": "1"}))

    def test_debeziums_worker_starts_from_kafkas_file(self):
        worker = {"image": "debezium/connect:2.5", "environment": {"OFFSET_STORAGE_TOPIC": "positions"}}
        self.assertEqual(self.stated(compose(connect=worker))["topics"]["positions"]["replicas"], 1)

    def test_a_connector_that_a_command_registers(self):
        config = {"connector.class": "FileStreamSource", "producer.override.acks": "0", "db.password": SECRET}
        script = f"curl -X POST worker:8083/connectors -d '{json.dumps({'name': 'lines', 'config': config})}'"
        self.assertEqual(self.stated(compose(init=shell(script, "curlimages/curl")))["producer"], {"acks": "0"})

    def test_mirror_maker(self):
        file = "clusters=a,b\na.bootstrap.servers=a\nb.bootstrap.servers=b\na->b.enabled=true\nb.producer.acks=1"
        mirror = {"image": APACHE, "command": "connect-mirror-maker.sh /mm2", "volumes": ["./mm2.properties:/mm2"]}
        self.assertEqual(self.stated(compose(mirror=mirror), files={"mm2.properties": file})["producer"], {"acks": "1"})

    def test_an_application_alone(self):
        self.save({"live.yml": "spring.kafka.producer.acks: 1"})
        for keys in [
            {"environment": {"SPRING_KAFKA_PRODUCER_ACKS": 1}},
            {"environment": {"KAFKA_PRODUCER_ACKS": 1, "KAFKA_BROKERS": "a"}},
            {"volumes": ["./live.yml:/app/config/application.yml"]},
        ]:
            text = json.dumps({"services": {"app": {"image": "shop", **keys}}})
            self.assertEqual(self.stated(text)["producer"], {"acks": "1"})
        self.assertIn("no Kafka settings", self.refused("services:\n  db: {image: postgres}", name="compose.yml"))

    def test_the_conventions_of_plain_clients(self):
        for text, expected in [
            (f"export KAFKA_ACKS=0\nKAFKA_SASL_PASSWORD={SECRET}\nKAFKA_TOPIC=a", {"producer": {"acks": "0"}}),
            ("SHOP_KAFKA_CONSUMER_AUTO_OFFSET_RESET=Latest", {"consumer": {"auto.offset.reset": "latest"}}),
            ("KAFKA_AUTO_COMMIT=True\nKAFKA_BATCH_SIZE=16KB", {"consumer": {"enable.auto.commit": "true"}}),
            ("Kafka__Producer__Acks=Leader", {"producer": {"acks": "1"}}),
            ("KAFKA_MESSAGE_TIMEOUT_MS=9000", {"producer": {"delivery.timeout.ms": "9000"}}),
            ("KAFKA_TOPIC_REPLICATION_FACTOR=2", {"topics": {"program-topic": {"replicas": 2, "config": {}}}}),
        ]:
            with self.subTest(text):
                self.assertEqual(self.read(text, name=".env"), expected)
                self.assertTrue(self.assumes("hands its Kafka variables to its client"))

    def test_each_prefix_is_a_client_of_its_own(self):
        self.read("BILLING_KAFKA_ACKS=0\nSHOP_KAFKA_ACKS=1", name=".env")
        self.assertEqual({client["name"] for client in self.in_effect("producer")}, {"billing", "shop"})

    def test_other_programs_files_of_variables(self):
        whole = self.read("KAFKA_CFG_MIN_INSYNC_REPLICAS=2\nKAFKA_ACKS=1", name=".env")
        self.assertEqual((whole["cluster"]["config"], whole["producer"]), ({ISR: "2"}, {"acks": "1"}))
        for text in ["SPRING_KAFKA_PRODUCER_ACKS=1", "CONNECT_BOOTSTRAP_SERVERS=a\nCONNECT_PRODUCER_ACKS=1"]:
            self.assertEqual(self.read(text, name="app.env")["producer"], {"acks": "1"})

    def test_a_file_of_variables_fills_in_an_application(self):
        names = self.save({"application.yml": "spring.kafka.producer.acks: ${SAFETY:all}", "live.env": "SAFETY=0"})
        self.assertEqual(self.reading(*names)["not_understood"], [])
        self.assertEqual(self.merged()["producer"], {"acks": "0"})

    def test_what_fits_no_convention(self):
        for text, cause in [
            ("KAFKA_DLQ_RETRIES=3", "'KAFKA_DLQ_RETRIES' looks like a setting"),
            ("KAFKA_ACKS=WaitForAll", "'KAFKA_ACKS' looks like a setting"),
            ("KAFKA_OPTIONS=acks=0,linger.ms=5", "'acks' looks like a setting"),
            ("KAFKA_BROKERS=a:1", "no Kafka settings"),
        ]:
            with self.subTest(text):
                self.assertIn(cause, self.refused(text, name=".env"))
