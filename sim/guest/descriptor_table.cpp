#include "sim/guest/descriptor_table.h"

#include <algorithm>

namespace klamm::sim::guest {

DescriptorTable::DescriptorTable(World& world, Host& host, Channel& channel, Signal& changed, TcpSocket::Follow follow)
    : world_(world), host_(host), channel_(channel), changed_(changed), follow_(std::move(follow)) {}

int64_t DescriptorTable::add(std::shared_ptr<Description> description, int number) {
  if (number < 0) {
    number = first_simulated;
    while (entries_.contains(number)) ++number;
  }
  if (number >= descriptor_limit) return -EMFILE;
  close(number);
  entries_[number] = {std::move(description)};
  return number;
}

void DescriptorTable::close(int number) {
  const auto entry = entries_.extract(number);
  channel_.descriptors[number] = {};
  if (entry && entry.mapped().description.use_count() == 1) entry.mapped().description->close();
}

void DescriptorTable::close_the_rest() {
  while (!entries_.empty() && entries_.rbegin()->first >= first_file) close(entries_.rbegin()->first);
}

int64_t DescriptorTable::open(Kind kind, bool blocking, uint64_t value) {
  const auto add_new = [&](std::shared_ptr<Description> description) {
    description->blocking = blocking;
    return add(std::move(description));
  };
  if (kind == Kind::socket) return add_new(std::make_shared<TcpSocket>(world_, host_, changed_, listening_ports_));
  if (kind == Kind::entropy) return add_new(make_entropy(channel_.entropy));
  if (kind != Kind::pipe && kind != Kind::pair) return add_new(make_counter(kind, value));
  const auto forth = std::make_shared<Pipe>();
  const auto back = kind == Kind::pair ? std::make_shared<Pipe>() : nullptr;
  const int64_t first = add_new(make_pipe_end(forth, back));
  const int64_t second = add_new(make_pipe_end(back, forth));
  if (second < 0 && first >= 0) close(static_cast<int>(first));
  return second < 0 ? second : both(static_cast<int>(first), static_cast<int>(second));
}

int64_t DescriptorTable::serve(ByteSpan data) {
  const auto [first, second, third] = channel_.arguments;
  if (channel_.call == Call::open) return open(static_cast<Kind>(first), second != 0, third);
  const auto found = entries_.find(static_cast<int>(first));
  if (found == entries_.end()) return -EBADF;
  Description& description = *found->second.description;
  switch (channel_.call) {
    case Call::duplicate: return add(found->second.description, static_cast<int>(second));
    case Call::close: close(found->first); return 0;
    case Call::set_blocking: description.blocking = second != 0; return 0;
    case Call::read: return description.read({channel_.data(), std::min<size_t>(second, transfer_bytes)}, third != 0);
    case Call::write: return description.write(data);
    case Call::unread: return static_cast<int64_t>(description.unread());
    case Call::shut_down: return description.shut_down(static_cast<int>(second));
    default: break;
  }
  if (description.kind == Kind::socket) return serve_socket(static_cast<TcpSocket&>(description));
  return channel_.call == Call::error ? 0 : -ENOTSOCK;
}

int64_t DescriptorTable::serve_socket(TcpSocket& socket) {
  const int64_t second = channel_.arguments[1];
  switch (channel_.call) {
    case Call::connect: return socket.connect(second, static_cast<int32_t>(channel_.arguments[2]), follow_);
    case Call::bind: return socket.bind(static_cast<int32_t>(second));
    case Call::listen: return socket.listen();
    case Call::endpoint: return socket.endpoint(second != 0);
    case Call::error: return socket.error();
    case Call::accept: {
      const std::shared_ptr<TcpSocket> accepted = socket.accept();
      if (!accepted) return -EAGAIN;
      accepted->blocking = second != 0;
      return add(accepted);
    }
    default: return -ENOSYS;
  }
}

bool DescriptorTable::publish() {
  bool changed = false;
  for (auto& [number, entry] : entries_) {
    Description& description = *entry.description;
    DescriptorState& known = channel_.descriptors[number];
    DescriptorState state{description.kind, description.blocking, description.ready(), known.edges};
    const bool has_arrivals = std::exchange(entry.arrivals, description.arrivals()) != description.arrivals();
    if ((state.ready & ~known.ready) != 0 || has_arrivals) ++state.edges;
    changed = std::exchange(known, state) != state || changed;
  }
  return changed;
}

}  // namespace klamm::sim::guest
