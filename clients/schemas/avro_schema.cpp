#include "clients/schemas/avro_schema.h"

#include <avro.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clients/common/client_error.h"
#include "clients/schemas/avro_type.h"

namespace klamm::clients {
namespace {

using AvroJson = nlohmann::json;
using ValueKind = AvroType::Kind;

// Values can nest without end where a record contains itself, and a fiber's stack cannot.
constexpr int max_avro_depth = 64;
constexpr size_t max_made_up_bytes = 1 << 20;

[[noreturn]] void refuse_avro(const std::string& why) { throw ClientError{Failure::serialization, why}; }

void check_avro(int status) {
  if (status != 0) refuse_avro(avro_strerror());
}

void check_avro_depth(int depth) {
  if (depth > max_avro_depth) refuse_avro("the value nests deeper than the limit of " + std::to_string(max_avro_depth));
}

AvroJson parse_avro_json(std::string_view text) {
  const auto within_limit = [](int depth, AvroJson::parse_event_t /*event*/, AvroJson& /*value*/) {
    check_avro_depth(depth);
    return true;
  };
  AvroJson json = AvroJson::parse(text, within_limit, false);
  if (json.is_discarded()) refuse_avro("it is not JSON");
  return json;
}

std::string print_avro_json(const AvroJson& json) {
  return json.dump(-1, ' ', false, AvroJson::error_handler_t::replace);
}

class GenericValue {
 public:
  explicit GenericValue(avro_value_iface_t* type) { check_avro(avro_generic_value_new(type, &value)); }
  GenericValue(const GenericValue&) = delete;
  GenericValue& operator=(const GenericValue&) = delete;
  ~GenericValue() { avro_value_decref(&value); }

