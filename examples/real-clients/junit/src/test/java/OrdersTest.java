import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrdersTest {
  @RegisterExtension final Klamm klamm = new Klamm("../orders.yaml");

  @Test
  void ordersSurviveTheLeadersDeath() throws Exception {
    try (var shop = producer(120_000)) {
      send(shop, 0, 10);
      klamm.step("kill", "leader of orders-0");
      send(shop, 10, 20);
    }
    assertEquals(20, klamm.count("acked"));
    assertEquals(0, klamm.count("lost") + klamm.count("dropped") + klamm.count("duplicated"));
  }

  @Test
  void anOutageLongerThanTheDeliveryTimeoutDropsOrders() throws Exception {
    klamm.allow("dropped");
    try (var shop = producer(8_000)) {
      send(shop, 0, 10);
      klamm.step("reject", "shop");
      send(shop, 10, 15);
      klamm.step("heal", "all");
      send(shop, 15, 20);
    }
    assertEquals(5, klamm.count("dropped"));
  }

  KafkaProducer<String, String> producer(int deliveryTimeoutMs) {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", klamm.bootstrap, "client.id", "shop", "request.timeout.ms", 5_000,
            "delivery.timeout.ms", deliveryTimeoutMs, "metadata.recovery.strategy", "none"),
        new StringSerializer(), new StringSerializer());
  }

  void send(KafkaProducer<String, String> shop, int from, int to) throws Exception {
    var failed = new ConcurrentLinkedQueue<String>();
    for (int number = from; number < to; ++number) {
      String id = "order-" + number;
      var order = new ProducerRecord<String, String>("orders", "two coffees");
      order.headers().add("klamm-id", id.getBytes());
      klamm.report("shop", "sent", id);
      shop.send(order, (stored, error) -> {
        if (error != null) failed.add(id);
      });
    }
    shop.flush();
    for (String id : failed) klamm.report("shop", "failed", id);
  }
}
