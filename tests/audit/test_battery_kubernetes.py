"""Audits of manifests, and their advice pasted back."""

from audit_support import AuditTest

STRIMZI = """\
    apiVersion: kafka.strimzi.io/v1beta2
    kind: Kafka
    metadata: {name: main}
    spec:
      kafka:
        version: 4.1.0
        replicas: 3
        storage:
          type: persistent-claim
    ---
    apiVersion: kafka.strimzi.io/v1beta2
    kind: KafkaTopic
    metadata: {name: orders, labels: {strimzi.io/cluster: main}}
    spec:
      replicas: 1
    """
STATEFUL_SET = """\
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: kafka}
    spec:
      replicas: 3
      template:
        spec:
          containers:
          - name: kafka
            image: apache/kafka:4.1.0
            volumeMounts: [{name: data, mountPath: /data}]
            env:
            - name: KAFKA_PROCESS_ROLES
              value: broker,controller
            - name: KAFKA_LOG_DIRS
              value: /data
      volumeClaimTemplates: [{metadata: {name: data}}]
    """
CONFIG_MAP = """\
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: shop}
    data:
      producer.properties: |
        linger.ms=5
        acks=1
    """


class PastedAdvice(AuditTest):
    def test_a_kafka_topic(self):
        edits = self.assert_advice_pastes(*self.save({"kafka.yaml": STRIMZI}))
        self.assertIn(("replace", 15), [(edit["kind"], edit["line"]) for edit in edits])

    def test_a_containers_variables(self):
        edits = self.assert_advice_pastes(*self.save({"kafka.yaml": STATEFUL_SET}))
        self.assertRegex(edits[0]["text"], r'- name: KAFKA_\w+\n  value: "\d"')

    def test_a_file_in_a_config_map(self):
        edits = self.assert_advice_pastes(*self.save({"shop.yaml": CONFIG_MAP}))
        self.assertEqual([(edit["line"], edit["column"], edit["text"]) for edit in edits], [(7, 5, "acks=all")])

    def test_an_old_metadata_version_on_the_first_release_with_eligible_leaders(self):
        spec = "metadataVersion: 3.9-IV0\n        config: {min.insync.replicas: 2}\n        replicas: 3"
        text = STRIMZI.replace("replicas: 3", spec).replace("replicas: 1", "replicas: 3")
        edits = self.verdict(*self.save({"kafka.yaml": text}), status=0)["shrunken-isr-wipe", "lost"]["edits"]
        self.assertIn("metadataVersion: 4.1", [edit["text"].replace('"', "") for edit in edits])
