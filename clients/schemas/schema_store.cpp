#include "clients/schemas/schema_store.h"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "sim/text/words.h"

namespace klamm::clients {
namespace {

using StoredJson = nlohmann::json;

constexpr sim::Duration catch_up_patience = 60s;

ClientConfig with_settings(ClientConfig config, std::initializer_list<std::pair<const char*, const char*>> settings) {
  for (const auto& [name, value] : settings) config.settings.set(name, value);
  return config;
}

std::string version_key(const std::string& subject, int32_t version) {
  return StoredJson{{"keytype", "SCHEMA"}, {"subject", subject}, {"version", version}}.dump();
}

std::optional<std::string> clash(Compatibility level, const AvroSchema& earlier, const AvroSchema& proposed) {
  if (level == Compatibility::backward || level == Compatibility::full) {
    if (const auto why = proposed.why_cannot_read(earlier)) return "the schema is not backward compatible: " + *why;
  }
  if (level == Compatibility::forward || level == Compatibility::full) {
    if (const auto why = earlier.why_cannot_read(proposed)) return "the schema is not forward compatible: " + *why;
  }
  return std::nullopt;
}

}  // namespace

std::string CompatibilityLevel::name() const {
  constexpr std::string_view directions[] = {"NONE", "BACKWARD", "FORWARD", "FULL"};
  return std::string{directions[static_cast<size_t>(direction)]} + (transitive ? "_TRANSITIVE" : "");
}

std::optional<CompatibilityLevel> CompatibilityLevel::named(std::string_view name) {
  using enum Compatibility;
  for (const Compatibility direction : {none, backward, forward, full}) {
    for (const bool transitive : {false, direction != none}) {
      const CompatibilityLevel level{direction, transitive};
      if (equal_ignoring_case(level.name(), name)) return level;
    }
  }
  return std::nullopt;
}

SchemaStore::SchemaStore(sim::Host& host, const RegistryOptions& options)
    : host_(host),
      default_level_{options.compatibility},
      producer_(host, with_settings(options.producer, {{"acks", "all"}})),
      consumer_(host,
                with_settings(options.consumer, {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}})),
      writing_(host) {
  consumer_.assign({partition_});
}

void SchemaStore::catch_up() {
  const sim::Instant deadline = host_.now() + catch_up_patience;
  const protocol::Offset end = consumer_.end_offset(partition_);
  while (consumer_.position(partition_) < end) {
    if (host_.now() >= deadline) throw ClientError{Failure::timeout, "the registry cannot read its topic"};
    for (const ConsumerRecord& record : consumer_.poll(1s)) apply(record.key.value_or(""), record.value);
  }
}

// Anyone can write to the topic, so what makes no sense is passed over.
void SchemaStore::apply(std::string_view key, const std::optional<std::string_view>& value) {
  try {
    const StoredJson about = StoredJson::parse(key);
    const std::string subject = about.at("subject");
    if (about.at("keytype") == "CONFIG") {
      levels_.erase(subject);
      if (!value) return;
      const std::string name = StoredJson::parse(*value).at("compatibilityLevel");
      levels_.emplace(subject, CompatibilityLevel::named(name).value());
    } else if (!value) {
      subjects_[subject].erase(about.at("version").get<int32_t>());
    } else {
      const StoredJson entry = StoredJson::parse(*value);
      const int32_t id = entry.at("id");
      const int32_t version = about.at("version");
      if (id == INT32_MAX || version == INT32_MAX) throw std::out_of_range{"no number could follow it"};
      schemas_.insert_or_assign(id, AvroSchema{entry.at("schema").get<std::string>()});
      subjects_[subject].insert_or_assign(version, Entry{id, Deleted{entry.value("deleted", false)}});
    }
  } catch (const std::exception& error) {
    host_.log(sim::LogLevel::warn, "a record of {} is no schema: {}", schemas_topic, error.what());
  }
}

const AvroSchema* SchemaStore::schema(int32_t id) const {
  const auto found = schemas_.find(id);
  return found == schemas_.end() ? nullptr : &found->second;
}

