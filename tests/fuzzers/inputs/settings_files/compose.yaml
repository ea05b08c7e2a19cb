x-common: &common
  KAFKA_MIN_INSYNC_REPLICAS: ${ISR:-1}
services:
  one:
    image: apache/kafka:3.9.0
    environment: {<<: *common, KAFKA_NODE_ID: 1}
  two:
    image: bitnami/kafka:3.6
    environment:
      - KAFKA_CFG_NUM_PARTITIONS=3
