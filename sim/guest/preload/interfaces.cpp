#include "sim/guest/preload/interfaces.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include "sim/guest/preload/link.h"

namespace klamm::preload {
namespace {

constexpr std::string_view interface_names[] = {"lo", "eth0"};
constexpr uint8_t network_bits = 8;
constexpr uint32_t network_mask = UINT32_MAX << (32 - network_bits);
constexpr int largest_packet = 1500;

uint32_t address_of_interface(size_t index) { return index == 0 ? loopback_address : machine->address; }

uint32_t flags_of_interface(size_t index) { return IFF_UP | IFF_RUNNING | (index == 0 ? IFF_LOOPBACK : IFF_BROADCAST); }

// A locally administered one.
std::array<uint8_t, 6> hardware_address_of(size_t index) {
  if (index == 0) return {};
  return {2, 0, 0, 0, static_cast<uint8_t>(machine->address >> 8), static_cast<uint8_t>(machine->address)};
}

// One message of netlink.
class RoutingMessage {
 public:
  template <class Head>
  RoutingMessage(const nlmsghdr& request, uint16_t type, const Head& head)
      : header_{sizeof header_, type, NLM_F_MULTI, request.nlmsg_seq, static_cast<uint32_t>(channel->id)} {
    append(&head, sizeof head);
  }

  RoutingMessage& with(uint16_t type, const void* bytes, size_t size) {
    const rtattr attribute{static_cast<uint16_t>(RTA_LENGTH(size)), type};
    append(&attribute, sizeof attribute);
    append(bytes, size);
    return *this;
  }
  template <class Value>
  RoutingMessage& with(uint16_t type, const Value& value) {
    return with(type, &value, sizeof value);
  }

  void send(ObjectId socket) const { machine->deliver_datagram(socket, this, header_.nlmsg_len); }

 private:
  void append(const void* bytes, size_t size) {
    std::memcpy(body_ + header_.nlmsg_len - sizeof header_, bytes, size);
    header_.nlmsg_len += NLMSG_ALIGN(size);
  }

  nlmsghdr header_;
  uint8_t body_[128]{};
};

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

void answer_routing_request(ObjectId socket, const nlmsghdr& request) {
  for (size_t index = 0; index < std::size(interface_names); ++index) {
    const auto number = static_cast<uint8_t>(index + 1);
    const uint32_t address = htonl(address_of_interface(index));
    if (request.nlmsg_type == RTM_GETLINK) {
      const ifinfomsg link{.ifi_type = static_cast<uint16_t>(index == 0 ? ARPHRD_LOOPBACK : ARPHRD_ETHER),
                           .ifi_index = number,
                           .ifi_flags = flags_of_interface(index)};
      RoutingMessage{request, RTM_NEWLINK, link}
          .with(IFLA_IFNAME, interface_names[index].data(), interface_names[index].size() + 1)
          .with(IFLA_MTU, largest_packet)
          .with(IFLA_ADDRESS, hardware_address_of(index))
          .send(socket);
    } else if (request.nlmsg_type == RTM_GETADDR) {
      RoutingMessage{request, RTM_NEWADDR, ifaddrmsg{AF_INET, network_bits, IFA_F_PERMANENT, 0, number}}
          .with(IFA_ADDRESS, address)
          .with(IFA_LOCAL, address)
          .send(socket);
    }
  }
  RoutingMessage{request, NLMSG_DONE, 0}.send(socket);
}

long describe_interfaces(unsigned request, void* argument) {
  if (request == SIOCGIFCONF) return list_interfaces(*static_cast<ifconf*>(argument));
  if (request < SIOCGIFFLAGS || request > SIOCGIFINDEX) return -ENOTTY;
  ifreq& entry = *static_cast<ifreq*>(argument);
  const size_t index = std::ranges::find(interface_names, std::string_view{entry.ifr_name}) - interface_names;
  if (index == std::size(interface_names)) return -ENODEV;
  const uint32_t address = address_of_interface(index);
  switch (request) {
    case SIOCGIFFLAGS: entry.ifr_flags = static_cast<short>(flags_of_interface(index)); return 0;
    case SIOCGIFADDR: set_address(entry, address); return 0;
    case SIOCGIFNETMASK: set_address(entry, network_mask); return 0;
    case SIOCGIFBRDADDR: set_address(entry, address | ~network_mask); return 0;
    case SIOCGIFMTU: entry.ifr_mtu = largest_packet; return 0;
    case SIOCGIFINDEX: entry.ifr_ifindex = static_cast<int>(index) + 1; return 0;
    case SIOCGIFHWADDR:
      entry.ifr_hwaddr = {};
      std::ranges::copy(hardware_address_of(index), entry.ifr_hwaddr.sa_data);
      return 0;
    default: return -EINVAL;
  }
}

}  // namespace klamm::preload
