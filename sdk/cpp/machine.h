// A host that runs a user's function, and what the checker must be told about the clients on it.
#pragma once

#include "klamm/world.h"
#include "scenarios/model/client_spec.h"
#include "scenarios/run/world/cluster.h"
#include "sdk/cpp/store_log.h"

namespace klamm::sdk {

class Machine {
 public:
  // Adds the host to the world, and starts it.
  Machine(Session& session, const std::string& name, World::Main main, bool is_service);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  Session& session() const { return session_; }
  sim::Host& host() const { return *host_; }
  bool is_service() const { return is_service_; }
  StoreLog& store(const std::string& name) { return stores_.try_emplace(name, *host_, name).first->second; }

  // Checks a client's settings, fills them in, and declares it. Call it just before making the client.
  clients::ClientConfig introduce(protocol::Scope scope, const Config& config, const ClientOptions& options,
                                  bool shares = false);
  // Tells the checker what a consumer's group must read.
  void expect_to_read(const clients::ClientConfig& consumer, const std::vector<std::string>& topics,
                      const std::vector<TopicPartition>& partitions);
  // Changes how many polled records the application is at work on. Destructors must not publish it.
  void hold(int64_t more_records) { backlog_ += more_records; }
  void publish_backlog();

 private:
  void run(sim::Host& host);

  Session& session_;
  World::Main main_;
  bool is_service_;
  sim::Host* host_ = nullptr;
  std::map<std::string, StoreLog> stores_;
  std::optional<std::pair<protocol::Rules, std::string>> declared_;  // the release and the group
  int64_t backlog_ = 0;
  int64_t published_backlog_ = 0;
};

}  // namespace klamm::sdk
