#include "sim/guest/host_names.h"

#include <strings.h>

namespace klamm::sim::guest {
namespace {

using namespace std::string_view_literals;

// Of RFC 1035.
constexpr size_t header_bytes = 12;
constexpr std::string_view internet_address = "\0\1\0\1"sv;  // a question's type and class
constexpr char no_such_name = 3;

NameTable all_names(const World& world, const Hooks& hooks) {
  NameTable names;
  for (const auto& host : world.hosts()) names.emplace_back(host->name(), host->id());
  if (!hooks.names) return names;
  const NameTable further = hooks.names();
  names.insert(names.end(), further.begin(), further.end());
  return names;
}

}  // namespace

std::string hosts_file(const World& world, const Hooks& hooks) {
  std::string text = "127.0.0.1 localhost\n";
  const Network& network = world.network();
  for (const auto& [name, host] : all_names(world, hooks)) {
    if (!network.may_move(host)) text += fmt::format("{} {}\n", address_text(network.address_of(host)), name);
  }
  return text;
}

std::string answer_query(const World& world, const Hooks& hooks, std::string_view query) {
  std::string name;
  size_t at = header_bytes;
  for (; at < query.size() && query[at] != 0; at += static_cast<uint8_t>(query[at]) + 1)
    name.append(name.empty() ? "" : ".").append(query.substr(at + 1, static_cast<uint8_t>(query[at])));
  if (at + 1 + internet_address.size() > query.size()) return {};
  const bool wants_address = query.substr(at + 1).starts_with(internet_address);

  // An answer with the same id and the one question.
  std::string answer{query.substr(0, 2)};
  answer.append("\x85\x80\0\1\0\0\0\0\0\0"sv)
      .append(query.substr(header_bytes, at + 1 + internet_address.size() - header_bytes));
  bool is_known = false;
  for (const auto& [known, host] : all_names(world, hooks)) {
    if (strcasecmp(known.c_str(), name.c_str()) != 0) continue;
    is_known = true;
    if (!wants_address) continue;
    ++answer[7];
    // The question's name, 30 s to live, and four bytes.
    answer.append("\xc0\x0c"sv).append(internet_address).append("\0\0\0\x1e\0\4"sv);
    for (int shift = 24; shift >= 0; shift -= 8) answer += static_cast<char>(world.network().address_of(host) >> shift);
  }
  if (!is_known) answer[3] |= no_such_name;
  if (!is_known && wants_address && hooks.on_unknown_host) hooks.on_unknown_host(name);
  return answer;
}

}  // namespace klamm::sim::guest
