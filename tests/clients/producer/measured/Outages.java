// Measures how many records a real Java producer fails in a network outage, against a stub broker on loopback.
// It prints the rows of outages.csv for the client on the class path, and takes about four minutes:
//
//   java -cp kafka-clients-1.1.1.jar:slf4j-api-1.7.36.jar Outages.java 1.1 < outages.csv
//
// Unlike Klamm's `reject`, the stub cannot reset a connection that is still being made: the client learns at its next
// SYN, which may be half a minute away. A row is comparable only if that comes before the link returns.
import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

public class Outages {
  static final long PULLED_AT_MS = 4100;
  static final long SENDS_AFTER_RETURN_MS = 5000;

  public static void main(String[] arguments) throws Exception {
    List<Thread> runs = new ArrayList<>();
    for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      String[] row = line.split(",", -1);
      if (!row[0].equals(arguments[0])) continue;
      runs.add(start(() -> System.out.println(line.substring(0, line.lastIndexOf(',') + 1) + failures(row))));
      Thread.sleep(330);
    }
    for (Thread run : runs) run.join();
    System.exit(0);
  }

  // release,silent_s,back_s,every_ms,size,partitions,settings,failed
  static int failures(String[] row) throws Exception {
    long silentMs = 1000 * Long.parseLong(row[1]);
    long backMs = 1000 * Long.parseLong(row[2]);
    long everyMs = Long.parseLong(row[3]);
    Broker broker = new Broker(Integer.parseInt(row[5]));
    Properties settings = new Properties();
    settings.load(new StringReader(row[6].replace(' ', '\n')));
    settings.put("bootstrap.servers", "127.0.0.1:" + broker.port);
    settings.put("acks", "all");
    var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    producer.partitionsFor("products");

    long begin = System.currentTimeMillis();
    start(() -> {
      sleepUntil(begin + PULLED_AT_MS);
      broker.fallSilent();
      sleepUntil(begin + PULLED_AT_MS + silentMs);
      broker.reset();
      sleepUntil(begin + PULLED_AT_MS + backMs);
      broker.listen();
    });
    AtomicInteger failed = new AtomicInteger();
    for (long due = 0; due < PULLED_AT_MS + backMs + SENDS_AFTER_RETURN_MS; due += everyMs) {
      sleepUntil(begin + due);
      producer.send(new ProducerRecord<>("products", new byte[Integer.parseInt(row[4])]), (metadata, error) -> {
        if (error != null) failed.incrementAndGet();
      });
    }
    producer.close();
    return failed.get();
  }

  // Speaks ApiVersions 0, Metadata 1, InitProducerId 0 and Produce 3, and acknowledges everything.
  static class Broker {
    final int partitions;
    final List<Socket> sockets = new CopyOnWriteArrayList<>();
    int port;
    ServerSocket listener;
    volatile boolean silent;

    Broker(int partitions) throws IOException {
      this.partitions = partitions;
      listen();
    }

    void listen() throws IOException {
      silent = false;
      ServerSocket open = listener = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
      port = open.getLocalPort();
      start(() -> {
        while (!silent) {
          Socket socket = open.accept();
          sockets.add(socket);
          start(() -> serve(socket));
        }
      });
    }

    // With its backlog full, the kernel ignores new connections, as a dead link does.
    void fallSilent() throws Exception {
      silent = true;
      for (int filler = 0; filler < 3; filler++) sockets.add(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    void reset() throws IOException {
      listener.close();
      for (Socket socket : sockets) {
        socket.setSoLinger(true, 0);
        socket.close();
      }
      sockets.clear();
    }

    void serve(Socket socket) throws IOException {
      socket.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      while (true) {
        ByteBuffer request = ByteBuffer.wrap(in.readNBytes(in.readInt()));
        if (silent) return;
        short api = request.getShort();
        short version = request.getShort();
        ByteBuffer reply = ByteBuffer.allocate(4096).putInt(0).putInt(request.getInt());
        skip(request, request.getShort());
        switch (api) {
          case 0 -> produce(request, reply);
          case 3 -> metadata(reply);
          case 18 -> apiVersions(version, reply);
          default -> reply.putInt(0).putShort((short) 0).putLong(1).putShort((short) 0);
        }
        socket.getOutputStream().write(reply.putInt(0, reply.position() - 4).array(), 0, reply.position());
      }
    }

    void apiVersions(short version, ByteBuffer reply) {
      reply.putShort((short) (version == 0 ? 0 : 35)).putInt(4);
      for (int field : new int[] {0, 3, 3, 3, 1, 1, 18, 0, 0, 22, 0, 0}) reply.putShort((short) field);
    }

    void metadata(ByteBuffer reply) {
      text(reply.putInt(1).putInt(1), "127.0.0.1").putInt(port).putShort((short) -1).putInt(1);
      text(reply.putInt(1).putShort((short) 0), "products").put((byte) 0).putInt(partitions);
      for (int index = 0; index < partitions; index++) {
        reply.putShort((short) 0).putInt(index).putInt(1).putInt(1).putInt(1).putInt(1).putInt(1);
      }
    }

    void produce(ByteBuffer request, ByteBuffer reply) {
      skip(request, 2 + 2 + 4 + 4);
      skip(request, request.getShort());
      int count = request.getInt();
      text(reply.putInt(1), "products").putInt(count);
      while (count-- > 0) {
        reply.putInt(request.getInt()).putShort((short) 0).putLong(0).putLong(-1);
        skip(request, request.getInt());
      }
      reply.putInt(0);
    }
  }

  static ByteBuffer text(ByteBuffer buffer, String text) {
    return buffer.putShort((short) text.length()).put(text.getBytes());
  }

  static void skip(ByteBuffer buffer, int count) {
    buffer.position(buffer.position() + count);
  }

  static void sleepUntil(long moment) throws InterruptedException {
    Thread.sleep(Math.max(0, moment - System.currentTimeMillis()));
  }

  interface Job {
    void run() throws Exception;
  }

  static Thread start(Job job) {
    Thread thread = new Thread(() -> {
      try {
        job.run();
      } catch (SocketException | EOFException closed) {
        // The outage, or the end of the run.
      } catch (Exception error) {
        error.printStackTrace();
      }
    });
    thread.start();
    return thread;
  }
}
