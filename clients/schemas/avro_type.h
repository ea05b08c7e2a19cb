// A schema as a graph of types, and Avro's rules for reading one type's data as another.
// libavro reads and writes the bytes, but knows nothing of defaults and aliases, on which those rules turn.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace klamm::clients {

struct AvroType {
  enum class Kind : uint8_t {
    null,
    boolean,
    int32,
    int64,
    float32,
    float64,
    bytes,
    string,
    record,
    enumeration,
    array,
    map,
    fixed,
    either
  };

  struct Field {
    std::string name;
    std::vector<std::string> aliases;
    const AvroType* type = nullptr;
    std::optional<std::string> default_json;
  };

  // The writer's field that this reader's field takes its value from, or -1.
  int position_of(const Field& readers) const;

  Kind kind = Kind::null;
  // Of a named type, without its namespace; else the kind's own.
  std::string name;
  std::vector<std::string> aliases;
  std::vector<Field> fields;
  std::vector<std::string> symbols;
  std::optional<std::string> default_symbol;
  // A union's branches, or the one type of an array's items or a map's values.
  std::vector<const AvroType*> members;
  size_t size = 0;
};

// The schema's own type comes first. The text must be a schema that libavro accepts.
std::deque<AvroType> parse_avro_types(std::string_view json);

// The type as which `reader` takes a value of `writer`, which is no union: itself or one of its branches. Null if none
// fits. Only names and kinds are compared, not what is inside.
const AvroType* match_avro_type(const AvroType& reader, const AvroType& writer);

// Why some value of `writer` cannot be read as `reader`, if there is one.
std::optional<std::string> avro_mismatch(const AvroType& reader, const AvroType& writer);

}  // namespace klamm::clients
