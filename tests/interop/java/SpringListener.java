// Spring Kafka: prints each value of `orders` as a member of the group `billing`.
import java.util.Map;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

@Configuration
@EnableKafka
public class SpringListener {
  static String bootstrap;

  public static void main(String[] arguments) {
    bootstrap = arguments[0];
    new AnnotationConfigApplicationContext(SpringListener.class);
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
    var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
    factory.setConsumerFactory(
        new DefaultKafkaConsumerFactory<>(Map.of("bootstrap.servers", bootstrap, "auto.offset.reset", "earliest"),
            StringDeserializer::new, StringDeserializer::new));
    return factory;
  }

  @KafkaListener(topics = "orders", groupId = "billing", concurrency = "2")
  void bill(String order) {
    System.out.println(order);
  }
}
