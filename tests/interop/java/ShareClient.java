// The program that cases/shares.py describes, with KafkaShareConsumer.
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

public class ShareClient {
  public static void main(String[] arguments) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", arguments[0], "group.id", "workers", "share.acknowledgement.mode", "explicit");
    try (var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(arguments[1]));
      while (true) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500))) {
          System.out.println(record.value() + " " + record.deliveryCount().orElseThrow());
          consumer.acknowledge(
              record, record.value().equals("poison") ? AcknowledgeType.RELEASE : AcknowledgeType.ACCEPT);
        }
      }
    }
  }
}
