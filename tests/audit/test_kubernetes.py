"""Kubernetes manifests: Strimzi's resources, ConfigMaps, workloads, and what must be rendered first."""

import json
import textwrap

from audit_support import SECRET, AuditTest

API_VERSIONS = {"ConfigMap": "v1", "Secret": "v1", "Service": "v1", "Pod": "v1", "Job": "batch/v1"}
KRAFT = {"KAFKA_PROCESS_ROLES": "broker,controller", "KAFKA_CONTROLLER_QUORUM_VOTERS": "0@kafka-0.kafka:9093"}
CREATE = "kafka-topics --bootstrap-server kafka:9092 --create --topic {} --replication-factor {}"


def resource(kind, name="main", api=None, owner=None, meta=None, **parts):
    usual = "kafka.strimzi.io/v1beta2" if kind.startswith("Kafka") else API_VERSIONS.get(kind, "apps/v1")
    labels = {"labels": {"strimzi.io/cluster": owner}} if owner else {}
    return {"apiVersion": api or usual, "kind": kind, "metadata": {"name": name, **labels, **(meta or {})}, **parts}


def documents(*resources):
    return "".join(f"---\n{json.dumps(each, indent=1)}\n" for each in resources)


def kafka(name="main", meta=None, **spec):
    return resource("Kafka", name, meta=meta, spec={"kafka": spec})


def pool(name, replicas, roles="broker", owner="main", **spec):
    return resource("KafkaNodePool", name, owner=owner, spec={"replicas": replicas, "roles": roles.split(), **spec})


def topic(name, owner="main", meta=None, **spec):
    return resource("KafkaTopic", name, owner=owner, meta=meta, spec=spec)


def config_map(data, name="main"):
    return resource("ConfigMap", name, data=data)


def env(variables):
    return [{"name": name, "value" if isinstance(v, str) else "valueFrom": v} for name, v in variables.items()]


def workload(container, kind="Deployment", name="main", pod=None, meta=None, **spec):
    template = {"spec": {"containers": [{"name": "main", "image": "shop:1", **container}], **(pod or {})}}
    return resource(kind, name, meta=meta, spec={"template": template, **spec})


def brokers(variables=None, container=None, **rest):
    container = {"image": "apache/kafka:4.1.0", "env": env({**KRAFT, **(variables or {})}), **(container or {})}
    return workload(container, "StatefulSet", "kafka", **{"replicas": 3, **rest})


class ManifestTest(AuditTest):
    def take(self, *resources, flags=()):
        return self.read(documents(*resources), *flags, name="all.yaml")

    def cluster(self, *resources, flags=()):
        self.take(*resources, flags=flags)
        (cluster,) = self.report["clusters"]
        return cluster

    def acks(self):
        return sorted(producer["config"]["acks"] for producer in self.in_effect("producer"))

    def why(self, *resources):
        return self.refused(documents(*resources), name="all.yaml")


