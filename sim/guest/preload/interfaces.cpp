#include "sim/guest/preload/interfaces.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include "sim/guest/preload/link.h"

namespace klamm::preload {
namespace {

constexpr std::string_view interface_names[] = {"lo", "eth0"};
constexpr uint32_t network_mask = 0xff000000;

uint32_t address_of_interface(size_t index) { return index == 0 ? loopback_address : machine->address; }

void set_address(ifreq& request, uint32_t address) {
  const sockaddr_in whole{AF_INET, 0, {htonl(address)}};
  std::memcpy(&request.ifr_addr, &whole, sizeof whole);
}

long list_interfaces(ifconf& list) {
  const size_t room = list.ifc_req ? list.ifc_len / sizeof(ifreq) : SIZE_MAX;
  const size_t count = std::min(room, std::size(interface_names));
  for (size_t index = 0; list.ifc_req && index < count; ++index) {
    ifreq& entry = list.ifc_req[index] = {};
    std::ranges::copy(interface_names[index], entry.ifr_name);
    set_address(entry, address_of_interface(index));
  }
  list.ifc_len = static_cast<int>(count * sizeof(ifreq));
  return 0;
}

}  // namespace

long describe_interfaces(unsigned request, void* argument) {
  if (request == SIOCGIFCONF) return list_interfaces(*static_cast<ifconf*>(argument));
  if (request < SIOCGIFFLAGS || request > SIOCGIFINDEX) return -ENOTTY;
  ifreq& entry = *static_cast<ifreq*>(argument);
  const size_t index = std::ranges::find(interface_names, std::string_view{entry.ifr_name}) - interface_names;
  if (index == std::size(interface_names)) return -ENODEV;
  const uint32_t address = address_of_interface(index);
  switch (request) {
    case SIOCGIFFLAGS: entry.ifr_flags = IFF_UP | IFF_RUNNING | (index == 0 ? IFF_LOOPBACK : IFF_BROADCAST); return 0;
    case SIOCGIFADDR: set_address(entry, address); return 0;
    case SIOCGIFNETMASK: set_address(entry, network_mask); return 0;
    case SIOCGIFBRDADDR: set_address(entry, address | ~network_mask); return 0;
    case SIOCGIFMTU: entry.ifr_mtu = 1500; return 0;
    case SIOCGIFINDEX: entry.ifr_ifindex = static_cast<int>(index) + 1; return 0;
    case SIOCGIFHWADDR:
      entry.ifr_hwaddr = {};
      if (index == 0) return 0;
      entry.ifr_hwaddr.sa_data[0] = 2;  // locally administered
      std::memcpy(entry.ifr_hwaddr.sa_data + 2, &address, sizeof address);
      return 0;
    default: return -EINVAL;
  }
}

}  // namespace klamm::preload
