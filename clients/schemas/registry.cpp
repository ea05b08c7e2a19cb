// A request is a connection of its own, with one frame of JSON each way.
#include "clients/schemas/registry.h"

#include <list>
#include <nlohmann/json.hpp>

#include "clients/schemas/schema_store.h"
#include "protocol/rpc/framing.h"

namespace klamm::clients {
namespace {

using RegistryJson = nlohmann::json;

constexpr sim::Duration registry_patience = 60s;
constexpr size_t max_rest_request_bytes = 1 << 20;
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

RegistryJson answer_in_json(SchemaStore& store, const RegistryJson& request) {
  try {
    if (request.contains("rest")) {
      const RestAnswer answer = answer_by_rest(store, request.at("rest").get<std::string>());
      return {{"status", answer.status}, {"json", answer.json}};
    }
    if (request.contains("subject")) {
      return {{"id", store.id_of(request.at("subject"), AvroSchema{request.at("schema").get<std::string>()})}};
    }
    const AvroSchema* schema = store.schema(request.at("id"));
    if (schema == nullptr) return {{"error", "the registry has no schema " + request.at("id").dump()}};
    return {{"schema", schema->text()}};
  } catch (const ClientError& error) {
    return {{"error", error.what()}};
  } catch (const RegistryJson::exception& error) {
    return {{"error", error.what()}};
  }
}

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
      if (request.is_object()) send_json(socket, answer_in_json(store, request));
    }));
  }
}

}  // namespace

void run_registry(sim::Host& host, const RegistryOptions& options) {
  const sim::Task service = host.spawn([&] { serve_registry(host, options); });
  host.wait_for_stop();
}

RestAnswer ask_registry_by_rest(sim::Host& host, const sim::Address& registry, const std::string& request) {
  if (request.size() > max_rest_request_bytes) return rest_error(413, "the request is past the limit of 1 MiB");
  try {
    const RegistryJson answer = ask_registry(host, registry, {{"rest", request}});
    return {answer.at("status"), answer.at("json")};
  } catch (const ClientError& error) {
    return rest_error(503, error.what());
  }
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