class Strimzi(ManifestTest):
    def test_a_cluster_has_the_brokers_of_its_own_pools(self):
        stated = self.take(
            topic("events-v2", topicName="Events.V2", config={"cleanup.policy": ["compact", "delete"]}),
            config_map({"rules": "{{ $labels.pod }}"}),
            kafka(version="4.0.0", replicas=9, config={"default.replication.factor": "3"}),
            pool("a", 2),
            pool("b", 3, "controller broker"),
            pool("c", 3, "controller", storage={"type": "ephemeral"}),
            pool("d", 7, owner="other"),
            resource("KafkaUser", spec={"authentication": {"password": SECRET}}),
        )
        self.assertEqual(stated["cluster"], {"brokers": 5, "config": {"default.replication.factor": "3"}})
        self.assertEqual(stated["topics"], {"Events.V2": {"config": {"cleanup.policy": "compact,delete"}}})
        self.assertEqual(self.report["kafka"], "4.0.0")
        self.assertFalse(self.report["clusters"][0]["ephemeral"])
        self.assertIn("names no Kafka", self.warnings)

    def test_storage(self):
        claim = {"id": 0, "type": "persistent-claim"}
        for storage, is_ephemeral in [
            ({"type": "ephemeral"}, True),
            ({"type": "jbod", "volumes": [claim]}, False),
            ({"type": "jbod", "volumes": [claim, {"id": 1, "type": "ephemeral"}]}, True),
        ]:
            self.assertEqual(self.cluster(kafka(), pool("a", 3, storage=storage))["ephemeral"], is_ephemeral)
        self.assertIn("type of storage", self.why(kafka(replicas=3, storage={"type": "Ephemeral"})))

    def test_versions_come_from_the_spec_or_else_the_status(self):
        status = {"status": {"kafkaVersion": "4.0.0", "kafkaMetadataVersion": "3.8-IV0"}}
        asked = self.cluster({**kafka(version="4.1.0", metadataVersion="3.9-IV0"), **status})
        self.assertEqual((asked["kafka"], asked["features"]), ("4.1.0", {"metadata.version": "3.9-IV0"}))
        running = self.cluster({**kafka(), **status})
        self.assertEqual((running["kafka"], running["features"]), ("4.0.0", {"metadata.version": "3.8-IV0"}))

    def test_the_protocol_version_counts_only_with_zookeeper(self):
        old = kafka(version="2.8.0", replicas=3, config={"inter.broker.protocol.version": "0.10.2"})
        old["spec"]["zookeeper"] = {"replicas": 3}
        self.assertIn("inter.broker.protocol.version", self.why(old))
        self.take(kafka(version="3.9.0", config=old["spec"]["kafka"]["config"]))

    def test_the_operator_drops_what_it_forbids(self):
        config = {"broker.session.timeout.ms": 20000, "process.roles": "controller", "min.insync.replicas": 2}
        self.assertEqual(self.cluster(kafka(version="3.9.0", config=config))["config"], {"min.insync.replicas": "2"})
        self.assertIn("Strimzi ignores this", self.warnings)
        self.assertIn("broker.session.timeout.ms", self.cluster(kafka(version="4.1.0", config=config))["config"])

    def test_values_are_those_that_kubectl_sends(self):
        text = """\
            apiVersion: kafka.strimzi.io/v1
            kind: KafkaTopic
            metadata: {name: a}
            spec:
              replicas: 1
              replicas: ${COPIES}
              config: {retention.ms: 6.048e+08, unclean.leader.election.enable: yes, segment.ms: null}
            """
        config = {"retention.ms": "604800000", "unclean.leader.election.enable": "true"}
        self.assertEqual(self.read(text, "--env", "COPIES=2")["topics"], {"a": {"replicas": 2, "config": config}})
        self.assertIn("--env COPIES=", self.refused(text))
        self.assertIn("render it first", self.refused(text.replace("${COPIES}", "{{ .Values.n }}")))

    def test_missing_parts(self):
        self.assertIsNone(self.cluster(kafka(config={"min.insync.replicas": 2}))["brokers"])
        self.assertIn("no KafkaNodePool", " ".join(self.report["assumed"]))
        self.assertIn("its Kafka", self.why(pool("a", 3)))
        self.assertIn("has 1 broker", self.why(kafka(replicas=1), topic("a", replicas=3)))
        unmanaged = topic("a", meta={"annotations": {"strimzi.io/managed": "false"}}, replicas=1)
        self.assertNotIn("topics", self.take(kafka(), unmanaged))

    def test_variants_and_namespaces_are_clusters_of_their_own(self):
        spaces = [kafka(meta={"namespace": space}, replicas=count) for space, count in [("a", 1), ("b", 2)]]
        listed = {
            "apiVersion": "v1",
            "kind": "List",
            "items": [*spaces, topic("t", meta={"namespace": "b"}, replicas=2)],
        }
        self.take(listed)
        self.assertEqual([cluster["brokers"] for cluster in self.report["clusters"]], [1, 2])
        self.save(
            {
                "k8s/dev/kafka.yaml": documents(kafka()),
                "k8s/dev/pool.yaml": documents(pool("a", 1)),
                "k8s/prod/kafka.yaml": documents(kafka()),
                "k8s/prod/pool.yaml": documents(pool("a", 5)),
                "k8s/topics/good.yaml": documents(topic("good", replicas=3)),
                "k8s/topics/bad.yaml": documents(topic("bad", replicas="many")),
            }
        )
        self.assertEqual([cluster["brokers"] for cluster in self.reading("k8s")["clusters"]], [1, 5])
        self.assertEqual([left["file"] for left in self.report["files"]["left"]], ["k8s/topics/bad.yaml"])

    def test_connect(self):
        config = {"producer.acks": 1, "offset.storage.replication.factor": 2}
        connector = {"class": "a.FileSource", "config": {"producer.override.linger.ms": 7, "password": SECRET}}
        stated = self.take(
            resource("KafkaConnect", spec={"config": config}),
            resource("KafkaConnect", "other", spec={"offsetStorageTopic": "places"}),
            resource("KafkaConnector", "files", owner="main", spec=connector),
        )
        (own,) = (producer["config"] for producer in self.in_effect("producer") if producer["name"] == "files")
        self.assertEqual((own["acks"], own["linger.ms"]), ("1", "7"))
        self.assertEqual(stated["topics"]["connect-cluster-offsets"]["replicas"], 2)
        self.assertIn("places", stated["topics"])

    def test_mirror_maker_of_either_api(self):
        source, target = {"alias": "east"}, {"alias": "west", "config": {"producer.acks": 1}}
        copier = {"sourceConnector": {"config": {"replication.factor": 1}}}
        old = {"sourceCluster": "east", "targetCluster": "west", **copier}
        for spec in [
            {"target": target, "mirrors": [{"source": source, **copier}]},
            {"connectCluster": "west", "clusters": [source, target], "mirrors": [old]},
        ]:
            topics = self.take(resource("KafkaMirrorMaker2", spec=spec))["topics"]
            self.assertEqual([each["replicas"] for name, each in topics.items() if name.endswith("copies")], [1])
            self.assertEqual(self.acks(), ["1"])

    def test_bridge(self):
        spec = {"producer": {"config": {"acks": 0}}, "consumer": {"enabled": False}}
        self.assertEqual(self.take(resource("KafkaBridge", spec=spec)), {"producer": {"acks": "0"}})


