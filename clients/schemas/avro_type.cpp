#include "clients/schemas/avro_type.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "clients/common/client_error.h"

namespace klamm::clients {
namespace {

using AvroKind = AvroType::Kind;

constexpr size_t max_fixed_size = 1 << 20;

// In the order of the enumeration.
constexpr std::string_view avro_kind_names[] = {"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                                "string", "record",  "enum", "array", "map",   "fixed",  "union"};

std::string without_namespace(const std::string& name) { return name.substr(name.rfind('.') + 1); }

bool is_named(AvroKind kind) {
  return kind == AvroKind::record || kind == AvroKind::enumeration || kind == AvroKind::fixed;
}

class AvroTypeParser {
 public:
  std::deque<AvroType> types;

  const AvroType* parse(const nlohmann::json& schema, const std::string& space) {
    const std::string word =
        schema.is_array() ? "union" : (schema.is_object() ? schema.at("type") : schema).get<std::string>();
    const auto* const known = std::ranges::find(avro_kind_names, word);
    if (known == std::end(avro_kind_names)) return named(word, space);

    AvroType& type = types.emplace_back(AvroType{static_cast<AvroKind>(known - avro_kind_names), word});
    const std::string inner_space = is_named(type.kind) ? declare(type, schema, space) : space;
    switch (type.kind) {
      case AvroKind::record:
        for (const nlohmann::json& field : schema.at("fields")) {
          if (std::ranges::count(type.fields, field.at("name").get<std::string>(), &AvroType::Field::name) > 0) {
            throw ClientError{Failure::serialization, type.name + " has two fields " + field.at("name").dump()};
          }
          type.fields.push_back(parse_field(field, inner_space));
        }
        break;
      case AvroKind::enumeration:
        schema.at("symbols").get_to(type.symbols);
        if (schema.contains("default")) type.default_symbol = schema.at("default").get<std::string>();
        break;
      case AvroKind::array: type.members = {parse(schema.at("items"), space)}; break;
      case AvroKind::map: type.members = {parse(schema.at("values"), space)}; break;
      case AvroKind::fixed:
        schema.at("size").get_to(type.size);
        if (type.size == 0 || type.size > max_fixed_size) {
          throw ClientError{Failure::serialization,
                            "the size of " + type.name + " must be from 1 to the limit of 1 MiB"};
        }
        break;
      case AvroKind::either:
        for (const nlohmann::json& branch : schema) type.members.push_back(parse(branch, space));
        check_union(type);
        break;
      default: break;
    }
    return &type;
  }

 private:
  static std::string qualified(const std::string& name, const std::string& space) {
    return name.find('.') != std::string::npos || space.empty() ? name : space + "." + name;
  }

  static void check_union(const AvroType& type) {
    const auto is_union = [](const AvroType* branch) { return branch->kind == AvroKind::either; };
    if (type.members.empty() || std::ranges::any_of(type.members, is_union)) {
      throw ClientError{Failure::serialization, "a union needs a branch, and no branch may be a union"};
    }
  }

  const AvroType* named(const std::string& name, const std::string& space) const {
    auto found = by_name_.find(qualified(name, space));
    if (found == by_name_.end()) found = by_name_.find(name);
    if (found == by_name_.end()) throw ClientError{Failure::serialization, "there is no type " + name};
    return found->second;
  }

  // Returns the namespace of what is inside the type.
  std::string declare(AvroType& type, const nlohmann::json& schema, const std::string& space) {
    const std::string full_name = qualified(schema.at("name"), schema.value("namespace", space));
    by_name_[full_name] = &type;
    type.name = without_namespace(full_name);
    for (const std::string& alias : schema.value("aliases", std::vector<std::string>{})) {
      type.aliases.push_back(without_namespace(alias));
    }
    return full_name == type.name ? "" : full_name.substr(0, full_name.rfind('.'));
  }

  AvroType::Field parse_field(const nlohmann::json& schema, const std::string& space) {
    AvroType::Field field{schema.at("name"), schema.value("aliases", std::vector<std::string>{})};
    field.type = parse(schema.at("type"), space);
    if (schema.contains("default")) field.default_json = schema.at("default").dump();
    return field;
  }

  std::map<std::string, const AvroType*> by_name_;
};

bool is_same_kind_and_name(const AvroType& reader, const AvroType& writer) {
  return reader.kind == writer.kind && reader.size == writer.size &&
         (reader.name == writer.name || std::ranges::count(reader.aliases, writer.name) > 0);
}

bool is_promotion(AvroKind reader, AvroKind writer) {
  const auto is_text = [](AvroKind kind) { return kind == AvroKind::bytes || kind == AvroKind::string; };
  return (writer >= AvroKind::int32 && writer < reader && reader <= AvroKind::float64) ||
         (is_text(reader) && is_text(writer));
}

class AvroComparison {
 public:
  std::optional<std::string> mismatch(const AvroType& reader, const AvroType& writer) {
    if (writer.kind == AvroKind::either) {
      for (const AvroType* branch : writer.members) {
        if (auto why = mismatch(reader, *branch)) return why;
      }
      return std::nullopt;
    }
    const AvroType* match = match_avro_type(reader, writer);
    if (!match) return writer.name + " cannot be read as " + reader.name;
    if (match->kind == AvroKind::record) return record_mismatch(*match, writer);
    if (!match->members.empty()) return mismatch(*match->members.front(), *writer.members.front());
    for (const std::string& symbol : writer.symbols) {
      if (!match->default_symbol && std::ranges::count(match->symbols, symbol) == 0) {
        return match->name + " has no symbol " + symbol;
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> record_mismatch(const AvroType& reader, const AvroType& writer) {
    // A record may contain itself.
    const std::pair pair{&reader, &writer};
    if (std::ranges::count(compared_, pair) > 0) return std::nullopt;
    compared_.push_back(pair);
    for (const AvroType::Field& field : reader.fields) {
      const int position = writer.position_of(field);
      if (position < 0 && !field.default_json) return "field " + field.name + " is not written and has no default";
      if (position < 0) continue;
      if (const auto why = mismatch(*field.type, *writer.fields[position].type))
        return "field " + field.name + ": " + *why;
    }
    return std::nullopt;
  }

  std::vector<std::pair<const AvroType*, const AvroType*>> compared_;
};

}  // namespace

int AvroType::position_of(const Field& readers) const {
  auto found = std::ranges::find(fields, readers.name, &Field::name);
  if (found == fields.end()) found = std::ranges::find_first_of(fields, readers.aliases, {}, &Field::name);
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

std::deque<AvroType> parse_avro_types(std::string_view json) {
  AvroTypeParser parser;
  try {
    parser.parse(nlohmann::json::parse(json), "");
  } catch (const nlohmann::json::exception& error) {
    throw ClientError{Failure::serialization, error.what()};
  }
  return std::move(parser.types);
}

const AvroType* match_avro_type(const AvroType& reader, const AvroType& writer) {
  const std::vector<const AvroType*> candidates =
      reader.kind == AvroKind::either ? reader.members : std::vector{&reader};
  for (const AvroType* candidate : candidates) {
    if (is_same_kind_and_name(*candidate, writer)) return candidate;
  }
  for (const AvroType* candidate : candidates) {
    if (is_promotion(candidate->kind, writer.kind)) return candidate;
  }
  return nullptr;
}

std::optional<std::string> avro_mismatch(const AvroType& reader, const AvroType& writer) {
  return AvroComparison{}.mismatch(reader, writer);
}

}  // namespace klamm::clients
