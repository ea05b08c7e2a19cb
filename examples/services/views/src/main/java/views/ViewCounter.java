package views;

import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Counts the records of {@code views} by page, in RocksDB, and writes each new count to {@code view-counts}.
 *
 * <p>Under {@code at_least_once} it has a bug: after a crash, the counts include views that are then read again.
 */
public class ViewCounter {
  public static void main(String[] arguments) throws InterruptedException {
    Properties settings = new Properties();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "counter");
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, System.getenv("KAFKA_BOOTSTRAP_SERVERS"));
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, System.getenv("PROCESSING_GUARANTEE"));
    settings.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, 3);
    settings.put(StreamsConfig.topicPrefix("min.insync.replicas"), 2);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, "state");
    // The dashboard shows every view as it comes.
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);

    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("views").groupByKey().count().toStream().mapValues(count -> count.toString()).to("view-counts");

    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    CountDownLatch failed = new CountDownLatch(1);
    streams.setStateListener((state, previous) -> {
      if (state == KafkaStreams.State.ERROR) failed.countDown();
    });
    Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(Duration.ofSeconds(30))));
    streams.start();
    failed.await();
    System.exit(1);
  }
}
