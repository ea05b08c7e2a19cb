apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata: {name: main}
spec:
  kafka: {version: 3.9.0, replicas: 3, storage: {type: ephemeral}, config: {min.insync.replicas: 2}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata: {name: orders}
spec: {partitions: 3, replicas: 3, config: {retention.ms: 60000}}
