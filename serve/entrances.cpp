#include "serve/entrances.h"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "scenarios/model/in_effect.h"

namespace klamm::serve {

Entrances::Folder::~Folder() {
  std::error_code ignored;
  if (!path.empty()) std::filesystem::remove_all(path, ignored);
}

Entrances::Entrances(const scenarios::Scenario& scenario, const Ports& ports, sim::live::Sockets& sockets)
    : sockets_(sockets) {
  if (!has_security(scenario)) return;
  names_ = {"localhost", "127.0.0.1", "::1", ports.listen};
  if (!ports.advertised_host.empty()) names_.push_back(ports.advertised_host);
  // Whoever knows the seed must not thereby have the keys of a real port.
  const std::vector<protocol::TlsFile> files = authority_.emplace(std::nullopt).files_for(certificate_names(scenario));
  certificate_ = files.front().text;
  try {
    write_files(files);
  } catch (const std::system_error& error) {
    throw scenarios::BadInput({"TMPDIR"}, "cannot write the certificates there: " + error.code().message());
  }
}

void Entrances::write_files(const std::vector<protocol::TlsFile>& files) {
  namespace fs = std::filesystem;
  std::string pattern = fs::absolute(fs::temp_directory_path()) / "klamm-tls-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category()};
  folder_.path = pattern;
  for (const protocol::TlsFile& file : files) {
    const fs::path path = folder_.path / file.name;
    if (!(std::ofstream{path} << file.text << std::flush)) throw std::system_error{errno, std::generic_category()};
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    if (!file.variable.empty()) variables_.emplace_back(file.variable, path);
  }
}

void Entrances::open(int64_t connection, const scenarios::ClusterSpec& cluster) {
  connections_.emplace(
      connection, Open{{cluster.security, cluster.settings, authority_ ? &*authority_ : nullptr, names_, connection}});
}

std::vector<Input> Entrances::take(int64_t connection, const sim::Bytes& bytes) {
  const auto found = connections_.find(connection);
  if (found == connections_.end()) return {};
  protocol::Entrance& entrance = found->second.entrance;
  std::vector<Input> inputs;
  if (sim::Bytes plain = entrance.from_client(bytes); !plain.empty()) {
    if (!std::exchange(found->second.is_identified, true) && entrance.principal() != protocol::anonymous_principal) {
      inputs.push_back({.kind = Input::Kind::certified,
                        .connection = connection,
                        .bytes = sim::Bytes::copy_of(entrance.principal())});
    }
    inputs.push_back({.kind = Input::Kind::bytes, .connection = connection, .bytes = std::move(plain)});
  }
  if (entrance.is_over()) entrance.close();
  transmit(connection, entrance.take_answer());
  if (entrance.is_over()) {
    for (Input& input : hang_up(connection)) inputs.push_back(std::move(input));
    sockets_.close(connection, sim::live::Parting::graceful);
  }
  return inputs;
}

std::vector<Input> Entrances::hang_up(int64_t connection) {
  std::vector<Input> inputs;
  if (const auto left = connections_.extract(connection)) {
    const protocol::Entrance& entrance = left.mapped().entrance;
    if (const auto fault = entrance.fault()) {
      inputs.push_back({.kind = Input::Kind::turned_away,
                        .connection = connection,
                        .number = static_cast<int64_t>(*fault),
                        .bytes = sim::Bytes::copy_of(entrance.client_id())});
    }
  }
  inputs.push_back({.kind = Input::Kind::hang_up, .connection = connection});
  return inputs;
}

void Entrances::transmit(int64_t connection, sim::Bytes bytes) {
  if (!bytes.empty()) sockets_.send(connection, std::move(bytes));
}

void Entrances::send(int64_t connection, sim::Bytes bytes) {
  if (const auto found = connections_.find(connection); found != connections_.end())
    transmit(connection, found->second.entrance.from_broker(std::move(bytes)));
}

void Entrances::close(int64_t connection, sim::live::Parting parting) {
  if (const auto left = connections_.extract(connection); left && parting == sim::live::Parting::graceful) {
    left.mapped().entrance.close();
    transmit(connection, left.mapped().entrance.take_answer());
  }
  sockets_.close(connection, parting);
}

}  // namespace klamm::serve
