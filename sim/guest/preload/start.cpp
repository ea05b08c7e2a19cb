// Takes control as the library is loaded, before any other library's constructor runs. The C library is not ready yet.
#include <asm/hwcap2.h>
#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include <utility>

#include "sim/guest/preload/exec.h"
#include "sim/guest/preload/memory.h"
#include "sim/guest/preload/paths.h"
#include "sim/guest/preload/python.h"
#include "sim/guest/preload/real_files.h"
#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/streams.h"
#include "sim/guest/preload/system.h"
#include "sim/guest/preload/traps.h"

namespace klamm::preload {
namespace {

// What the kernel has told the process, after its environment.
class AuxiliaryVector {
 public:
  explicit AuxiliaryVector(char** environment) {
    while (*environment) ++environment;
    first_ = reinterpret_cast<Elf64_auxv_t*>(environment + 1);
  }

  // An entry that is missing reads 0.
  uint64_t& operator[](uint64_t type) const {
    Elf64_auxv_t* entry = first_;
    while (entry->a_type != AT_NULL && entry->a_type != type) ++entry;
    return entry->a_un.a_val;
  }

 private:
  Elf64_auxv_t* first_;
};

// glibc asks with no size whether this function exists.
long vdso_getrandom(uint8_t* bytes, size_t size) { return bytes ? on_getrandom(bytes, size) : -ENOSYS; }

// The kernel's own code in the process reads the real clocks without a system call. Every runtime uses it.
bool redirect_vdso(uint64_t base) {
  const std::pair<std::string_view, long> replacements[] = {{"__vdso_clock_gettime", to_word(on_clock_gettime)},
                                                            {"__vdso_gettimeofday", to_word(on_gettimeofday)},
                                                            {"__vdso_time", to_word(on_time)},
                                                            {"__vdso_clock_getres", to_word(on_clock_getres)},
                                                            {"__vdso_getcpu", to_word(on_getcpu)},
                                                            {"__vdso_getrandom", to_word(vdso_getrandom)}};
  auto* image = from_word<uint8_t*>(static_cast<long>(base));
  const auto& header = *reinterpret_cast<Elf64_Ehdr*>(image);
  const std::span sections{reinterpret_cast<Elf64_Shdr*>(image + header.e_shoff), header.e_shnum};
  const size_t size = whole_pages(header.e_shoff + sections.size_bytes());
  if (kernel(SYS_mprotect, image, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const char* names = reinterpret_cast<char*>(image + sections[section.sh_link].sh_offset);
    const std::span symbols{reinterpret_cast<Elf64_Sym*>(image + section.sh_offset),
                            section.sh_size / sizeof(Elf64_Sym)};
    for (const Elf64_Sym& symbol : symbols) {
      for (const auto& [name, function] : replacements) {
        if (name == names + symbol.st_name) write_jump(image + symbol.st_value, function);
      }
    }
  }
  return kernel(SYS_mprotect, image, size, PROT_READ | PROT_EXEC) == 0;
}

// The loader has asked the kernel for the main thread's id, and keeps it in the thread's own data.
void rename_main_thread() {
  constexpr size_t words_searched = 256;
  auto* data = from_word<uint32_t*>(static_cast<long>(thread_pointer()));
  uint32_t* id = std::find(data + words_searched / 2, data + words_searched, channel->kernel_id);
  if (id != data + words_searched) *id = on_set_tid_address(id);
}

// A debugger would look for the library among its own descriptors.
void name_library() {
  for (link_map* each = _r_debug.r_map; each; each = each->l_next) {
    if (each->l_ld == _DYNAMIC) each->l_name = machine->library;
  }
}

// Does the kernel's work for a program that has no loader, and gives where it begins.
uint64_t load_static(int file, const AuxiliaryVector& facts) {
  Elf64_Ehdr header{};
  Elf64_Phdr table[64]{};
  kernel(SYS_pread64, file, &header, sizeof header, 0);
  const std::span parts{table, std::min<size_t>(header.e_phnum, std::size(table))};
  kernel(SYS_pread64, file, parts.data(), parts.size_bytes(), header.e_phoff);
  uint64_t end = 0;
  for (const Elf64_Phdr& part : parts) end = std::max(end, part.p_type == PT_LOAD ? part.p_vaddr + part.p_memsz : 0);
  const uint64_t base =
      header.e_type == ET_DYN ? kernel(SYS_mmap, 0, end, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : 0;
  for (const Elf64_Phdr& part : parts) {
    if (part.p_type != PT_LOAD) continue;
    auto* const start = from_word<uint8_t*>(static_cast<long>(base + part.p_vaddr));
    const size_t lead = part.p_vaddr % page_bytes;
    const int rights =
        PROT_READ | ((part.p_flags & PF_W) != 0 ? PROT_WRITE : 0) | ((part.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    kernel(SYS_mmap, start - lead, lead + part.p_memsz, rights, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (part.p_filesz == 0) continue;
    kernel(SYS_mmap, start - lead, lead + part.p_filesz, rights, MAP_PRIVATE | MAP_FIXED, file, part.p_offset - lead);
    if (part.p_memsz > part.p_filesz)
      std::fill(start + part.p_filesz, start - lead + whole_pages(lead + part.p_filesz), 0);
    // A static C library finds its thread-local data by these.
    if (part.p_offset == 0) facts[AT_PHDR] = to_word(start) + header.e_phoff;
  }
  facts[AT_PHNUM] = header.e_phnum;
  facts[AT_BASE] = 0;
  return facts[AT_ENTRY] = base + header.e_entry;
}

// Klamm starts the stub with the program's arguments and environment, so that every program begins with an exec.
[[noreturn]] void launch(char** arguments, char** environment) {
  kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (kernel(SYS_getppid) != machine->launcher_id) kernel(SYS_exit_group, 127);
  channel->kernel_id = static_cast<int32_t>(kernel(SYS_getpid));
  // Some containers refuse this; the addresses of the stack and the first libraries then differ between runs.
  kernel(SYS_personality, ADDR_NO_RANDOMIZE);
  // The loader would leave the library out of a program that gains rights.
  kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
  rlimit files{};
  kernel(SYS_getrlimit, RLIMIT_NOFILE, &files);
  for (const auto& [resource, amount] :
       {std::pair<int, rlim_t>{RLIMIT_NOFILE, files.rlim_max}, {RLIMIT_CORE, 0}, {RLIMIT_STACK, stack_bytes}}) {
    const rlimit limit{amount, amount};
    kernel(SYS_setrlimit, resource, &limit);
  }
  const long error = on_execve(arguments[0], arguments, environment);
  Path deed{"cannot start: "};
  ((deed += arguments[0]) += ": ") += strerrordesc_np(static_cast<int>(-error));
  confess(Misdeed::crash, deed.view());
}

[[gnu::constructor]] void take_control(int /*count*/, char** arguments, char** environment) {
  level_address_space();
  open_channel();
  const AuxiliaryVector facts{environment};
  if ((facts[AT_HWCAP2] & HWCAP2_FSGSBASE) == 0)
    confess(Misdeed::uncontrolled, "needs the processor's FSGSBASE instructions, which this machine does not allow");
  adopt_main_thread();
  take_over_signals(on_trap);
  if (channel->stage == Channel::Stage::launching) launch(arguments, environment);
  channel->stage = Channel::Stage::running;
  close_marked_descriptors();
  rename_main_thread();
  name_library();
  note_loader(facts[AT_BASE]);
  level_python_hashes();
  name_thread(std::strrchr(channel->heritage.executable, '/') ? std::strrchr(channel->heritage.executable, '/') + 1
                                                              : "");
  kernel(SYS_prctl, PR_SET_NAME, +self->name);
  // Go seeds its maps and its `select` with these.
  on_getrandom(from_word<uint8_t*>(static_cast<long>(facts[AT_RANDOM])), 16);
  if (facts[AT_SYSINFO_EHDR] != 0 && !redirect_vdso(facts[AT_SYSINFO_EHDR]))
    confess(Misdeed::uncontrolled, "needs to change its vDSO, which this kernel has sealed");
  kernel(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
  const uint64_t entry = channel->heritage.is_static ? load_static(channel->heritage.executable_file, facts) : 0;
  kernel(SYS_close, channel->heritage.executable_file);
  if (!trap_system_calls())
    confess(Misdeed::uncontrolled,
            "needs Syscall User Dispatch, which Linux has had since 5.11; this kernel or container allows none");
  if (entry != 0) enter_program(arguments - 1, entry);
}

}  // namespace
}  // namespace klamm::preload