  avro_value_t value{};
};

// Looks only at the top of the value, which is enough to choose a union's branch.
bool suits(const AvroType& type, const AvroJson& json) {
  const auto is_given = [&](const AvroType::Field& field) { return field.default_json || json.contains(field.name); };
  const auto takes_it = [&](const AvroType* branch) { return suits(*branch, json); };
  switch (type.kind) {
    case ValueKind::null: return json.is_null();
    case ValueKind::boolean: return json.is_boolean();
    case ValueKind::int32:
      return json.is_number_integer() && json.get<double>() >= INT32_MIN && json.get<double>() <= INT32_MAX;
    case ValueKind::int64: return json.is_number_integer() && (!json.is_number_unsigned() || json.get<int64_t>() >= 0);
    case ValueKind::float32:
    case ValueKind::float64: return json.is_number();
    case ValueKind::bytes:
    case ValueKind::string: return json.is_string();
    case ValueKind::fixed: return json.is_string() && json.get_ref<const std::string&>().size() == type.size;
    case ValueKind::enumeration:
      return json.is_string() && std::ranges::count(type.symbols, json.get<std::string>()) > 0;
    case ValueKind::array: return json.is_array();
    case ValueKind::map: return json.is_object();
    case ValueKind::record: return json.is_object() && std::ranges::all_of(type.fields, is_given);
    case ValueKind::either: break;
  }
  return std::ranges::any_of(type.members, takes_it);
}

void fill_avro(avro_value_t* value, const AvroType& type, const AvroJson& json, int depth) {
  check_avro_depth(depth);
  if (!suits(type, json)) refuse_avro(print_avro_json(json).substr(0, 80) + " is no " + type.name);
  std::string text = json.is_string() ? json.get<std::string>() : "";
  avro_value_t part;
  switch (type.kind) {
    case ValueKind::null: return check_avro(avro_value_set_null(value));
    case ValueKind::boolean: return check_avro(avro_value_set_boolean(value, json.get<bool>()));
    case ValueKind::int32: return check_avro(avro_value_set_int(value, json.get<int32_t>()));
    case ValueKind::int64: return check_avro(avro_value_set_long(value, json.get<int64_t>()));
    case ValueKind::float32: return check_avro(avro_value_set_float(value, json.get<float>()));
    case ValueKind::float64: return check_avro(avro_value_set_double(value, json.get<double>()));
    case ValueKind::bytes: return check_avro(avro_value_set_bytes(value, text.data(), text.size()));
    // libavro counts the terminator.
    case ValueKind::string: return check_avro(avro_value_set_string_len(value, text.c_str(), text.size() + 1));
    case ValueKind::fixed: return check_avro(avro_value_set_fixed(value, text.data(), text.size()));
    case ValueKind::enumeration:
      return check_avro(avro_value_set_enum(value, std::ranges::find(type.symbols, text) - type.symbols.begin()));
    case ValueKind::array:
    case ValueKind::map:
      for (auto item = json.begin(); item != json.end(); ++item) {
        check_avro(json.is_array() ? avro_value_append(value, &part, nullptr)
                                   : avro_value_add(value, item.key().c_str(), &part, nullptr, nullptr));
        fill_avro(&part, *type.members.front(), *item, depth + 1);
      }
      return;
    case ValueKind::record:
      for (const AvroType::Field& field : type.fields) {
        check_avro(avro_value_get_by_name(value, field.name.c_str(), &part, nullptr));
        fill_avro(&part, *field.type,
                  json.contains(field.name) ? json[field.name] : parse_avro_json(*field.default_json), depth + 1);
      }
      return;
    case ValueKind::either: break;
  }
  const auto branch = std::ranges::find_if(type.members, [&](const AvroType* member) { return suits(*member, json); });
  check_avro(avro_value_set_branch(value, branch - type.members.begin(), &part));
  fill_avro(&part, **branch, json, depth + 1);
}

template <class Number>
Number read_avro_number(const avro_value_t* value, int (*get)(const avro_value_iface_t*, const void*, Number*)) {
  Number number{};
  check_avro(get(value->iface, value->self, &number));
  return number;
}

template <class Byte>
std::string read_avro_bytes(const avro_value_t* value,
                            int (*get)(const avro_value_iface_t*, const void*, const Byte**, size_t*)) {
  const Byte* start = nullptr;
  size_t size = 0;
  check_avro(get(value->iface, value->self, &start, &size));
  return size == 0 ? "" : std::string{static_cast<const char*>(start), size};
}

std::string resolve_avro_symbol(const AvroType& reader, const AvroType& writer, int index) {
  if (static_cast<size_t>(index) >= writer.symbols.size()) refuse_avro(writer.name + " has no such symbol");
  const std::string& symbol = writer.symbols[index];
  if (std::ranges::count(reader.symbols, symbol) > 0) return symbol;
  if (!reader.default_symbol) refuse_avro(reader.name + " has no symbol " + symbol);
  return *reader.default_symbol;
}

AvroJson resolve_avro(const avro_value_t* value, const AvroType& wanted, const AvroType& writer, int depth) {
  check_avro_depth(depth);
  const avro_value_iface_t& access = *value->iface;
  avro_value_t part;
  if (writer.kind == ValueKind::either) {
    check_avro(avro_value_get_current_branch(value, &part));
    return resolve_avro(&part, wanted, *writer.members[read_avro_number(value, access.get_discriminant)], depth + 1);
  }
  const AvroType* reader = match_avro_type(wanted, writer);
  if (!reader) refuse_avro(writer.name + " cannot be read as " + wanted.name);

  AvroJson json = writer.kind == ValueKind::array ? AvroJson::array() : AvroJson::object();
  switch (writer.kind) {
    case ValueKind::null:
    case ValueKind::either: return nullptr;
    case ValueKind::boolean: return read_avro_number(value, access.get_boolean) != 0;
    case ValueKind::int32: return read_avro_number(value, access.get_int);
    case ValueKind::int64: return read_avro_number(value, access.get_long);
    case ValueKind::float32: return read_avro_number(value, access.get_float);
    case ValueKind::float64: return read_avro_number(value, access.get_double);
    case ValueKind::bytes: return read_avro_bytes(value, access.get_bytes);
    case ValueKind::fixed: return read_avro_bytes(value, access.get_fixed);
    case ValueKind::string: {
      const std::string terminated = read_avro_bytes(value, access.get_string);
      return terminated.substr(0, terminated.size() - 1);
    }
    case ValueKind::enumeration: return resolve_avro_symbol(*reader, writer, read_avro_number(value, access.get_enum));
    case ValueKind::array:
    case ValueKind::map:
      for (size_t index = 0; index < read_avro_number(value, access.get_size); ++index) {
        const char* key = nullptr;
        check_avro(avro_value_get_by_index(value, index, &part, &key));
        AvroJson& item = json.is_array() ? json[index] : json[key];
        item = resolve_avro(&part, *reader->members.front(), *writer.members.front(), depth + 1);
      }
      return json;
    case ValueKind::record: break;
  }
  for (const AvroType::Field& field : reader->fields) {
    if (const int position = writer.position_of(field); position >= 0) {
      check_avro(avro_value_get_by_index(value, position, &part, nullptr));
      json[field.name] = resolve_avro(&part, *field.type, *writer.fields[position].type, depth + 1);
    } else if (field.default_json) {
      json[field.name] = parse_avro_json(*field.default_json);
    } else {
      refuse_avro("field " + field.name + " is not written and has no default");
    }
  }
  return json;
}

struct AvroInventor {
  // Deep down it leaves out whatever can be left out, so that a record that contains itself comes to an end.
  AvroJson invent(const AvroType& type, int depth) {
    check_avro_depth(depth);
    spent += 8 + type.size;
    if (spent > max_made_up_bytes) refuse_avro("a made-up value would be past the limit of 1 MiB");
    const bool is_deep = depth > 4;
    AvroJson json = type.kind == ValueKind::array ? AvroJson::array() : AvroJson::object();
    switch (type.kind) {
      case ValueKind::null: return nullptr;
      case ValueKind::boolean: return number % 2 == 1;
      case ValueKind::bytes:
      case ValueKind::string: return std::exchange(text, "");
      case ValueKind::fixed: return std::string(type.size, '0');
      case ValueKind::enumeration: return type.symbols[number % type.symbols.size()];
      case ValueKind::array:
      case ValueKind::map:
        if (!is_deep) (json.is_array() ? json[0] : json["key"]) = invent(*type.members.front(), depth + 1);
        return json;
      case ValueKind::record:
        for (const AvroType::Field& field : type.fields) json[field.name] = invent(*field.type, depth + 1);
        return json;
      case ValueKind::either: {
        const auto is_plain = [](const AvroType* branch) { return branch->kind != ValueKind::record; };
        const auto plain = is_deep ? std::ranges::find_if(type.members, is_plain) : type.members.end();
        return invent(plain != type.members.end() ? **plain : *type.members[number % type.members.size()], depth + 1);
      }
      default: return number;
    }
  }