class ConfigMaps(ManifestTest):
    def test_a_file_has_its_places_in_the_manifest(self):
        text = """\
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: nodes}
            data:
              server.properties: |
                min.insync.replicas=1
                log.retention.hours=5
            """
        config = {"min.insync.replicas": "1", "log.retention.hours": "5"}
        self.assertEqual(self.read(text)["cluster"]["config"], config)
        self.assertIn("settings:7:5:", self.refused(text.replace("=5", "=five")))

    def test_files_variables_and_keys(self):
        for data in [
            {"p.properties": "linger.ms=1\nacks=0"},
            {"client.config": "acks=0"},
            {"application.yml": "spring:\n  kafka:\n    producer:\n      acks: 0\n"},
            {".env": "SPRING_KAFKA_PRODUCER_ACKS=0\n"},
            {"a.json": json.dumps({"connector.class": "a.Source", "producer.override.acks": "0"})},
            {"spring.kafka.producer.acks": "0", "colour": "red"},
            {"SPRING_KAFKA_PRODUCER_ACKS": "0", "DB_PASSWORD": SECRET},
            {"acks": "0", "linger.ms": "5"},
        ]:
            with self.subTest(data=data):
                self.take(config_map(data))
                self.assertEqual(self.acks(), ["0"])

    def test_the_variables_of_a_broker_and_its_clients(self):
        for prefix in ["KAFKA_", "KAFKA_CFG_"]:
            cluster = self.cluster(config_map({prefix + "MIN_INSYNC_REPLICAS": "2", "KAFKA_PRODUCER_ACKS": "1"}))
            self.assertEqual((cluster["brokers"], cluster["config"]["min.insync.replicas"]), (None, "2"))
            self.assertEqual(self.acks(), ["1"])
        self.take(config_map({"KAFKA_BOOTSTRAP_SERVERS": "kafka:9092"}, "kafka"), topic("a"))

    def test_other_entries_are_passed_over(self):
        others = {
            "log4j.properties": "log4j.logger.kafka.request.logger=WARN",
            "jmx.yml": "rules:\n- pattern: kafka.server<type=(.+)>\n  name: kafka_partition_replicas",
            "alerts.yml": "groups:\n- rules:\n  - expr: kafka_topic_replicas == 1",
            "nginx.conf": "server {\n  listen 80;\n}",
            "start.sh": "#!/bin/sh\n# acks=0 would be bad\nexec kafka-exporter",
            "page.yaml": "title: {{ .Title }}\n  - broken",
            "loader.properties": "batch.size=100\nretries=3",
            "admin.properties": "bootstrap.servers=kafka:9092\nsecurity.protocol=SSL",
            "application.yml": "spring:\n  datasource:\n    url: a",
            "KAFKA_BOOTSTRAP_SERVERS": "kafka:9092",
        }
        self.assertEqual(list(self.take(config_map(others), topic("a"))), ["topics"])
        self.assertIn("no Kafka settings", self.why(config_map(others)))

    def test_an_entry_that_hides_a_setting_is_refused(self):
        for name, text in {
            "topics.sh": CREATE.format("a", 1),
            "app.toml": f'password = "{SECRET}"\nacks = "1"',
            "p.properties": "{{ if .Fast }}\nacks=0\n{{ end }}",
        }.items():
            self.assertIn(f"ConfigMap's '{name}'", self.why(topic("a"), config_map({name: text})))
        self.assertIn("app.kafka.acks", self.why(config_map({"a.yml": "app:\n  kafka:\n    acks: 1"})))


