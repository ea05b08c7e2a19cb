spring:
  profiles.active: live
  kafka:
    producer: {acks: "${ACKS:${app.acks}}", batchSize: 64KB, properties: {"[linger.ms]": 5}}
    consumer: {auto-commit-interval: 5s, group-id: billing}
    listener.ack-mode: record
app.acks: all
---
spring.config.activate.on-profile: live
spring.kafka.properties.retry.backoff.ms: 50
