#include "sim/guest/executable.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace klamm::sim::guest {
namespace {

// The kernel's own limit on interpreters of interpreters.
constexpr int most_interpreters = 4;
constexpr size_t longest_first_line = 256;
constexpr size_t longest_string_table = 16 << 20;

bool is_runnable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

class ExecutableFile {
 public:
  explicit ExecutableFile(const std::string& path) : file_(path, std::ios::binary) {}

  std::string bytes(uint64_t offset, size_t size) {
    std::string text(std::min(size, longest_string_table), '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset)).read(text.data(), std::ssize(text));
    text.resize(file_.gcount());
    return text;
  }

  // The item of a table. What lies past the file's end reads as zeros.
  template <class Item>
  Item item(uint64_t table, size_t index) {
    Item value{};
    bytes(table + index * sizeof value, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  std::ifstream file_;
};

std::optional<std::string> flaw_of_binary(ExecutableFile& file) {
  const auto header = file.item<Elf64_Ehdr>(0, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) return "is not built for x86-64";
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const auto section = file.item<Elf64_Shdr>(header.e_shoff, index);
    if (section.sh_type != SHT_STRTAB) continue;
    if (index != header.e_shstrndx && (section.sh_flags & SHF_ALLOC) == 0) continue;
    const std::string names = file.bytes(section.sh_offset, section.sh_size);
    const auto has = [&](std::string_view name) { return names.find(name) != std::string::npos; };
    if (has(".go.buildinfo") || has(".note.go.buildid")) return "is written in Go";
    if (has("libjli.so") || has("libjvm.so")) return "is a JVM";
  }
  for (size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = file.item<Elf64_Phdr>(header.e_phoff, index);
    if (segment.p_type != PT_INTERP) continue;
    if (file.bytes(segment.p_offset, segment.p_filesz).find("ld-linux") != std::string::npos) return std::nullopt;
    return "does not use glibc";
  }
  return "is statically linked";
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
    ExecutableFile file{current};
    const std::string start = file.bytes(0, longest_first_line);
    if (start.starts_with(ELFMAG)) {
      const std::optional<std::string> flaw = flaw_of_binary(file);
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
