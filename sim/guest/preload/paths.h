// Tells what a path that a program names stands for: a real file, a simulated one, or one of its own descriptors.
#pragma once

#include <charconv>

#include "sim/guest/preload/link.h"

namespace klamm::preload {

// What does not fit is cut off.
template <size_t Room>
class Text {
 public:
  Text() { letters_[0] = '\0'; }
  explicit Text(std::string_view text) : Text() { *this += text; }

  Text& operator+=(std::string_view text) {
    const size_t added = std::min(text.size(), Room - 1 - size_);
    std::copy_n(text.begin(), added, letters_ + size_);
    cut(size_ + added);
    return *this;
  }
  void cut(size_t size) { letters_[size_ = size] = '\0'; }
  void assign(std::string_view text) {
    size_ = 0;
    *this += text;
  }
  bool is_full() const { return size_ == Room - 1; }
  const char* c_str() const { return letters_; }
  std::string_view view() const { return {letters_, size_}; }

 private:
  size_t size_ = 0;
  char letters_[Room];
};

using Path = Text<longest_path>;

inline std::string_view after(std::string_view text, size_t count) {
  return {text.data() + count, text.size() - count};
}
// Takes what comes before the next separator, and that too.
std::string_view take_until(std::string_view& text, char separator);

struct Location {
  enum class Place : uint8_t { real, simulated, descriptor, entropy, executable };

  // With `follows`, a link at its end stands for its target. An empty path stands for `folder` itself.
  Location(int folder, const char* path, bool follows);

  // A call about a simulated file, with a second text after its path.
  long ask(Call call, int64_t first = 0, int64_t second = 0, std::string_view other = {}) const;

  long error = 0;
  Place place = Place::real;
  int descriptor = AT_FDCWD;  // of a real path, the real folder that it begins in
  Path path;                  // for the kernel, or for Klamm

 private:
  bool resolve(bool follows);
};

// Under /proc.
Text<32> path_of_real(int descriptor);
// A real file's path as the program should know it. Gives its size, or an error.
long seen_path_of_real(int descriptor, Path& path);
// Likewise, for any descriptor.
long path_behind(int descriptor, Path& path);

}  // namespace klamm::preload
