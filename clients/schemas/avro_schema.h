// An Avro schema, and values in its binary encoding. Values come and go as plain JSON: a union is just its value, an
// enum its symbol, and bytes a string.
//
//   const AvroSchema schema{R"({"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]})"};
//   const std::string bytes = schema.encode(R"({"id": 7})");
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace klamm::clients {

// Every failure is thrown as ClientError, with Failure::serialization. Copies share their parts.
class AvroSchema {
 public:
  explicit AvroSchema(std::string_view json);

  // The same for schemas that differ only in spacing and in the order of their keys.
  const std::string& text() const;

  std::string encode(std::string_view json) const;
  // Reads bytes that `writer` encoded, with Avro's promotions, defaults and aliases.
  std::string decode(std::string_view bytes, const AvroSchema& writer) const;
  // Why some value of `writer` would fail to decode, if there is one.
  std::optional<std::string> why_cannot_read(const AvroSchema& writer) const;

  // A value whose first string is `text`, and whose numbers are `number`.
  std::string make_up(std::string_view text, int64_t number) const;

 private:
  struct Parts;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace klamm::clients
