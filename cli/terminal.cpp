#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "scenarios/model/place.h"
#include "sim/text/shell_word.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

// "shop:ssl.key.password=..."
bool sets_secret(std::string_view override) {
  const std::string_view setting = override.substr(override.find(':') + 1);
  return names_a_secret(setting.substr(0, setting.find('=')));
}

}  // namespace

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw scenarios::BadInput({"klamm"}, fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
}

void print_message(std::string_view text) { std::fprintf(stderr, "%s\n", printable(text).c_str()); }

std::string defect_text(std::string_view cause, const std::string& replay) {
  return fmt::format("klamm: this is a defect in Klamm itself: {}\nReplay: {}\n", printable(cause), replay);
}

reports::TextStyle output_style() {
  reports::TextStyle style;
  if (isatty(STDOUT_FILENO) == 0) return style;
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  style.colour =
      (no_colour == nullptr || *no_colour == '\0') && terminal != nullptr && std::strcmp(terminal, "dumb") != 0;
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    style.width = std::clamp<int>(size.ws_col, 60, 120);
  return style;
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--set" && i + 1 < words.size() && sets_secret(words[i + 1])) {
      ++i;
    } else if (!words[i].starts_with("--set=") || !sets_secret(words[i])) {
      command += (command.empty() ? "" : " ") + shell_word(words[i]);
    }
  }
  return command;
}

}  // namespace klamm::cli