class Workloads(ManifestTest):
    def test_a_hook_that_creates_a_topic(self):
        hook = {"postStart": {"exec": {"command": ["sh", "-c", CREATE.format("a", 1)]}}}
        stated = self.take(brokers(container={"lifecycle": hook}))
        self.assertEqual((stated["cluster"]["brokers"], stated["topics"]["a"]["replicas"]), (3, 1))

    def test_brokers_by_their_variables(self):
        shared = config_map({"MIN_INSYNC_REPLICAS": "1", "NUM_PARTITIONS": "4", "copies": "2"})
        variables = {
            "COPIES": {"configMapKeyRef": {"name": "main", "key": "copies"}},
            "KAFKA_DEFAULT_REPLICATION_FACTOR": "$(COPIES)",
            "KAFKA_MIN_INSYNC_REPLICAS": "2",
            "KAFKA_NODE_ID": {"fieldRef": {"fieldPath": "metadata.name"}},
        }
        sources = {"envFrom": [{"prefix": "KAFKA_", "configMapRef": {"name": "main"}}]}
        cluster = self.cluster(shared, brokers(variables, sources, replicas=4))
        wanted = {"default.replication.factor": "2", "min.insync.replicas": "2", "num.partitions": "4"}
        self.assertEqual({name: cluster["config"][name] for name in wanted}, wanted)
        self.assertEqual((cluster["brokers"], cluster["kafka"]), (4, "4.1.0"))

    def test_a_secrets_value_is_unknown(self):
        secret = resource("Secret", stringData={"KAFKA_MIN_INSYNC_REPLICAS": SECRET})
        for nodes in [
            brokers({"KAFKA_MIN_INSYNC_REPLICAS": {"secretKeyRef": {"name": "main", "key": "a"}}}),
            brokers(container={"envFrom": [{"secretRef": {"name": "main"}}]}),
        ]:
            self.assertIn("--env KAFKA_MIN_INSYNC_REPLICAS=", self.why(secret, nodes))
            cluster = self.cluster(secret, nodes, flags=["--env", "KAFKA_MIN_INSYNC_REPLICAS=2"])
            self.assertEqual(cluster["config"]["min.insync.replicas"], "2")

    def test_where_the_data_lies(self):
        mounted = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
        claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}
        for nodes, is_ephemeral in [
            (brokers(), True),
            (brokers(None, mounted, pod={"volumes": [{"name": "data", "emptyDir": {}}]}), True),
            (brokers({"KAFKA_LOG_DIRS": "/data/log"}, mounted, **claims), False),
            (brokers(None, mounted, **claims), True),
            (brokers({"KAFKA_LOG_DIRS": "/database"}, mounted, **claims), True),
        ]:
            self.assertEqual(self.cluster(nodes)["ephemeral"], is_ephemeral)

    def test_a_mounted_file(self):
        files = config_map({"a.properties": "process.roles=broker,controller\nmin.insync.replicas=3", "b": "c"})
        command = {"image": "own/kafka", "command": ["kafka-server-start.sh"], "args": ["/etc/k/server.properties"]}
        item = {"name": "main", "items": [{"key": "a.properties", "path": "server.properties"}]}
        for mount, volume in [
            ({"mountPath": "/etc/k/"}, {"configMap": item}),
            ({"mountPath": "/etc/k"}, {"projected": {"sources": [{"configMap": item}]}}),
            ({"mountPath": "/etc/k/server.properties", "subPath": "a.properties"}, {"configMap": {"name": "main"}}),
        ]:
            container = {**command, "volumeMounts": [{"name": "v", **mount}]}
            nodes = workload(container, "StatefulSet", pod={"volumes": [{"name": "v", **volume}]}, replicas=5)
            cluster = self.cluster(files, nodes)
            self.assertEqual((cluster["brokers"], cluster["config"]["min.insync.replicas"]), (5, "3"))
        self.assertIn("server.properties", self.why(nodes))

    @staticmethod
    def copying_nodes(role, replicas, settings, script=""):
        """As in Bitnami's chart, an init container copies the file to where the node has it."""
        image = {"image": "docker.io/bitnami/kafka:3.9.0"}
        init = {
            **image,
            "name": "prepare",
            "command": ["/bin/bash", "-ec", f"cp /given/server.properties $FILE\n{script}"],
            "env": env({"FILE": "/made/server.properties"}),
            "volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in ["given", "made"]],
        }
        mount = {"name": "made", "mountPath": "/opt/bitnami/kafka/config/server.properties"}
        volumes = [{"name": "given", "configMap": {"name": role}}, {"name": "made", "emptyDir": {}}]
        common = f"process.roles={role}\ncontroller.quorum.voters=0@controller-0:9093\n"
        return config_map({"server.properties": common + settings}, role), workload(
            {**image, "volumeMounts": [{**mount, "subPath": "server.properties"}]},
            "StatefulSet",
            role,
            {"initContainers": [init], "volumes": volumes},
            replicas=replicas,
        )

    def test_a_chart_with_dedicated_controllers(self):
        cluster = self.cluster(
            *self.copying_nodes("broker", 4, "min.insync.replicas=2"),
            *self.copying_nodes("controller", 3, "unclean.leader.election.enable=true"),
        )
        self.assertEqual((cluster["brokers"], cluster["config"]), (4, {"min.insync.replicas": "2"}))
        self.assertEqual(cluster["controller_config"], {"unclean.leader.election.enable": "true"})
        edited = self.copying_nodes("broker", 3, "", "echo min.insync.replicas=3 >> $FILE")
        self.assertEqual(self.cluster(*edited)["config"], {"min.insync.replicas": "3"})

    def test_a_file_that_no_command_is_seen_to_take(self):
        files = config_map({"server.properties": "min.insync.replicas=2"})
        mounted = {"volumeMounts": [{"name": "v", "mountPath": "/own"}]}
        pod = {"volumes": [{"name": "v", "configMap": {"name": "main"}}]}
        self.assertIn("whether the broker starts with", self.why(files, brokers(None, mounted, pod=pod)))
        pod["initContainers"] = [{"name": "prepare", "image": "own/preparer", **mounted}]
        self.assertEqual(self.cluster(files, brokers(pod=pod))["config"], {"min.insync.replicas": "2"})

    def test_brokers_of_an_image_with_its_own_ways(self):
        container = {"image": "own/kafka-node", "ports": [{"containerPort": 9092}], "env": env({"SERVER_isr": "1"})}
        self.assertIn("looks like brokers", self.why(topic("a"), workload(container, "StatefulSet")))

    def test_jobs_and_init_containers_create_topics_and_a_charts_tests_do_not(self):
        def creator(name):
            return {"name": "a", "image": "confluentinc/cp-kafka", "command": ["sh", "-c", CREATE.format(name, 2)]}

        stated = self.take(
            brokers(),
            workload(creator("of-job"), "Job", "job"),
            workload({}, pod={"initContainers": [creator("of-init")]}),
            resource("CronJob", "cron", spec={"jobTemplate": workload(creator("of-cron"))}),
            workload(creator("of-test"), "Job", "test", meta={"annotations": {"helm.sh/hook": "test-success"}}),
        )
        self.assertEqual(sorted(stated["topics"]), ["of-cron", "of-init", "of-job"])

    def test_the_pods_of_a_workload_are_not_counted_again(self):
        nodes = brokers()
        owned = {"ownerReferences": [{"kind": "StatefulSet", "name": "kafka"}]}
        pod = resource("Pod", "kafka-0", meta=owned, spec=nodes["spec"]["template"]["spec"])
        self.assertEqual(self.cluster({"apiVersion": "v1", "kind": "List", "items": [pod, nodes]})["brokers"], 3)

    def test_an_applications_variables_lie_over_its_mounted_file(self):
        files = config_map({"application.properties": "spring.kafka.producer.acks=${ACKS}"})
        container = {"env": env({"ACKS": "1"}), "volumeMounts": [{"name": "v", "mountPath": "/config"}]}
        self.take(files, workload(container, pod={"volumes": [{"name": "v", "configMap": {"name": "main"}}]}))
        self.assertEqual(self.acks(), ["1"])

    def test_variables_reach_the_application_in_the_image(self):
        packaged = "spring.kafka.producer.acks=${ACKS:all}"
        self.save({f"repo/{name}/src/application.properties": packaged for name in ["orders", "bills"]})
        orders = workload({"image": "registry:5000/orders:2", "env": env({"ACKS": "1", "KAFKA_HOST": "a"})})
        self.save({"repo/k8s/orders.yaml": documents(orders)})
        self.reading("repo")
        self.assertEqual(self.acks(), ["1", "all"])
        self.reading(
            "repo/bills/src/application.properties", *self.save({"a.yaml": documents(config_map({"ACKS": "0"}))})
        )
        self.assertEqual(self.acks(), ["0"])

    def test_an_init_container_is_no_broker(self):
        init = {"name": "tidy", "image": "apache/kafka:4.1.0", "env": env(KRAFT), "command": ["rm", "-r", "/data/x"]}
        self.assertEqual(self.cluster(brokers(pod={"initContainers": [init]}))["brokers"], 3)

    def test_every_kind_of_workload(self):
        container = {"env": env({"SPRING_KAFKA_PRODUCER_ACKS": "1"})}
        kinds = {"DaemonSet": "apps/v1", "Rollout": "argoproj.io/v1alpha1", "Service": "serving.knative.dev/v1"}
        kinds["DeploymentConfig"] = "apps.openshift.io/v1"
        self.take(*({**workload(container, kind, kind.lower()), "apiVersion": api} for kind, api in kinds.items()))
        self.assertEqual(self.acks(), ["1"] * 4)


