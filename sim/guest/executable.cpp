#include "sim/guest/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "sim/guest/memory_file.h"

namespace klamm::sim::guest {
namespace {

// The kernel's own limit on interpreters of interpreters.
constexpr int most_interpreters = 4;
constexpr size_t longest_first_line = 256;

bool is_runnable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::optional<std::string> flaw_of_binary(const std::string& path) {
  const RealDescriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC), "open"};
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf{elf_begin(file.number(), ELF_C_READ_MMAP, nullptr), elf_end};
  const auto holds = [&](uint64_t offset, size_t size, std::string_view text) {
    const Elf_Data* data = elf_getdata_rawchunk(elf.get(), static_cast<int64_t>(offset), size, ELF_T_BYTE);
    return data && std::string_view{static_cast<const char*>(data->d_buf), data->d_size}.find(text) != text.npos;
  };
  const Elf64_Ehdr* header = elf64_getehdr(elf.get());
  if (!header || header->e_machine != EM_X86_64) return "is not built for x86-64";
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf.get(), index, &segment); ++index) {
    if (segment.p_type != PT_INTERP) continue;
    if (holds(segment.p_offset, segment.p_filesz, "ld-linux")) return std::nullopt;
    return "is linked to another C library than glibc";
  }
  return std::nullopt;
}

std::string interpreter_in(const std::string& first_line) {
  std::istringstream words{first_line.substr(2)};
  std::string interpreter;
  words >> interpreter;
  std::string next;
  const bool asks_env = interpreter.ends_with("/env") && words >> next && !next.starts_with('-');
  return asks_env ? find_in_path(next) : interpreter;
}

}  // namespace

std::string find_in_path(const std::string& name) {
  const char* folders = std::getenv("PATH");
  std::istringstream list{folders ? folders : "/usr/local/bin:/usr/bin:/bin"};
  for (std::string folder; std::getline(list, folder, ':');) {
    const std::filesystem::path path = std::filesystem::path{folder} / name;
    if (is_runnable(path)) return std::filesystem::absolute(path);
  }
  return {};
}

std::optional<std::string> why_uncontrollable(const std::string& path) {
  std::string current = path;
  for (int depth = 0; depth <= most_interpreters && is_runnable(current); ++depth) {
    std::string start(longest_first_line, '\0');
    start.resize(std::ifstream{current, std::ios::binary}.read(start.data(), std::ssize(start)).gcount());
    if (start.starts_with(ELFMAG)) {
      const std::optional<std::string> flaw = flaw_of_binary(current);
      if (!flaw) break;
      return depth == 0 ? "it " + *flaw : "its interpreter, " + current + ", " + *flaw;
    }
    if (!start.starts_with("#!")) break;
    const std::string first_line = start.substr(0, start.find('\n'));
    if (first_line.ends_with('\r'))
      return "its #! line ends in a carriage return, which Linux takes for part of a name";
    current = interpreter_in(first_line);
  }
  return std::nullopt;
}

std::string find_preload_library() {
  std::error_code ignored;
  if (const char* stated = std::getenv("KLAMM_PRELOAD")) return std::filesystem::exists(stated, ignored) ? stated : "";
  const std::filesystem::path home = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const char* folder : {".", "../lib/klamm", ".."}) {
    const std::filesystem::path path = home / folder / "libklamm-preload.so";
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return {};
}

}  // namespace klamm::sim::guest
