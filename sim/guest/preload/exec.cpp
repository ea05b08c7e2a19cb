#include "sim/guest/preload/exec.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <utility>

#include "sim/guest/preload/files.h"
#include "sim/guest/preload/folders.h"
#include "sim/guest/preload/paths.h"
#include "sim/guest/preload/signals.h"

namespace klamm::preload {
namespace {

// The kernel's own limits.
constexpr int most_interpreters = 4;
constexpr size_t longest_first_line = 256;
constexpr size_t most_words = 1 << 18;

// By descriptor, since LD_PRELOAD cannot hold a path with a space, and the path would shift the program's addresses.
constexpr std::string_view preload_name = "LD_PRELOAD=";
constexpr std::string_view preload = "LD_PRELOAD=/proc/self/fd/3";
static_assert(library_descriptor == 3);
// Through rseq the kernel would tell which core this is.
constexpr std::string_view tunables_name = "GLIBC_TUNABLES=";
constexpr const char* tunables = "GLIBC_TUNABLES=glibc.pthread.rseq=0";
constexpr std::string_view libraries_name = "LD_LIBRARY_PATH=";

const char* argument_table[most_words];
const char* variable_table[most_words];
char first_lines[most_interpreters + 1][longest_first_line + 1];

// The loader runs before this library, and so knows only real paths.
const char* with_real_folders(std::string_view folders) {
  static Text<32 * longest_path> variable;
  variable.assign(libraries_name);
  while (!folders.empty()) {
    variable += Location{AT_FDCWD, Path{take_until(folders, ':')}.c_str(), true}.path.view();
    if (!folders.empty()) variable += ":";
  }
  return variable.c_str();
}

const char* const* variables_from(const char* const* environment) {
  static Path preloads;
  preloads.assign(preload);
  const char** next = variable_table;
  for (; environment && *environment && next < std::end(variable_table) - 3; ++environment) {
    const std::string_view variable = *environment;
    if (variable.starts_with(preload)) {
      preloads.assign(variable);
    } else if (variable.starts_with(preload_name)) {
      (preloads += ":") += after(variable, preload_name.size());
    } else if (variable.starts_with(libraries_name)) {
      *next++ = with_real_folders(after(variable, libraries_name.size()));
    } else if (!variable.starts_with(tunables_name)) {
      *next++ = *environment;
    }
  }
  *next++ = tunables;
  *next++ = preloads.c_str();
  *next = nullptr;
  return variable_table;
}

// The kernel can run only a real file.
long real_copy_of(int descriptor) {
  if (const int real = entry_of(descriptor).real) return kernel(SYS_dup, real);
  const long copy = kernel(SYS_memfd_create, "program", 0);
  while (const long size = std::max(ask(Call::read, entry_of(descriptor).object, transfer_bytes, -1), 0L))
    kernel(SYS_write, copy, +machine->data, size);
  return copy;
}

enum class Linking : uint8_t { with_glibc, alone, otherwise };

Linking linking_of(long file, const Elf64_Ehdr& header) {
  for (int index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr part{};
    kernel(SYS_pread64, file, &part, sizeof part, header.e_phoff + index * sizeof part);
    if (part.p_type != PT_INTERP) continue;
    char loader[longest_first_line + 1]{};
    kernel(SYS_pread64, file, +loader, longest_first_line, part.p_offset);
    return std::strstr(loader, "ld-linux") ? Linking::with_glibc : Linking::otherwise;
  }
  return Linking::alone;
}

long run_binary(int descriptor, const char* const* arguments, const char* const* environment) {
  Elf64_Ehdr header{};
  on_pread(descriptor, &header, sizeof header, 0);
  if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64) return -ENOEXEC;
  const long file = real_copy_of(descriptor);
  const Linking linking = linking_of(file, header);
  Path path;
  path_behind(descriptor, path);
  if (linking == Linking::otherwise) {
    Path deed{"runs "};
    (deed += path.view()) += ", which Klamm cannot control: it is linked to another C library than glibc";
    confess(Misdeed::uncontrolled, deed.view());
  }
  const char* const* variables = variables_from(environment);
  const Channel::Heritage before = channel->heritage;
  std::memcpy(channel->heritage.executable, path.c_str(), path.view().size() + 1);
  channel->heritage.executable_file = static_cast<int32_t>(file);
  channel->heritage.is_static = linking == Linking::alone;
  keep_signals_for_exec();
  const Channel::Stage stage = std::exchange(channel->stage, Channel::Stage::loading);
  // The loader reads the time stamp counter, and has no handler yet.
  kernel(SYS_prctl, PR_SET_TSC, PR_TSC_ENABLE);
  const long error = linking == Linking::alone ? kernel(SYS_execve, stub_program, arguments, variables)
                                               : kernel(SYS_execveat, file, "", arguments, variables, AT_EMPTY_PATH);
  kernel(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
  kernel(SYS_close, file);
  channel->stage = stage;
  channel->heritage = before;
  return error;
}

// Puts the words of a #! line before the arguments, as the kernel does.
const char** with_interpreter(char* line, const char* script, const char** arguments) {
  constexpr const char* blanks = " \t";
  char* end = line + std::strcspn(line, "\n");
  while (end > line && std::strchr(blanks, end[-1])) --end;
  *end = '\0';
  char* interpreter = line + std::strspn(line, blanks);
  char* option = interpreter + std::strcspn(interpreter, blanks);
  *arguments = script;
  if (*option != '\0') {
    *option++ = '\0';
    *--arguments = option + std::strspn(option, blanks);
  }
  *--arguments = interpreter;
  return arguments;
}

}  // namespace

long on_execve(const char* path, const char* const* arguments, const char* const* environment) {
  const char** words = argument_table + 2 * (most_interpreters + 1);
  size_t count = 0;
  for (; arguments && arguments[count]; ++count) {
    if (words + count + 2 >= std::end(argument_table)) return -E2BIG;
    words[count] = arguments[count];
  }
  words[count] = words[count + 1] = nullptr;
  for (char* line : first_lines) {
    if (const long error = on_faccessat(AT_FDCWD, path, X_OK)) return error;
    const int file = static_cast<int>(on_openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC, 0));
    if (file < 0) return file;
    const long size = on_pread(file, line, longest_first_line, 0);
    line[std::max(size, 0L)] = '\0';
    const bool is_binary = std::string_view{line}.starts_with(ELFMAG);
    const long error = is_binary ? run_binary(file, words, environment) : size < 0 ? -EACCES : -ENOEXEC;
    on_close(file);
    if (!std::string_view{line}.starts_with("#!")) return error;
    words = with_interpreter(line + 2, path, words);
    path = words[0];
  }
  return -ELOOP;
}

}  // namespace klamm::preload
