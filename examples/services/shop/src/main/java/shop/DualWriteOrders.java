package shop;

import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Service;
import tools.jackson.databind.json.JsonMapper;

/** Has the bug: a crash after the insert leaves an order that is stored, confirmed and never announced. */
@Service
@Profile("!outbox")
class DualWriteOrders implements Shop.Orders {
  private final JdbcTemplate database;
  private final KafkaTemplate<String, String> kafka;
  private final JsonMapper json;

  DualWriteOrders(JdbcTemplate database, KafkaTemplate<String, String> kafka, JsonMapper json) {
    this.database = database;
    this.kafka = kafka;
    this.json = json;
  }

  @Override
  public void place(Shop.Order order) {
    database.update("INSERT INTO orders VALUES (?, ?) ON CONFLICT DO NOTHING", order.id(), order.amount());
    kafka.send("orders", order.id(), json.writeValueAsString(order));
  }
}
