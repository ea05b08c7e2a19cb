// Kafka Streams: counts the values of `words` exactly once, and writes each new count to `counts` as `WORD COUNT`.
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

public class WordCount {
  public static void main(String[] arguments) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("application.id", "word-count");
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("replication.factor", "3");
    settings.put("state.dir", "state");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);

    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream("words")
        .groupBy((key, word) -> word)
        .count()
        .toStream()
        .mapValues((word, count) -> word + " " + count)
        .to("counts");
    new KafkaStreams(builder.build(), settings).start();
  }
}
