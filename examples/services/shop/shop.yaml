about: >
  A Spring Boot service stores each order in PostgreSQL, sends it to Kafka and answers 201. If it dies before the send
  is done, the order is never announced. The fix runs its twin, which has an outbox.
topics:
  orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}
databases:
  db: {kind: postgres, init: schema.sql}
programs:
  shop:
    run: [java, -jar, target/shop.jar]
    env:
      SPRING_KAFKA_BOOTSTRAP_SERVERS: $KAFKA_BOOTSTRAP_SERVERS
      SPRING_DATASOURCE_URL: jdbc:postgresql://db/app?user=app
    restart: always
callers:
  web: {post: "http://shop:8080/orders", body: '{"id": "{id}", "amount": 10}', topic: orders, count: 200, every: 300ms}
faults: all
fix:
  programs:
    shop: {env: {SPRING_PROFILES_ACTIVE: outbox}}
