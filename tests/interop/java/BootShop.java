// Spring Boot: sends one order, and prints it once its listener has it. All settings come from the arguments.
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

@Configuration
@ImportAutoConfiguration(KafkaAutoConfiguration.class)
public class BootShop {
  @SuppressWarnings("unchecked")
  public static void main(String[] arguments) {
    SpringApplication.run(BootShop.class, arguments).getBean(KafkaTemplate.class).send("orders", new byte[1]);
  }

  @KafkaListener(topics = "orders", groupId = "billing", concurrency = "2")
  void bill(byte[] order) {
    System.out.println("billed");
  }
}
