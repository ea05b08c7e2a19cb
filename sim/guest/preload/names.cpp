// Host names are those of the simulated world. The C library is only ever asked about an address in digits.
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/utsname.h>

#include <array>
#include <cstdio>

#include "sim/guest/preload/link.h"
#include "sim/guest/preload/machine.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

using AddressText = std::array<char, INET_ADDRSTRLEN>;

// Empty if no host has that name.
AddressText look_up(const char* name) {
  spend_time();
  in_addr address{};
  if (inet_pton(AF_INET, name, &address) != 1) {
    const long found = ask_about(Call::resolve, name);
    if (found < 0) return {};
    address.s_addr = htonl(found);
  }
  AddressText text{};
  inet_ntop(AF_INET, &address, text.data(), text.size());
  return text;
}

}  // namespace

int our_getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** found)
    KLAMM_REPLACES(getaddrinfo);
int our_getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** found) {
  addrinfo numeric = hints ? *hints : addrinfo{};
  const AddressText address = name ? look_up(name) : AddressText{};
  if (numeric.ai_family == AF_INET6 || (name && address[0] == '\0')) return EAI_NONAME;
  numeric.ai_family = AF_INET;
  numeric.ai_flags = (numeric.ai_flags & (AI_PASSIVE | AI_CANONNAME | AI_NUMERICSERV)) | AI_NUMERICHOST;
  if (numeric.ai_socktype == 0) numeric.ai_socktype = SOCK_STREAM;
  return original<our_getaddrinfo>("getaddrinfo")(name ? address.data() : nullptr, service, &numeric, found);
}

int our_getnameinfo(const sockaddr* address, socklen_t size, char* name, socklen_t name_size, char* service,
                    socklen_t service_size, int flags) KLAMM_REPLACES(getnameinfo);
int our_getnameinfo(const sockaddr* address, socklen_t size, char* name, socklen_t name_size, char* service,
                    socklen_t service_size, int flags) {
  return original<our_getnameinfo>("getnameinfo")(address, size, name, name_size, service, service_size,
                                                  flags | NI_NUMERICHOST | NI_NUMERICSERV);
}

int our_gethostbyname_r(const char* name, hostent* entry, char* buffer, size_t size, hostent** found, int* error)
    KLAMM_REPLACES(gethostbyname_r);
int our_gethostbyname_r(const char* name, hostent* entry, char* buffer, size_t size, hostent** found, int* error) {
  const AddressText address = look_up(name);
  if (address[0] != '\0') {
    return original<our_gethostbyname_r>("gethostbyname_r")(address.data(), entry, buffer, size, found, error);
  }
  *found = nullptr;
  *error = HOST_NOT_FOUND;
  return 0;
}

hostent* our_gethostbyname(const char* name) KLAMM_REPLACES(gethostbyname);
hostent* our_gethostbyname(const char* name) {
  static hostent entry;
  static char buffer[256];
  hostent* found = nullptr;
  our_gethostbyname_r(name, &entry, buffer, sizeof buffer, &found, &h_errno);
  return found;
}

int our_gethostname(char* name, size_t size) KLAMM_REPLACES(gethostname);
int our_gethostname(char* name, size_t size) {
  std::snprintf(name, size, "%s", channel->host_name);
  return 0;
}

int our_uname(utsname* system) KLAMM_REPLACES(uname);
int our_uname(utsname* system) {
  kernel(SYS_uname, system);
  std::snprintf(system->nodename, sizeof system->nodename, "%.64s", channel->host_name);
  return 0;
}

}  // namespace klamm::preload
