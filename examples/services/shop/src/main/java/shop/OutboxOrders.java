package shop;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The twin: the announcement is committed with the order, and stays in the outbox until Kafka has it. */
@Service
@Profile("outbox")
class OutboxOrders implements Shop.Orders {
  record Announcement(long position, String key, String value) {}

  private final JdbcTemplate database;
  private final KafkaTemplate<String, String> kafka;
  private final JsonMapper json;

  OutboxOrders(JdbcTemplate database, KafkaTemplate<String, String> kafka, JsonMapper json) {
    this.database = database;
    this.kafka = kafka;
    this.json = json;
  }

  @Override
  @Transactional
  public void place(Shop.Order order) {
    database.update("INSERT INTO orders VALUES (?, ?) ON CONFLICT DO NOTHING", order.id(), order.amount());
    database.update("INSERT INTO outbox (key, value) VALUES (?, ?)", order.id(), json.writeValueAsString(order));
  }

  @Scheduled(fixedDelay = 1000)
  void relay() {
    List<Announcement> due = database.query(
        "SELECT * FROM outbox ORDER BY position LIMIT 500", new DataClassRowMapper<>(Announcement.class));
    if (due.isEmpty()) return;
    due.stream().map(each -> kafka.send("orders", each.key(), each.value())).toList().forEach(CompletableFuture::join);
    Object positions = due.stream().mapToLong(Announcement::position).toArray();
    database.update("DELETE FROM outbox WHERE position = ANY (?)", positions);
  }
}
