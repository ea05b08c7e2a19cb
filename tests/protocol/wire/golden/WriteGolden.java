// Has Kafka's own client library encode every message in every version, and a record batch with each codec.
// From the repository's root, with kafka-clients 4.4 and its dependencies in JARS:
//
//   java -cp 'JARS/*' tests/protocol/wire/golden/WriteGolden.java
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.*;
import org.apache.kafka.common.protocol.types.*;
import org.apache.kafka.common.record.internal.*;
import org.apache.kafka.common.requests.*;

public class WriteGolden {
  static final Path FOLDER = Path.of("tests/protocol/wire/golden");
  static int counter;

  // Every field gets another value, none of them a default, and every array one element.
  static Object sample(Type type) {
    if (type instanceof Schema schema) {
      Struct struct = new Struct(schema);
      for (BoundField field : schema.fields()) struct.set(field, sample(field.def.type));
      return struct;
    }
    if (type instanceof TaggedFields tagged) {
      TreeMap<Integer, Object> values = new TreeMap<>();
      tagged.fields().forEach((tag, field) -> values.put(tag, sample(field.type)));
      return values;
    }
    if (type.isArray()) return new Object[] {sample(type.arrayElementType().get())};
    int next = ++counter;
    String name = type.toString();
    if (name.endsWith("STRING")) return "s" + next;
    if (name.endsWith("BYTES")) return ByteBuffer.wrap(new byte[] {(byte) next});
    if (name.endsWith("RECORDS")) return MemoryRecords.readableRecords(ByteBuffer.wrap(new byte[] {(byte) next}));
    return switch (name) {
      case "BOOLEAN" -> true;
      case "INT8" -> (byte) next;
      case "INT16" -> (short) next;
      case "UINT16", "INT32" -> next;
      case "INT64" -> (long) next;
      case "FLOAT64" -> next / 4.0;
      case "UUID" -> new Uuid(next, -next);
      default -> throw new IllegalArgumentException(name);
    };
  }

  static String hex(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  static String encode(org.apache.kafka.common.protocol.Message header, short headerVersion, Schema schema) {
    counter = 0;
    Struct body = (Struct) sample(schema);
    ByteBuffer buffer = ByteBuffer.allocate(body.sizeOf());
    body.writeTo(buffer);
    return hex(MessageUtil.toByteBufferAccessor(header, headerVersion).buffer()) + hex(buffer.flip());
  }

  static void writeMessages(PrintWriter out) throws Exception {
    Matcher row = Pattern.compile("X\\(\\w+, \\w+, (\\d+),").matcher(Files.readString(Path.of("protocol/api_key.h")));
    while (row.find()) {
      ApiKeys key = ApiKeys.forId(Integer.parseInt(row.group(1)));
      ApiMessageType type = key.messageType;
      for (short version = type.lowestSupportedVersion(); version <= type.highestSupportedVersion(false); ++version) {
        RequestHeader request = new RequestHeader(key, version, "c", 7);
        ResponseHeader response = request.toResponseHeader();
        out.println(encode(request.data(), request.headerVersion(), type.requestSchemas()[version]) + " "
            + encode(response.data(), response.headerVersion(), type.responseSchemas()[version]));
      }
    }
  }

  static void writeBatches(PrintWriter out) {
    for (CompressionType codec : CompressionType.values()) {
      MemoryRecords records = MemoryRecords.withTransactionalRecords(40L, Compression.of(codec).build(), 9000L,
          (short) 2, 17, 5, new SimpleRecord(1000L, "key".getBytes(), "value".repeat(30).getBytes()),
          new SimpleRecord(900L, null, "".getBytes(),
              new Header[] {new RecordHeader("h", "1".getBytes()), new RecordHeader("none", null)}),
          new SimpleRecord(1300L, "gone".getBytes(), null));
      out.println(codec.name + " " + hex(records.buffer()));
    }
    EndTransactionMarker marker = new EndTransactionMarker(ControlRecordType.COMMIT, 3);
    out.println("marker " + hex(MemoryRecords.withEndTransactionMarker(1000L, 9000L, (short) 2, marker).buffer()));
  }

  public static void main(String[] arguments) throws Exception {
    try (PrintWriter messages = new PrintWriter(FOLDER.resolve("messages.txt").toFile());
        PrintWriter batches = new PrintWriter(FOLDER.resolve("batches.txt").toFile())) {
      writeMessages(messages);
      writeBatches(batches);
    }
  }
}
