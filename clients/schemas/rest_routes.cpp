// The registry's REST routes, with the codes and key words of Confluent's errors, on which applications match.
#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "clients/schemas/schema_store.h"
#include "sim/text/words.h"

namespace klamm::clients {
namespace {

using RestJson = nlohmann::json;
using Deleted = SchemaStore::Deleted;

// The first three digits are the HTTP status.
enum RestCode : int {
  bad_request = 400,
  no_route = 404,
  incompatible = 409,
  unsupported = 422,
  no_subject = 40401,
  no_version = 40402,
  no_schema = 40403,
  subject_is_deleted = 40404,
  subject_not_deleted = 40405,
  version_is_deleted = 40406,
  version_not_deleted = 40407,
  no_level = 40408,
  invalid_schema = 42201,
  invalid_version = 42202,
  invalid_level = 42203,
  store_failed = 50001,
};

constexpr std::string_view was_soft_deleted = "was soft deleted.Set permanent=true to delete permanently";
constexpr std::string_view was_not_deleted = "was not deleted first before being permanently deleted";

struct RestRefusal {
  RestCode code;
  std::string message;
};

[[noreturn]] void refuse_schema(std::string_view why) {
  throw RestRefusal{invalid_schema, fmt::format("Invalid schema: {}", why)};
}

std::string text_of(const RestJson& json) { return json.dump(-1, ' ', true, RestJson::error_handler_t::replace); }

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return plain;
}

// 0 unless it is a number from 1.
int32_t positive_number(std::string_view text) {
  int32_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? std::max(number, 0) : 0;
}

class RestCall {
 public:
  RestCall(SchemaStore& store, std::string_view request) : store_(store) {
    const std::string_view line = request.substr(0, request.find('\n'));
    body_ = request.substr(std::min(line.size() + 1, request.size()));
    method_ = line.substr(0, line.find(' '));
    const std::string_view target = line.substr(std::min(method_.size() + 1, line.size()));
    const std::string_view path = target.substr(0, target.find('?'));
    for (const std::string_view part : split(path, '/')) path_.push_back(percent_decoded(part));
    query_ = split(target.substr(std::min(path.size() + 1, target.size())), '&');
  }

  RestJson answer() {
    if (asks("deleted") || asks("deletedOnly")) throw RestRefusal{unsupported, "deleted versions cannot be listed"};
    if (is("GET /subjects")) return store_.subjects();
    if (is("GET /subjects/*/versions")) return numbers_of(live_versions(path_[1]));
    if (is("POST /subjects/*/versions")) return register_schema();
    if (is("GET /subjects/*/versions/*")) return describe(version_in(path_[1], path_[3]));
    if (is("GET /subjects/*/versions/*/schema")) return plain_schema(id_at(version_in(path_[1], path_[3])));
    if (is("POST /subjects/*")) return look_up();
    if (is("DELETE /subjects/*")) return delete_subject();
    if (is("DELETE /subjects/*/versions/*")) return delete_version();
    if (is("GET /schemas/types")) return RestJson::array({"AVRO"});
    if (is("GET /schemas/ids/*")) return {{"schema", schema_with(positive_number(path_[2])).text()}};
    if (is("GET /schemas/ids/*/schema")) return plain_schema(positive_number(path_[2]));
    if (is("GET /schemas/ids/*/versions") || is("GET /schemas/ids/*/subjects")) return uses(positive_number(path_[2]));
    if (is("POST /compatibility/subjects/*/versions")) return check(std::nullopt);
    if (is("POST /compatibility/subjects/*/versions/*")) return check_version();
    if (is("GET /config") || is("GET /config/*")) return level();
    if (is("PUT /config") || is("PUT /config/*")) return set_level();
    if (is("DELETE /config") || is("DELETE /config/*")) return unset_level();
    if (is("GET /mode")) return {{"mode", "READWRITE"}};
    throw RestRefusal{no_route, "Klamm's schema registry does not support this route"};
  }

 private:
  bool is(std::string_view route) const {
    const std::vector<std::string_view> parts = split(route, '/');
    const auto fits = [](std::string_view part, const std::string& given) { return part == "*" || part == given; };
    return parts.front() == method_ && std::equal(parts.begin() + 1, parts.end(), path_.begin(), path_.end(), fits);
  }

