// Avro's encoding and evolution rules, and the registry on a real cluster.
#include <gmock/gmock.h>

#include "clients/schemas/avro_serializer.h"
#include "scenarios/run/world/simulation.h"
#include "sim/disk.h"

namespace klamm::clients {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Optional;

AvroSchema order_with(const std::string& fields) {
  return AvroSchema{R"({"type": "record", "name": "Order", "namespace": "shop", "fields": [)" + fields + "]}"};
}

std::string failure_of(const std::function<void()>& call) {
  try {
    call();
    return "none";
  } catch (const ClientError& error) {
    EXPECT_EQ(error.failure(), Failure::serialization);
    return error.what();
  }
}

constexpr const char* id_field = R"({"name": "id", "type": "int"})";

TEST(Avro, WritesZigzagNumbersAndCountedStrings) {
  const AvroSchema schema = order_with(R"({"name": "a", "type": "long"}, {"name": "b", "type": ["null", "string"]})");
  EXPECT_EQ(schema.encode(R"({"a": -65, "b": "hi"})"), "\x81\x01\x02\x04hi");
  EXPECT_EQ(schema.encode(R"({"a": 0, "b": null})"), "\0\0"s);
}

TEST(Avro, ReadsBackEveryType) {
  const AvroSchema schema = order_with(R"(
      {"name": "flag", "type": "boolean"}, {"name": "ratio", "type": "double"}, {"name": "share", "type": "float"},
      {"name": "blob", "type": "bytes"}, {"name": "code", "type": {"type": "fixed", "name": "Code", "size": 2}},
      {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}},
      {"name": "past", "type": {"type": "array", "items": "shop.State"}},
      {"name": "tags", "type": {"type": "map", "values": ["null", "long"]}})");
  const std::string value =
      R"({"blob":"xyz","code":"ab","flag":true,"past":["NEW","PAID"],"ratio":0.1,"share":0.5,"state":"PAID","tags":{"a":null,"b":7}})";
  EXPECT_EQ(schema.decode(schema.encode(value), schema), value);
  for (int64_t number = 1; number <= 4; ++number) {
    EXPECT_THAT(schema.decode(schema.encode(schema.make_up("shop-1", number)), schema), HasSubstr("shop-1"));
  }
}

TEST(Avro, RefusesBadSchemasValuesAndBytes) {
  for (const char* text :
       {"{", R"({"type": "record"})", R"("Missing")", "[]", "7", R"({"type": "fixed", "name": "F", "size": -1})"}) {
    EXPECT_NE(failure_of([&] { AvroSchema{text}; }), "none") << text;
  }
  EXPECT_THAT(failure_of([] { order_with(id_field + ", "s + id_field); }), HasSubstr("two fields"));
  const AvroSchema schema = order_with(id_field);
  EXPECT_THAT(failure_of([&] { schema.encode(R"({"id": 3000000000})"); }), HasSubstr("is no int"));
  EXPECT_THAT(failure_of([&] { schema.encode("{}"); }), HasSubstr("is no Order"));
  EXPECT_THAT(failure_of([&] { schema.encode(std::string(1000, '[')); }), HasSubstr("limit"));
  EXPECT_NE(failure_of([&] { schema.decode("\x80", schema); }), "none");
}

TEST(Avro, EvolvesByDefaultsAliasesAndPromotions) {
  const AvroSchema writer = order_with(std::string{id_field} + R"(, {"name": "gone", "type": "string"},
      {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "ODD"]}})");
  const AvroSchema reader = order_with(R"({"name": "key", "aliases": ["id"], "type": ["null", "long"]},
      {"name": "added", "type": "string", "default": "none"},
      {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW"], "default": "NEW"}})");
  EXPECT_EQ(reader.why_cannot_read(writer), std::nullopt);
  EXPECT_EQ(reader.decode(writer.encode(R"({"id": 7, "gone": "x", "state": "ODD"})"), writer),
            R"({"added":"none","key":7,"state":"NEW"})");
}

