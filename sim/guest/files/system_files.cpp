#include "sim/guest/files/system_files.h"

#include "sim/guest/host_names.h"
#include "sim/guest/shared/machine.h"
#include "sim/guest/surroundings.h"

namespace klamm::sim::guest {

NodePointer make_root(FileSystem& files, const Launch& launch, std::string_view host, std::string_view hosts_file) {
  const uint32_t user = user_id_of(launch);
  const std::pair<std::string_view, std::string> texts[] = {
      {"etc/passwd",
       fmt::format("{0}:x:{1}:{1}::{2}:/bin/sh\nroot:x:0:0::/root:/bin/sh\n", launch.user, user, home_path)},
      {"etc/group", fmt::format("{}:x:{}:\nroot:x:0:\n", launch.user, user)},
      {"etc/hosts", std::string{hosts_file}},
      {"etc/hostname", fmt::format("{}\n", host)},
      {"etc/host.conf", "multi on\n"},
      {"etc/resolv.conf", fmt::format("nameserver {}\nsearch .\n", address_text(name_server_address))},
      {"etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
      {"etc/timezone", "UTC\n"},
      {"proc/cpuinfo", "processor\t: 0\nmodel name\t: Simulated\ncpu MHz\t\t: 1000.000\n\n"},
      {"proc/meminfo",
       fmt::format("MemTotal: {0} kB\nMemFree: {1} kB\nMemAvailable: {1} kB\nBuffers: 0 kB\nCached: 0 kB\n"
                   "SwapTotal: 0 kB\nSwapFree: 0 kB\n",
                   memory_bytes >> 10, memory_bytes >> 11)},
      {"proc/loadavg", "0.00 0.00 0.00 1/1 1\n"},
      {"proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\nbtime 1734689600\n"},
      {"proc/self/stat",
       "1 (program) R 0 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 0 1073741824 16384 0 0 0 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 "
       "0 0 0 0 0 0 0 0 0\n"},
      {"proc/self/statm", "262144 16384 0 0 0 0 0\n"},
      {"proc/self/status", "Name:\tprogram\nVmSize:\t1048576 kB\nVmRSS:\t65536 kB\nThreads:\t1\n"},
      {"proc/self/io", "rchar: 0\nwchar: 0\nsyscr: 0\nsyscw: 0\nread_bytes: 0\nwrite_bytes: 0\n"},
      {"sys/devices/system/cpu/online", "0\n"},
      {"sys/devices/system/cpu/possible", "0\n"}};
  NodePointer root = files.make_node(S_IFDIR | 0755, nullptr);
  for (const auto& [path, text] : texts) files.install(root, path, S_IFREG | 0444, text);
  for (const auto& [path, text] : launch.files) files.install(root, path.substr(1), S_IFREG | 0400, text);
  files.install(root, "dev/shm", S_IFDIR | 0777);
  files.install(root, above_scenario_path.substr(1), S_IFDIR | 0755);
  static_assert(home_path == "/klamm/home");
  root->entries.at("klamm")->entries["home"] = files.home();
  return root;
}

}  // namespace klamm::sim::guest