std::vector<std::string> SchemaStore::subjects() const {
  std::vector<std::string> names;
  for (const auto& [name, entries] : subjects_) {
    if (!versions(name).empty()) names.push_back(name);
  }
  return names;
}

SchemaStore::Versions SchemaStore::versions(const std::string& subject, Deleted deleted) const {
  Versions ids;
  if (const auto found = subjects_.find(subject); found != subjects_.end()) {
    for (const auto& [version, entry] : found->second) {
      if (entry.deleted == deleted) ids.emplace(version, entry.id);
    }
  }
  return ids;
}

std::optional<int32_t> SchemaStore::version_of(const std::string& subject, const AvroSchema& schema) const {
  for (const auto& [version, id] : versions(subject)) {
    if (schemas_.at(id).text() == schema.text()) return version;
  }
  return std::nullopt;
}

std::optional<CompatibilityLevel> SchemaStore::own_level(const std::string& subject) const {
  const auto found = levels_.find(subject);
  return found == levels_.end() ? std::nullopt : std::optional{found->second};
}

CompatibilityLevel SchemaStore::level(const std::string& subject) const {
  return own_level(subject).value_or(own_level("").value_or(default_level_));
}

std::optional<std::string> SchemaStore::incompatibility(const std::string& subject, const AvroSchema& proposed,
                                                        std::optional<int32_t> version) const {
  const CompatibilityLevel wanted = level(subject);
  const Versions earlier = versions(subject);
  for (const auto& [number, id] : earlier) {
    const bool counts = version ? number == *version : wanted.transitive || number == earlier.rbegin()->first;
    if (!counts) continue;
    if (auto why = clash(wanted.direction, schemas_.at(id), proposed)) return why;
  }
  return std::nullopt;
}

void SchemaStore::write(const std::string& key, const std::optional<std::string>& value) {
  producer_.send({.topic = partition_.topic, .key = key, .value = value, .partition = partition_.partition}).get();
  catch_up();
}

void SchemaStore::write_version(const std::string& subject, int32_t version, const Entry& entry,
                                const AvroSchema& schema) {
  StoredJson value{{"subject", subject}, {"version", version}, {"id", entry.id}, {"schema", schema.text()}};
  if (entry.deleted == Deleted::yes) value["deleted"] = true;
  write(version_key(subject, version), value.dump());
}

int32_t SchemaStore::id_of(const std::string& subject, const AvroSchema& schema) {
  if (const auto known = version_of(subject, schema)) return subjects_[subject].at(*known).id;
  const std::lock_guard lock{writing_};
  catch_up();
  if (const auto known = version_of(subject, schema)) return subjects_[subject].at(*known).id;
  if (const auto why = incompatibility(subject, schema)) throw ClientError{Failure::serialization, *why};

  const std::map<int32_t, Entry>& entries = subjects_[subject];
  const auto same =
      std::ranges::find_if(schemas_, [&](const auto& other) { return other.second.text() == schema.text(); });
  const int32_t next_id = schemas_.empty() ? 1 : schemas_.rbegin()->first + 1;
  const int32_t id = same != schemas_.end() ? same->first : next_id;
  write_version(subject, entries.empty() ? 1 : entries.rbegin()->first + 1, {id, Deleted::no}, schema);
  if (!version_of(subject, schema)) throw ClientError{Failure::timeout, "the registry has not read the schema back"};
  return id;
}

void SchemaStore::delete_version(const std::string& subject, int32_t version) {
  const std::lock_guard lock{writing_};
  const Versions live = versions(subject);
  if (const auto found = live.find(version); found != live.end())
    write_version(subject, version, {found->second, Deleted::yes}, schemas_.at(found->second));
}

void SchemaStore::purge_version(const std::string& subject, int32_t version) {
  const std::lock_guard lock{writing_};
  write(version_key(subject, version), std::nullopt);
}

void SchemaStore::set_level(const std::string& subject, std::optional<CompatibilityLevel> level) {
  const std::lock_guard lock{writing_};
  write(StoredJson{{"keytype", "CONFIG"}, {"subject", subject}}.dump(),
        level ? std::optional{StoredJson{{"compatibilityLevel", level->name()}}.dump()} : std::nullopt);
}

}  // namespace klamm::clients
