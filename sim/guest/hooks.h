// How a host's programs are tied to the rest of a scenario. Any of these may be empty.
#pragma once

#include <memory>

#include "sim/guest/output.h"
#include "sim/socket.h"

namespace klamm::sim::guest {

// Follows one connection of a program. Its functions may publish events.
class Conversation {
 public:
  virtual ~Conversation() = default;

  // Passes on what the program has written, in pieces of its choice.
  virtual void forward(ByteSpan bytes, Socket& socket) = 0;
  // The next piece for the program to read, or nothing. It must publish no event.
  virtual Bytes receive(Socket& socket) { return socket.receive(); }
  // The program has read the whole of a piece that the peer sent.
  virtual void heard(const Bytes& piece) = 0;
  virtual void closed() = 0;
};

// The port of the network on which a socket listens that is bound to 127.0.0.1. No other host can dial it.
constexpr int32_t private_port(int32_t port) { return port + 65536; }

using NameTable = std::vector<std::pair<std::string, HostId>>;

// A program has made, written, synced, cut, renamed or removed a file or folder, or has tried to.
struct FileChange {
  Call call;
  std::string_view path;      // absolute
  std::string_view new_path;  // of a rename
  int error;                  // an errno, or 0
};

struct Hooks {
  // For a connection that it has made to that port, and one that it has accepted on it. They may give null.
  using Follow = std::function<std::unique_ptr<Conversation>(const Socket&, int32_t port)>;
  Follow follow{};
  Follow follow_accepted{};
  std::function<void(const FileChange&)> on_file_change{};
  // All its threads wait.
  std::function<void()> on_idle{};
  Output::OnLine on_line{};
  std::function<NameTable()> names{};  // that hosts have besides their own
  // It has looked up a name, or dialled an address, that no host has.
  std::function<void(std::string_view name)> on_unknown_host{};
  // It has dialled its own host where nothing listens.
  std::function<void(int32_t port)> on_refused_locally{};
};

}  // namespace klamm::sim::guest