  bool asks(const std::string& flag) const {
    return std::ranges::any_of(query_,
                               [&](std::string_view each) { return equal_ignoring_case(each, flag + "=true"); });
  }

  RestJson body() const {
    RestJson json = RestJson::parse(body_, nullptr, false);
    if (!json.is_object()) throw RestRefusal{bad_request, "the body is not a JSON object"};
    return json;
  }

  AvroSchema posted_schema() const {
    RestJson posted = body();
    if (!posted["schemaType"].is_null() && posted["schemaType"] != "AVRO")
      refuse_schema("Klamm's schema registry supports only Avro");
    for (const char* key : {"references", "ruleSet", "metadata"}) {
      if (!posted[key].empty()) refuse_schema(fmt::format("'{}' is not supported", key));
    }
    if (!posted["schema"].is_string()) refuse_schema("'schema' needs the schema, as a JSON string");
    try {
      return AvroSchema{posted["schema"].get<std::string>()};
    } catch (const ClientError& error) {
      refuse_schema(error.what());
    }
  }

  static std::vector<int32_t> numbers_of(const SchemaStore::Versions& versions) {
    std::vector<int32_t> numbers;
    numbers.reserve(versions.size());
    for (const auto& [version, id] : versions) numbers.push_back(version);
    return numbers;
  }

  SchemaStore::Versions live_versions(const std::string& subject) const {
    SchemaStore::Versions versions = store_.versions(subject);
    if (versions.empty()) throw RestRefusal{no_subject, fmt::format("Subject '{}' not found.", subject)};
    return versions;
  }

  // None for the latest.
  static std::optional<int32_t> version_named(const std::string& text) {
    if (equal_ignoring_case(text, "latest") || text == "-1") return std::nullopt;
    if (positive_number(text) > 0) return positive_number(text);
    throw RestRefusal{
        invalid_version,
        fmt::format("The specified version '{}' is not a valid version id. Give a number from 1, or 'latest'", text)};
  }

  static int32_t version_among(const SchemaStore::Versions& versions, int32_t version) {
    if (!versions.contains(version)) throw RestRefusal{no_version, fmt::format("Version {} not found.", version)};
    return version;
  }

  int32_t version_in(const std::string& subject, const std::string& text) const {
    const std::optional<int32_t> version = version_named(text);
    const SchemaStore::Versions versions = live_versions(subject);
    return version_among(versions, version.value_or(versions.rbegin()->first));
  }

  int32_t id_at(int32_t version) const { return store_.versions(path_[1]).at(version); }

  const AvroSchema& schema_with(int32_t id) const {
    const AvroSchema* schema = store_.schema(id);
    if (schema == nullptr) throw RestRefusal{no_schema, fmt::format("Schema {} not found", id)};
    return *schema;
  }

  RestJson plain_schema(int32_t id) const { return RestJson::parse(schema_with(id).text()); }

  RestJson describe(int32_t version) const {
    const int32_t id = id_at(version);
    return {{"subject", path_[1]}, {"version", version}, {"id", id}, {"schema", schema_with(id).text()}};
  }

  RestJson register_schema() {
    const AvroSchema schema = posted_schema();
    try {
      return {{"id", store_.id_of(path_[1], schema)}};
    } catch (const ClientError&) {
      if (const auto why = store_.incompatibility(path_[1], schema)) {
        throw RestRefusal{
            incompatible,
            fmt::format(
                "Schema being registered is incompatible with an earlier schema for subject \"{}\", details: [{}]",
                path_[1], *why)};
      }
      throw;
    }
  }

  RestJson look_up() const {
    live_versions(path_[1]);
    const std::optional<int32_t> version = store_.version_of(path_[1], posted_schema());
    if (!version) throw RestRefusal{no_schema, "Schema not found"};
    return describe(*version);
  }

  RestJson uses(int32_t wanted) const {
    schema_with(wanted);
    RestJson list = RestJson::array();
    for (const std::string& subject : store_.subjects()) {
      for (const auto& [version, id] : store_.versions(subject)) {
        if (id != wanted) continue;
        list.push_back(path_[3] == "subjects" ? RestJson(subject)
                                              : RestJson{{"subject", subject}, {"version", version}});
      }
    }
    return list;
  }

