// As NettyShop, with a virtual thread for each request, which blocks until Kafka has acknowledged it. Needs Java 21.
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

public class VirtualThreadShop {
  static KafkaProducer<String, String> producer;

  public static void main(String[] arguments) throws IOException {
    producer =
        new KafkaProducer<>(Map.of("bootstrap.servers", arguments[0]), new StringSerializer(), new StringSerializer());
    HttpServer server = HttpServer.create(new InetSocketAddress(8080), 0, "/", VirtualThreadShop::place);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
  }

  static void place(HttpExchange exchange) throws IOException {
    String order = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
    int status = 204;
    try {
      // Longer than the time between requests, so that several threads are parked at once.
      Thread.sleep(500);
      producer.send(new ProducerRecord<>("orders", order, order)).get();
    } catch (ExecutionException | InterruptedException error) {
      status = 503;
    }
    exchange.sendResponseHeaders(status, -1);
    exchange.close();
  }
}
