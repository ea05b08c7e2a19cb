#include "sim/guest/preload/paths.h"

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/shared/paths.h"

namespace klamm::preload {
namespace {

constexpr int most_links = 40;

std::string_view klamms_answer(long size) { return {reinterpret_cast<char*>(machine->data), size_t(size)}; }

void normalise(Path& path) {
  Path clean;
  for (std::string_view rest = path.view(); !rest.empty();) {
    const std::string_view name = take_until(rest, '/');
    if (name == "..") {
      clean.cut(clean.view().empty() ? 0 : clean.view().rfind('/'));
    } else if (!name.empty() && name != ".") {
      (clean += "/") += name;
    }
  }
  path.assign(clean.view().empty() ? "/" : clean.view());
}

void replace_start(Path& path, size_t size, std::string_view start) {
  const Path rest{after(path.view(), size)};
  path.assign(start);
  path += rest.view();
}

void lead_to_scenario_folder(Path& path) {
  Path real{machine->scenario_folder};
  std::string_view seen = scenario_path;
  for (; !is_within(path.view(), seen); seen.remove_suffix(seen.size() - seen.rfind('/'))) real += "/..";
  replace_start(path, seen.size(), real.view());
}

// Negative if it is none.
int number_in(std::string_view text) {
  int number = -1;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : -1;
}

int descriptor_named(std::string_view path) {
  constexpr std::string_view streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    if (path == streams[stream]) return stream;
  }
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder)) return number_in(after(path, folder.size()));
  }
  return -1;
}

void name_own_process_self(Path& path) {
  constexpr std::string_view processes = "/proc/";
  if (!path.view().starts_with(processes)) return;
  std::string_view rest = after(path.view(), processes.size());
  const std::string_view name = take_until(rest, '/');
  if (number_in(name) == channel->id) replace_start(path, processes.size() + name.size(), "/proc/self");
}

}  // namespace

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken{text.begin(), std::ranges::find(text, separator)};
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

Location::Location(int folder, const char* given, bool follows) {
  const std::string_view name = given ? given : "";
  if (name.empty() && folder != AT_FDCWD) {
    place = Place::descriptor;
    descriptor = folder;
    if (!entry_of(folder).is_open()) error = -EBADF;
    return;
  }
  if (name.empty()) error = -ENOENT;
  if (!name.starts_with('/') && folder != AT_FDCWD && entry_of(folder).real != 0) {
    descriptor = entry_of(folder).real;
    path.assign(name);
    return;
  }
  if (!name.starts_with('/')) {
    path.assign(channel->heritage.folder);
    if (folder != AT_FDCWD) error = std::min(path_behind(folder, path), 0L);
    path += "/";
  }
  path += name;
  if (path.is_full()) error = -ENAMETOOLONG;
  for (int links = 0; error == 0 && !resolve(follows); ++links) {
    if (links == most_links) error = -ELOOP;
  }
}

// False if it has met a link, and the path is now another.
bool Location::resolve(bool follows) {
  Path clean{path.view()};
  normalise(clean);
  name_own_process_self(clean);
  const std::string_view name = clean.view();
  descriptor = descriptor_named(name);
  if (descriptor >= 0) {
    place = Place::descriptor;
    if (!entry_of(descriptor).is_open()) error = -ENOENT;
    return true;
  }
  descriptor = AT_FDCWD;
  if (name == "/proc/self/exe") {
    path.assign(channel->heritage.executable);
    place = follows ? Place::real : Place::executable;
    return !follows;
  }
  if (name == "/dev/tty") error = -ENXIO;
  if (name == "/dev/urandom" || name == "/dev/random") place = Place::entropy;
  const bool is_own_layout = name == "/proc/self/maps" || name == "/proc/self/cmdline";
  if (is_simulated_path(name) && !is_own_layout) {
    path.assign(name);
    const long size = machine->has_links ? ask(Call::follow, follows) : 0;
    if (size > 0) path.assign(klamms_answer(size));
    if (size == 0) place = Place::simulated;
    return size == 0;
  }
  // Otherwise the kernel should see each `..`, which may follow a link.
  if (is_own_layout || path.view().starts_with("/klamm") || name.starts_with("/klamm")) path.assign(name);
  if (is_within(name, above_scenario_path)) lead_to_scenario_folder(path);
  return true;
}

long Location::ask(Call call, int64_t first, int64_t second, std::string_view other) const {
  if (place == Place::descriptor) return preload::ask(call, entry_of(descriptor).object, first, second);
  const size_t size = path.view().size() + 1;
  std::memcpy(machine->data, path.c_str(), size);
  std::ranges::copy(other, machine->data + size);
  return ask_with(size + other.size(), call, 0, first, second);
}

Text<32> path_of_real(int descriptor) {
  char digits[12];
  Text<32> path{"/proc/self/fd/"};
  path += {digits, std::to_chars(digits, std::end(digits), descriptor).ptr};
  return path;
}

long seen_path_of_real(int descriptor, Path& path) {
  const long size = kernel(SYS_readlink, path_of_real(descriptor).c_str(), +machine->data, longest_path);
  if (size < 0) return size;
  path.assign(klamms_answer(size));
  const std::string_view folder = machine->scenario_folder;
  if (is_within(path.view(), folder)) replace_start(path, folder.size(), scenario_path);
  return std::ssize(path.view());
}

long path_behind(int descriptor, Path& path) {
  const Descriptor& entry = entry_of(descriptor);
  if (!entry.is_open()) return -EBADF;
  if (entry.real != 0) return seen_path_of_real(entry.real, path);
  const long size = machine->object(entry.object).kind == Kind::file ? ask(Call::path_of, entry.object) : -ENOTDIR;
  if (size >= 0) path.assign(klamms_answer(size));
  return size;
}

}  // namespace klamm::preload