  RestJson delete_subject() {
    const std::string& subject = path_[1];
    if (!asks("permanent")) {
      if (store_.versions(subject).empty() && !store_.versions(subject, Deleted::yes).empty())
        throw RestRefusal{subject_is_deleted, fmt::format("Subject '{}' {}", subject, was_soft_deleted)};
      std::vector<int32_t> numbers = numbers_of(live_versions(subject));
      for (const int32_t version : numbers) store_.delete_version(subject, version);
      return numbers;
    }
    if (!store_.versions(subject).empty())
      throw RestRefusal{subject_not_deleted, fmt::format("Subject '{}' {}", subject, was_not_deleted)};
    std::vector<int32_t> numbers = numbers_of(store_.versions(subject, Deleted::yes));
    if (numbers.empty()) live_versions(subject);
    for (const int32_t version : numbers) store_.purge_version(subject, version);
    return numbers;
  }

  RestJson delete_version() {
    const std::string& subject = path_[1];
    const auto refusal = [&](RestCode code, int32_t version, std::string_view words) {
      return RestRefusal{code, fmt::format("Subject '{}' Version {} {}", subject, version, words)};
    };
    if (const int32_t number = positive_number(path_[3]); store_.versions(subject, Deleted::yes).contains(number)) {
      if (!asks("permanent")) throw refusal(version_is_deleted, number, was_soft_deleted);
      store_.purge_version(subject, number);
      return number;
    }
    const int32_t version = version_in(subject, path_[3]);
    if (asks("permanent")) throw refusal(version_not_deleted, version, was_not_deleted);
    store_.delete_version(subject, version);
    return version;
  }

  RestJson check(std::optional<int32_t> version) const {
    const std::optional<std::string> why = store_.incompatibility(path_[2], posted_schema(), version);
    RestJson answer{{"is_compatible", !why}};
    if (asks("verbose")) answer["messages"] = why ? RestJson::array({*why}) : RestJson::array();
    return answer;
  }

  // Anything is compatible with the latest version of a subject that has none.
  RestJson check_version() const {
    const SchemaStore::Versions versions = store_.versions(path_[2]);
    const std::optional<int32_t> version = version_named(path_[4]);
    if (version) return check(version_among(versions, *version));
    return check(versions.empty() ? std::nullopt : std::optional{versions.rbegin()->first});
  }

  std::string configured_subject() const { return path_.size() > 1 ? path_[1] : ""; }

  RestJson level() const {
    const std::string subject = configured_subject();
    if (!subject.empty() && !store_.own_level(subject) && !asks("defaultToGlobal"))
      throw RestRefusal{no_level,
                        fmt::format("Subject '{}' does not have subject-level compatibility configured", subject)};
    return {{"compatibilityLevel", store_.level(subject).name()}};
  }

  RestJson set_level() {
    RestJson posted = body();
    const RestJson& name = posted["compatibility"];
    const auto wanted = CompatibilityLevel::named(name.is_string() ? name.get<std::string>() : "");
    if (!wanted)
      throw RestRefusal{invalid_level,
                        "Invalid compatibility level. Give one such as BACKWARD, FULL_TRANSITIVE or NONE"};
    store_.set_level(configured_subject(), wanted);
    return {{"compatibility", wanted->name()}};
  }

  RestJson unset_level() {
    RestJson before = level();
    store_.set_level(configured_subject(), std::nullopt);
    return before;
  }

  SchemaStore& store_;
  std::string_view method_;
  std::vector<std::string> path_;
  std::vector<std::string_view> query_;
  std::string_view body_;
};

}  // namespace

RestAnswer rest_error(int code, std::string_view message) {
  return {code >= 1000 ? code / 100 : code, text_of({{"error_code", code}, {"message", message}})};
}

RestAnswer answer_by_rest(SchemaStore& store, std::string_view request) {
  try {
    return {200, text_of(RestCall{store, request}.answer())};
  } catch (const RestRefusal& refusal) {
    return rest_error(refusal.code, refusal.message);
  } catch (const ClientError& error) {
    return rest_error(store_failed, error.what());
  } catch (const RestJson::exception&) {
    return rest_error(bad_request, "the subject is not valid UTF-8");
  }
}

}  // namespace klamm::clients
