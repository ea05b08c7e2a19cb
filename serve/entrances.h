// Between the brokers' real ports and the session. TLS ends here, and passwords and tokens go no further, so neither
// the session nor its recording holds a secret.
#pragma once

#include <filesystem>
#include <map>

#include "protocol/security/entrance.h"
#include "scenarios/model/scenario.h"
#include "serve/ports.h"
#include "serve/traffic.h"
#include "sim/live/sockets.h"

namespace klamm::serve {

class Entrances {
 public:
  // With `security`, it writes what clients need into a temporary folder, which lasts as long as it does. Throws
  // BadInput.
  Entrances(const scenarios::Scenario& scenario, const Ports& ports, sim::live::Sockets& sockets);

  // KLAMM_CA_FILE and the like, with their paths.
  const std::vector<std::pair<std::string, std::string>>& variables() const { return variables_; }
  // As PEM; empty without `security`.
  const std::string& certificate() const { return certificate_; }

  // `cluster` must outlive the connection.
  void open(int64_t connection, const scenarios::ClusterSpec& cluster);
  // Each gives what the session is to be told.
  std::vector<Input> take(int64_t connection, const sim::Bytes& bytes);
  std::vector<Input> hang_up(int64_t connection);

  void send(int64_t connection, sim::Bytes bytes);
  void close(int64_t connection, sim::live::Parting parting);

 private:
  struct Folder {
    Folder() = default;
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };
  struct Open {
    protocol::Entrance entrance;
    bool is_identified = false;
  };

  void write_files(const std::vector<protocol::TlsFile>& files);
  void transmit(int64_t connection, sim::Bytes bytes);

  sim::live::Sockets& sockets_;
  std::vector<std::string> names_;
  std::optional<protocol::Authority> authority_;
  Folder folder_;
  std::vector<std::pair<std::string, std::string>> variables_;
  std::string certificate_;
  std::map<int64_t, Open> connections_;
};

}  // namespace klamm::serve
