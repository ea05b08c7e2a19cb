"""Faults on the clusters of Compose files, and advice that is pasted into them."""

import json

from audit_support import AuditTest


class Containers(AuditTest):
    def test_advice_goes_to_each_nodes_variables(self):
        text = """\
            services:
              voter:
                image: apache/kafka:4.2.1
                environment: {KAFKA_PROCESS_ROLES: controller}
              kafka:
                image: apache/kafka:4.2.1
                deploy: {replicas: 3}
                environment:
                  - KAFKA_PROCESS_ROLES=broker
                  - "KAFKA_DEFAULT_REPLICATION_FACTOR=1"
            """
        edits = self.assert_advice_pastes(*self.save({"compose.yml": text}))
        self.assertEqual({edit["line"] for edit in edits}, {4, 10})

    def test_advice_goes_into_the_command_that_creates_the_topic(self):
        text = """\
            services:
              kafka:
                image: apache/kafka:3.9.0
                scale: 3
                environment: {KAFKA_DEFAULT_REPLICATION_FACTOR: 3, KAFKA_MIN_INSYNC_REPLICAS: 2}
              init:
                image: apache/kafka:3.9.0
                command: >
                  bash -c "echo --replication-factor 9;
                  kafka-topics.sh --create --topic payments
                  --replication-factor 1 --config min.insync.replicas=1 --bootstrap-server kafka:9092"
            """
        edits = self.assert_advice_pastes(*self.save({"compose.yml": text}))
        self.assertEqual({edit["line"] for edit in edits}, {11})

    def test_each_quorum_is_a_cluster_with_its_own_topics(self):
        def brokers(name):
            variables = {"KAFKA_CONTROLLER_QUORUM_VOTERS": f"1@{name}:9093", "KAFKA_MIN_INSYNC_REPLICAS": 2}
            return {"image": "apache/kafka:3.9.0", "scale": 3, "environment": {"CLUSTER_ID": "copied", **variables}}

        def creation(name, replicas):
            options = (
                f"--topic {name}-log --replication-factor {replicas} --config min.insync.replicas={replicas // 2 + 1}"
            )
            return {
                "image": "apache/kafka",
                "command": f"kafka-topics.sh --bootstrap-server {name}:9092 --create {options}",
            }

        services = {
            "east": brokers("east"),
            "west": brokers("west"),
            "a": creation("east", 3),
            "b": creation("west", 1),
        }
        self.verdict(*self.save({"compose.yml": json.dumps({"services": services}, indent=1)}), status=1)
        failing = {name for risk in self.report["risks"] if risk["fails"] for name in risk["topics"]}
        self.assertEqual(failing, {"west-log"})
