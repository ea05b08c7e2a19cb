#include "scenarios/programs/entrances.h"

#include <deque>

#include "protocol/security/entrance.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/real/properties.h"

namespace klamm::scenarios {
namespace {

class EntranceConversation final : public sim::guest::Conversation {
 public:
  using Tell = std::function<void(protocol::events::LoginFault)>;

  EntranceConversation(protocol::Entrance entrance, std::unique_ptr<Conversation> inside, Tell tell)
      : entrance_(std::move(entrance)), inside_(std::move(inside)), tell_(std::move(tell)) {}

  void forward(sim::ByteSpan bytes, sim::Socket& socket) override {
    if (entrance_.is_over()) return;
    sim::Bytes plain = entrance_.from_client(sim::Bytes::copy_of(bytes));
    if (!plain.empty()) {
      if (!std::exchange(is_identified_, true)) socket.identify(entrance_.principal());
      inside_ ? inside_->forward(plain.span(), socket) : socket.send(std::move(plain));
    }
    if (!entrance_.is_over()) return;
    tell_fault();
    // The broker then closes its end, which the program sees after the entrance's answer.
    socket.finish();
  }

  sim::Bytes receive(sim::Socket& socket) override {
    sim::Bytes plain;
    sim::Bytes piece = entrance_.take_answer();
    if (piece.empty()) {
      plain = socket.receive();
      piece = entrance_.from_broker(plain);
    }
    if (piece.empty() && socket.state() == sim::SocketState::ended) {
      entrance_.close();
      piece = entrance_.take_answer();
    }
    if (!piece.empty()) unheard_.push_back(std::move(plain));
    return piece;
  }

  void heard(const sim::Bytes& /*piece*/) override {
    const sim::Bytes plain = std::move(unheard_.front());
    unheard_.pop_front();
    if (inside_ && !plain.empty()) inside_->heard(plain);
  }

  void closed() override {
    tell_fault();
    if (inside_) inside_->closed();
  }

 private:
  void tell_fault() const {
    if (const auto fault = entrance_.fault()) tell_(*fault);
  }

  protocol::Entrance entrance_;
  std::unique_ptr<Conversation> inside_;
  Tell tell_;
  bool is_identified_ = false;
  std::deque<sim::Bytes> unheard_;  // what was in each piece; nothing in those of TLS's own
};

}  // namespace

ProgramEntrances::ProgramEntrances(const Scenario& scenario, world::Simulation& simulation)
    : scenario_(scenario), simulation_(simulation), logins_(scenario, simulation) {
  if (has_security(scenario)) authority_.emplace(simulation.world().seed());
}

void ProgramEntrances::equip(const ProgramSpec& program, sim::guest::Launch& launch) const {
  if (!authority_) return;
  std::vector<std::string> names = certificate_names(scenario_);
  if (!names.empty()) {
    std::erase(names, program.name);
    names.insert(names.begin(), program.name);
  }
  for (protocol::TlsFile& file : authority_->files_for(names)) {
    const std::string path = "/klamm/tls/" + file.name;
    if (!file.variable.empty()) launch.variables.emplace_back(file.variable, path);
    launch.files.emplace_back(path, std::move(file.text));
  }
}

std::unique_ptr<sim::guest::Conversation> ProgramEntrances::follow(const sim::Host& client, const sim::Socket& socket,
                                                                   int32_t port,
                                                                   const std::function<sim::guest::NameTable()>& names,
                                                                   std::unique_ptr<Conversation> inside) {
  const sim::Host& broker = simulation_.world().host(socket.peer());
  const world::Cluster* cluster = simulation_.cluster_of_broker(broker);
  if (cluster == nullptr || port != real::broker_port) return inside;
  std::vector<std::string> own_names;
  if (cluster->security().has_tls()) {
    own_names = {broker.name(), broker.public_address(port).host};
    for (const auto& [name, host] : names()) {
      if (host == broker.id()) own_names.push_back(name);
    }
  }
  return std::make_unique<EntranceConversation>(
      protocol::Entrance{cluster->security(), cluster->settings(), authority_ ? &*authority_ : nullptr, own_names,
                         socket.connection_id()},
      std::move(inside), [this, &client, cluster](protocol::events::LoginFault fault) {
        logins_.turned_away(client.name(), *cluster, fault);
      });
}

}  // namespace klamm::scenarios