TEST(Avro, CallsASchemaUnreadableExactlyWhenSomeValueFails) {
  std::vector<AvroSchema> schemas{order_with(""), AvroSchema{R"({"type": "record", "name": "Other", "fields": []})"}};
  for (const std::string type :
       {R"("int")", R"("long")", R"("double")", R"("string")", R"("bytes")", R"("int", "default": 0)",
        R"(["null", "int"])", R"(["long", "string"])", R"({"type": "array", "items": "int"})",
        R"({"type": "array", "items": "long"})", R"({"type": "enum", "name": "E", "symbols": ["A"]})",
        R"({"type": "enum", "name": "E", "symbols": ["A", "B"]})", R"({"type": "fixed", "name": "F", "size": 1})",
        R"({"type": "fixed", "name": "F", "size": 2})"}) {
    schemas.push_back(order_with(R"({"name": "id", "type": )" + type + "}"));
  }
  for (const AvroSchema& reader : schemas) {
    for (const AvroSchema& writer : schemas) {
      const auto read_all = [&] {
        for (int64_t number : {1, 2}) reader.decode(writer.encode(writer.make_up("text", number)), writer);
      };
      EXPECT_EQ(reader.why_cannot_read(writer).has_value(), failure_of(read_all) != "none")
          << reader.text() << writer.text();
    }
  }
  EXPECT_THAT(schemas[2].why_cannot_read(schemas[3]), Optional("field id: long cannot be read as int"s));
}

class Registry : public testing::Test {
 protected:
  void start(Compatibility compatibility) {
    world::Cluster& kafka = simulation.add_cluster({.brokers = 1});
    simulation.create_topics(kafka, {{std::string{schemas_topic}, 1, 1, {}, {{"cleanup.policy", "compact"}}}});
    const auto config = [&](protocol::Scope scope) {
      return kafka.client_config(protocol::Settings{scope}, protocol::Rules{}, "registry");
    };
    const RegistryOptions options{compatibility, config(protocol::Scope::producer), config(protocol::Scope::consumer)};
    registry = &simulation.world().add_host("registry", [options](sim::Host& host) { run_registry(host, options); });
    registry->start();
    simulation.run_for(1s);
  }

  // On a new host, so with nothing cached.
  void as_client(const sim::Host::Main& main) {
    sim::Host& host = simulation.world().add_host("client-" + std::to_string(++clients), main);
    host.start();
    ASSERT_TRUE(simulation.run_until([&] { return !host.running(); }, 5min));
  }

  // Which of a schema that only widens `id`, and one that only narrows it, may follow the first of their subjects.
  std::string accepted_changes() {
    std::string accepted;
    as_client([&](sim::Host& host) {
      for (const std::string type : {"double", "int"}) {
        AvroSerializer{host, order_with(R"({"name": "id", "type": "long"})")}.serialize(type, R"({"id": 1})");
        AvroSerializer changed{host, order_with(R"({"name": "id", "type": ")" + type + "\"}")};
        if (failure_of([&] { changed.serialize(type, R"({"id": 1})"); }) == "none") accepted += type + " ";
      }
    });
    return accepted;
  }

  world::Simulation simulation{1};
  sim::Host* registry = nullptr;
  int clients = 0;
};

TEST_F(Registry, WithoutACheckTakesAnyChange) {
  start(Compatibility::none);
  EXPECT_EQ(accepted_changes(), "double int ");
}

TEST_F(Registry, BackwardTakesOnlyWhatReadsTheOld) {
  start(Compatibility::backward);
  EXPECT_EQ(accepted_changes(), "double ");
}

TEST_F(Registry, ForwardTakesOnlyWhatTheOldReads) {
  start(Compatibility::forward);
  EXPECT_EQ(accepted_changes(), "int ");
}

TEST_F(Registry, FullTakesNeither) {
  start(Compatibility::full);
  EXPECT_EQ(accepted_changes(), "");
}

TEST_F(Registry, GetsItsSchemasBackFromItsTopic) {
  start(Compatibility::backward);
  std::string bytes;
  as_client(
      [&](sim::Host& host) { bytes = AvroSerializer{host, order_with(id_field)}.serialize("orders", R"({"id": 2})"); });
  EXPECT_EQ(bytes, "\0\0\0\0\1\4"s);

  registry->power_off();
  registry->disk().wipe();
  std::string read;
  const auto reader = [&](sim::Host& host) {
    const std::string failure =
        failure_of([&] { read = AvroSerializer{host, order_with(id_field)}.deserialize("orders", bytes); });
    if (failure != "none") read = failure;
  };
  as_client(reader);
  EXPECT_THAT(read, HasSubstr("does not answer"));
  registry->start();
  simulation.run_for(1s);
  as_client(reader);
  EXPECT_EQ(read, R"({"id":2})");
  bytes[4] = 9;
  as_client(reader);
  EXPECT_THAT(read, HasSubstr("no schema 9"));
  bytes = "plain text";
  as_client(reader);
  EXPECT_THAT(read, HasSubstr("schema id"));
}

}  // namespace
}  // namespace klamm::clients
