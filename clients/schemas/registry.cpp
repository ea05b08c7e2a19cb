// A request is a connection of its own, with one frame of JSON each way.
#include "clients/schemas/registry.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <nlohmann/json.hpp>

#include "clients/consumer/consumer.h"
#include "clients/producer/producer.h"
#include "protocol/rpc/framing.h"

namespace klamm::clients {
namespace {

using RegistryJson = nlohmann::json;

constexpr sim::Duration registry_patience = 60s;
constexpr size_t max_registry_frame_bytes = 16 << 20;

void send_json(sim::Socket& socket, const RegistryJson& message) {
  sim::ByteBuffer frame;
  frame.extend(sizeof(int32_t));
  frame.append(sim::as_bytes(message.dump(-1, ' ', false, RegistryJson::error_handler_t::replace)));
  socket.send(protocol::finish_frame(frame));
}

// Sends the request, if any, and waits for a message. Gives no object if none comes.
RegistryJson exchange_json(sim::Host& host, sim::Socket& socket, const RegistryJson* request, sim::Signal& news) {
  const sim::Instant deadline = host.now() + registry_patience;
  socket.notify(&news);
  protocol::FrameReader frames{max_registry_frame_bytes};
  for (;;) {
    if (request && socket.state() == sim::SocketState::open) send_json(socket, *std::exchange(request, nullptr));
    try {
      if (const std::optional<sim::Bytes> frame = frames.next(socket))
        return RegistryJson::parse(frame->text(), nullptr, false);
    } catch (const protocol::MalformedMessage&) {
      return {};
    }
    const bool alive = socket.state() == sim::SocketState::connecting || socket.state() == sim::SocketState::open;
    if (!alive || !news.wait_for(deadline - host.now(), sim::TimerKind::deadline)) return {};
  }
}

RegistryJson ask_registry(sim::Host& host, const sim::Address& registry, const RegistryJson& request) {
  sim::Signal news{host};
  sim::Socket socket = host.connect(registry);
  RegistryJson answer = exchange_json(host, socket, &request, news);
  if (!answer.is_object()) throw ClientError{Failure::serialization, "the schema registry does not answer"};
  if (answer.contains("error")) throw ClientError{Failure::serialization, answer["error"]};
  return answer;
}

std::optional<std::string> incompatibility(Compatibility level, const AvroSchema& latest, const AvroSchema& proposed) {
  if (level == Compatibility::backward || level == Compatibility::full) {
    if (const auto why = proposed.why_cannot_read(latest)) return "the schema is not backward compatible: " + *why;
  }
  if (level == Compatibility::forward || level == Compatibility::full) {
    if (const auto why = latest.why_cannot_read(proposed)) return "the schema is not forward compatible: " + *why;
  }
  return std::nullopt;
}

ClientConfig with_settings(ClientConfig config, std::initializer_list<std::pair<const char*, const char*>> settings) {
  for (const auto& [name, value] : settings) config.settings.set(name, value);
  return config;
}

// It knows only what it has read from the topic, its own writes included.
class SchemaStore {
 public:
  SchemaStore(sim::Host& host, const RegistryOptions& options)
      : host_(host),
        compatibility_(options.compatibility),
        producer_(host, with_settings(options.producer, {{"acks", "all"}})),
        consumer_(host, with_settings(options.consumer,
                                      {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}})),
        writing_(host) {
    consumer_.assign({partition_});
  }

  void catch_up() {
    const sim::Instant deadline = host_.now() + registry_patience;
    const protocol::Offset end = consumer_.end_offset(partition_);
    while (consumer_.position(partition_) < end) {
      if (host_.now() >= deadline) throw ClientError{Failure::timeout, "the registry cannot read its topic"};
      for (const ConsumerRecord& record : consumer_.poll(1s)) apply(record.value.value_or(""));
    }
  }

  RegistryJson answer(const RegistryJson& request) {
    try {
      if (request.contains("subject")) {
        return {{"id", id_of(request.at("subject"), AvroSchema{request.at("schema").get<std::string>()})}};
      }
      const auto found = schemas_.find(request.at("id"));
      if (found == schemas_.end()) return {{"error", "the registry has no schema " + request.at("id").dump()}};
      return {{"schema", found->second.text()}};
    } catch (const ClientError& error) {
      return {{"error", error.what()}};
    } catch (const RegistryJson::exception& error) {
      return {{"error", error.what()}};
    }
  }