class Sets(ManifestTest):
    def test_files_with_nothing_for_kafka_may_be_named_with_the_rest(self):
        names = self.save({"a.yaml": documents(resource("Service")), "b.yaml": documents(config_map({"acks": "1"}))})
        self.assertEqual(sorted(self.reading(*names)["files"]["taken"]), names)
        self.assertIn("no Kafka settings", self.why(resource("Service")))

    def test_a_bad_workload_does_not_spoil_its_folder(self):
        bad = workload({"image": "apache/kafka", "env": env({**KRAFT, "KAFKA_MIN_INSYNC_REPLICAS": "two"})})
        self.save(
            {
                "k8s/bad.yaml": documents(bad),
                "k8s/good.yaml": documents(brokers(container={"envFrom": [{"configMapRef": {"name": "main"}}]})),
                "k8s/zone.yaml": documents(config_map({"TZ": "UTC"})),
            }
        )
        files = self.reading("k8s")["files"]
        self.assertIn("k8s/good.yaml", files["taken"])
        self.assertEqual([(left["file"], left["rules_out_a_pass"]) for left in files["left"]], [("k8s/bad.yaml", True)])

    def test_a_patch_is_no_cluster(self):
        self.save(
            {
                "k8s/base/kafka.yaml": documents(kafka(replicas=3)),
                "k8s/base/kustomization.yaml": "resources: [kafka.yaml]",
                "k8s/dev/kustomization.yaml": "resources: [../base]\npatches: [{path: small.yaml}]",
                "k8s/dev/small.yaml": documents(kafka(replicas=1)),
            }
        )
        self.assertEqual([cluster["brokers"] for cluster in self.reading("k8s")["clusters"]], [3])
        (left,) = (left for left in self.report["files"]["left"] if left["rules_out_a_pass"])
        self.assertIn("kustomize build", left["reason"])
        self.assertEqual(len(self.reading("k8s/base/kafka.yaml", "k8s/base/kustomization.yaml")["clusters"]), 1)
        self.assertIn("kustomize build", self.refused("resources: [a.yaml]", name="kustomization.yaml"))
        patch = textwrap.indent("- {op: add, path: /spec/kafka/config/min.insync.replicas, value: 1}", "    ")
        self.assertIn("kustomize build", self.refused(patch, name="isr.yaml"))
        self.assertIn("change to Kafka's", self.refused(f"patches:\n- patch: |\n{patch}", name="kustomization.yml"))

    def test_other_tools_are_refused_by_name(self):
        flux, argo = "helm.toolkit.fluxcd.io/v2", "argoproj.io/v1alpha1"
        values = {"helm": {"values": f"password: {SECRET}\nextraConfig: |\n  min.insync.replicas=1"}}
        for words, each in [
            ("helm template", resource("HelmRelease", api=flux, spec={"chart": {"spec": {"chart": "kafka"}}})),
            ("helm template", resource("Application", api=argo, spec={"source": values})),
            ("Confluent for Kubernetes", resource("Kafka", api="platform.confluent.io/v1beta1")),
            ("kafka.banzaicloud.io", resource("KafkaTopic", api="kafka.banzaicloud.io/v1alpha1")),
            ("'Component'", resource("Component", api="dapr.io/v1alpha1", spec={"kafka": {"acks": 1}})),
            ("unknown kind 'Kafkatopic'", resource("Kafkatopic")),
            ("unknown kind 'Configmap'", resource("Configmap", data={"acks": "1"})),
            ("MirrorMaker", resource("KafkaMirrorMaker")),
        ]:
            self.assertIn(words, self.why(topic("a"), each))
        self.take(
            topic("a"),
            resource("HelmRelease", api=flux, spec={"chart": {"spec": {"chart": "strimzi-kafka-operator"}}}),
            resource("PrometheusRule", api="monitoring.coreos.com/v1", spec={"text": "below min.insync.replicas"}),
        )
