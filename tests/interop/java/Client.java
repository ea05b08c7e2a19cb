// The program that cases/clients.py describes, for any kafka-clients from 1.1. Further arguments are settings.
// As a producer it prints `ready`, then `acked VALUE` or `failed VALUE` for each record.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Client {
  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[1]);
    for (String setting : List.of(arguments).subList(3, arguments.length)) {
      settings.put(setting.split("=")[0], setting.split("=", 2)[1]);
    }
    switch (arguments[0]) {
      case "produce" -> produce(settings, arguments[2]);
      case "consume" -> consume(settings, arguments[2]);
      default -> transact(settings, arguments[2]);
    }
  }

  static void produce(Properties settings, String topic) throws Exception {
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      // Keys spread the records over the partitions.
      boolean keyed = producer.partitionsFor(topic).size() > 1;
      System.out.println("ready");
      var input = new BufferedReader(new InputStreamReader(System.in));
      input.lines().forEach(value
          -> producer.send(new ProducerRecord<>(topic, keyed ? value : null, value),
              (stored, error) -> System.out.println((error == null ? "acked " : "failed ") + value)));
    }
  }

  static void consume(Properties settings, String topic) throws Exception {
    AtomicBoolean stopping = new AtomicBoolean();
    Thread polling = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      stopping.set(true);
      try {
        polling.join();
      } catch (InterruptedException interrupted) {
        throw new IllegalStateException(interrupted);
      }
    }));
    boolean commits = "false".equals(settings.get("enable.auto.commit"));
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      for (boolean owesCommit = false; !stopping.get();) {
        ConsumerRecords<?, ?> records = poll(consumer);
        records.forEach(record -> System.out.println(record.value()));
        owesCommit = commits && (owesCommit || !records.isEmpty());
        try {
          if (owesCommit) consumer.commitSync();
          owesCommit = false;
        } catch (CommitFailedException | RetriableException refused) {
          System.err.println(refused);
        }
      }
    }
  }

  // No one form of poll is in both 1.1 and 4.2.
  static ConsumerRecords<?, ?> poll(KafkaConsumer<?, ?> consumer) throws Exception {
    try {
      return (ConsumerRecords<?, ?>) KafkaConsumer.class.getMethod("poll", Duration.class)
          .invoke(consumer, Duration.ofMillis(500));
    } catch (NoSuchMethodException tooOld) {
      return (ConsumerRecords<?, ?>) KafkaConsumer.class.getMethod("poll", long.class).invoke(consumer, 500L);
    }
  }

  static void transact(Properties settings, String topic) throws Exception {
    settings.put("transactional.id", "shop");
    settings.remove("compression.type");
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic, "aborted")).get();
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic, "committed"));
      producer.commitTransaction();
    }
  }
}
