#include "serve/registry_gateway.h"

#include "clients/schemas/registry.h"

namespace klamm::serve {
namespace {

constexpr sim::Duration registry_start_patience = 10s;

}  // namespace

void RegistryGateway::ask(int64_t connection, std::string request) {
  sim::World& world = topology_.simulation().world();
  if (host_ == nullptr) {
    host_ = &world.add_host("(registry client)", [this](sim::Host& host) { pass_on(host); });
    is_starting_ = world.find_host(clients::registry_host) == nullptr;
    if (is_starting_) topology_.launch_registry([this] { is_starting_ = false; });
  }
  requests_.emplace_back(connection, std::move(request));
  host_->start();
}

void RegistryGateway::pass_on(sim::Host& host) {
  const sim::Instant deadline = host.now() + registry_start_patience;
  while (is_starting_ && host.now() < deadline) host.sleep(5ms);
  for (; !requests_.empty(); requests_.pop_front()) {
    const auto& [connection, request] = requests_.front();
    const clients::RestAnswer answer =
        clients::ask_registry_by_rest(host, {std::string{clients::registry_host}, clients::registry_port}, request);
    outputs_.push_back({Output::Kind::reply, connection, sim::Bytes::copy_of(answer.json), answer.status});
  }
}

}  // namespace klamm::serve