  std::string text;
  int64_t number;
  size_t spent = 0;
};

}  // namespace

struct AvroSchema::Parts {
  std::string text;
  std::deque<AvroType> types;
  std::unique_ptr<avro_obj_t, int (*)(avro_schema_t)> schema{nullptr, avro_schema_decref};
  std::unique_ptr<avro_value_iface_t, void (*)(avro_value_iface_t*)> generic{
      nullptr, [](avro_value_iface_t* type) { avro_value_iface_decref(type); }};
};

AvroSchema::AvroSchema(std::string_view json) {
  const auto parts = std::make_shared<Parts>();
  parts->text = print_avro_json(parse_avro_json(json));
  avro_schema_t schema = nullptr;
  check_avro(avro_schema_from_json_length(parts->text.data(), parts->text.size(), &schema));
  parts->schema.reset(schema);
  parts->types = parse_avro_types(parts->text);
  parts->generic.reset(avro_generic_class_from_schema(schema));
  if (!parts->generic) refuse_avro(avro_strerror());
  parts_ = parts;
}

const std::string& AvroSchema::text() const { return parts_->text; }

std::string AvroSchema::encode(std::string_view json) const {
  GenericValue generic{parts_->generic.get()};
  fill_avro(&generic.value, parts_->types.front(), parse_avro_json(json), 0);
  size_t size = 0;
  check_avro(avro_value_sizeof(&generic.value, &size));
  std::string bytes(size, '\0');
  const std::unique_ptr<avro_writer_t_, void (*)(avro_writer_t)> output{avro_writer_memory(bytes.data(), size),
                                                                        avro_writer_free};
  check_avro(avro_value_write(output.get(), &generic.value));
  return bytes;
}

std::string AvroSchema::decode(std::string_view bytes, const AvroSchema& writer) const {
  GenericValue generic{writer.parts_->generic.get()};
  const std::unique_ptr<avro_reader_t_, void (*)(avro_reader_t)> input{avro_reader_memory(bytes.data(), bytes.size()),
                                                                       avro_reader_free};
  check_avro(avro_value_read(input.get(), &generic.value));
  return print_avro_json(resolve_avro(&generic.value, parts_->types.front(), writer.parts_->types.front(), 0));
}

std::optional<std::string> AvroSchema::why_cannot_read(const AvroSchema& writer) const {
  return avro_mismatch(parts_->types.front(), writer.parts_->types.front());
}

std::string AvroSchema::make_up(std::string_view text, int64_t number) const {
  return print_avro_json(AvroInventor{std::string{text}, number}.invent(parts_->types.front(), 0));
}

}  // namespace klamm::clients
