// A program's simulated descriptors, and the calls on them.
#pragma once

#include <map>

#include "sim/guest/tcp_socket.h"

namespace klamm::sim::guest {

class DescriptorTable {
 public:
  DescriptorTable(World& world, Host& host, Channel& channel, Signal& changed, TcpSocket::Follow follow);

  // With -1, under the lowest free number. Gives the number, or -EMFILE.
  int64_t add(std::shared_ptr<Description> description, int number = -1);
  // Answers the channel's call, from `open` on.
  int64_t serve(ByteSpan data);
  // As an exec does. The standard streams stay.
  void close_the_rest();
  // Brings the channel's states up to date, and says whether any changed.
  bool publish();
  bool listens() const { return !listening_ports_.empty(); }

 private:
  struct Entry {
    std::shared_ptr<Description> description;
    uint32_t arrivals = 0;
  };

  int64_t open(Kind kind, bool blocking, uint64_t value);
  void close(int number);
  int64_t serve_socket(TcpSocket& socket);

  World& world_;
  Host& host_;
  Channel& channel_;
  Signal& changed_;
  TcpSocket::Follow follow_;
  std::vector<int32_t> listening_ports_;
  std::map<int, Entry> entries_;
};

}  // namespace klamm::sim::guest