 private:
  // Anyone can write to the topic, so what is not a schema is passed over.
  void apply(std::string_view value) {
    try {
      const RegistryJson entry = RegistryJson::parse(value);
      const int32_t id = entry.at("id");
      schemas_.insert_or_assign(id, AvroSchema{entry.at("schema").get<std::string>()});
      subjects_[entry.at("subject")][entry.at("version")] = id;
    } catch (const std::exception& error) {
      host_.log(sim::LogLevel::warn, "a record of {} is no schema: {}", schemas_topic, error.what());
    }
  }

  std::optional<int32_t> find_in(const std::string& subject, const AvroSchema& schema) {
    for (const auto& [version, id] : subjects_[subject]) {
      if (schemas_.at(id).text() == schema.text()) return id;
    }
    return std::nullopt;
  }

  int32_t id_of(const std::string& subject, const AvroSchema& schema) {
    if (const auto known = find_in(subject, schema)) return *known;
    const std::lock_guard lock{writing_};
    catch_up();
    if (const auto known = find_in(subject, schema)) return *known;

    const std::map<int32_t, int32_t>& versions = subjects_[subject];
    if (!versions.empty()) {
      const auto why = incompatibility(compatibility_, schemas_.at(versions.rbegin()->second), schema);
      if (why) throw ClientError{Failure::serialization, *why};
    }
    const int32_t version = versions.empty() ? 1 : versions.rbegin()->first + 1;
    const auto same =
        std::ranges::find_if(schemas_, [&](const auto& other) { return other.second.text() == schema.text(); });
    const int32_t next_id = schemas_.empty() ? 1 : schemas_.rbegin()->first + 1;
    const int32_t id = same != schemas_.end() ? same->first : next_id;
    const RegistryJson key{{"keytype", "SCHEMA"}, {"subject", subject}, {"version", version}};
    const RegistryJson entry{{"subject", subject}, {"version", version}, {"id", id}, {"schema", schema.text()}};
    producer_.send({.topic = partition_.topic, .key = key.dump(), .value = entry.dump(), .partition = 0}).get();
    catch_up();
    if (!find_in(subject, schema)) throw ClientError{Failure::timeout, "the registry has not read the schema back"};
    return id;
  }

  sim::Host& host_;
  Compatibility compatibility_;
  protocol::TopicPartition partition_{std::string{schemas_topic}, 0};
  Producer producer_;
  Consumer consumer_;
  sim::Mutex writing_;
  std::map<int32_t, AvroSchema> schemas_;
  // The id of each version.
  std::map<std::string, std::map<int32_t, int32_t>> subjects_;
};

void serve_registry(sim::Host& host, const RegistryOptions& options) {
  SchemaStore store{host, options};
  for (;; host.sleep(1s)) {
    try {
      store.catch_up();
      break;
    } catch (const ClientError& error) {
      host.log(sim::LogLevel::warn, "{}", error.what());
    }
  }
  sim::Listener listener{host, registry_port};
  if (options.on_ready) options.on_ready();
  std::list<sim::Task> requests;
  for (;;) {
    const auto accepted = std::make_shared<sim::Socket>(listener.accept());
    requests.remove_if([](const sim::Task& task) { return !task.running(); });
    requests.push_back(host.spawn([&host, &store, accepted] {
      sim::Signal news{host};
      sim::Socket socket = std::move(*accepted);
      const RegistryJson request = exchange_json(host, socket, nullptr, news);
      if (request.is_object()) send_json(socket, store.answer(request));
    }));
  }
}

}  // namespace

void run_registry(sim::Host& host, const RegistryOptions& options) {
  const sim::Task service = host.spawn([&] { serve_registry(host, options); });
  host.wait_for_stop();
}

int32_t RegistryClient::id_of(const std::string& subject, const AvroSchema& schema) {
  const std::pair key{subject, schema.text()};
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  const int32_t id = ask_registry(host_, registry_, {{"subject", subject}, {"schema", schema.text()}}).at("id");
  return ids_[key] = id;
}

const AvroSchema& RegistryClient::schema(int32_t id) {
  if (const auto known = schemas_.find(id); known != schemas_.end()) return known->second;
  const std::string text = ask_registry(host_, registry_, {{"id", id}}).at("schema");
  return schemas_.try_emplace(id, text).first->second;
}

}  // namespace klamm::clients
