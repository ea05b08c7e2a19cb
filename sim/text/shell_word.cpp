#include "sim/text/shell_word.h"

#include <fmt/core.h>

#include "sim/text/printable.h"

namespace klamm {

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,+@";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string{word};
  // What a terminal could not show goes as escapes, in the $'...' quotes of bash, zsh and POSIX 2024.
  const bool as_escapes = printable(word) != word || word.find_first_of("\t\r\n") != std::string_view::npos;
  std::string text = as_escapes ? "$'" : "'";
  for (const char c : word) {
    if (as_escapes && c != ' ' && plain.find(c) == std::string_view::npos) {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      text += c == '\'' ? std::string{"'\\''"} : std::string{c};
    }
  }
  return text + "'";
}

}  // namespace klamm
