#include "reports/page.h"

#include <algorithm>
#include <array>

namespace klamm::reports {
namespace {

constexpr int narrowest_column = 20;

int width_of(std::string_view text) {
  const auto starts_character = [](char byte) { return (static_cast<uint8_t>(byte) & 0xc0U) != 0x80; };
  return static_cast<int>(std::ranges::count_if(text, starts_character));
}

// The space in "2.5 s".
bool joins_number_and_unit(std::string_view text, size_t space) {
  const std::string_view next = text.substr(space + 1, text.find_first_of(" ,.;:)", space + 1) - space - 1);
  const bool is_unit = next == "ms" || next == "s" || next == "min" || next == "h" || next == "d";
  return is_unit && text[space - 1] >= '0' && text[space - 1] <= '9';
}

// As many whole parts as fit, and at least one. A separator ends in the space that a line break replaces.
std::string_view take_line(std::string_view& text, int width, std::string_view separator) {
  const auto break_after = [&](size_t from) {
    size_t found = text.find(separator, from + 1);
    while (found != std::string_view::npos && joins_number_and_unit(text, found))
      found = text.find(separator, found + 1);
    return found == std::string_view::npos ? text.size() : found + separator.size() - 1;
  };
  size_t end = break_after(0);
  while (end < text.size() && width_of(text.substr(0, break_after(end))) <= width) end = break_after(end);
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return line;
}

}  // namespace

void Page::write(std::string_view text, Tone tone) {
  constexpr std::array<std::string_view, 6> codes{"", "\x1b[2m", "\x1b[1m", "\x1b[1;32m", "\x1b[1;33m", "\x1b[1;31m"};
  if (!style_.colour || tone == Tone::plain || text.empty()) {
    text_ += text;
    return;
  }
  text_.append(codes[static_cast<size_t>(tone)]).append(text).append("\x1b[0m");
}

void Page::list(std::string_view label, std::string_view items) {
  if (!items.empty()) entry(label, Tone::strong, items, Tone::plain, ", ");
}

void Page::entry(std::string_view label, Tone label_tone, std::string_view text, Tone tone,
                 std::string_view breaks_at) {
  const std::string head = printable(label);
  const std::string body = printable(text);
  const int indent = std::min(width_of(head), std::max(style_.width - narrowest_column, 0));
  write(head, label_tone);
  std::string_view rest = body;
  write(take_line(rest, style_.width - width_of(head), breaks_at), tone);
  blank_line();
  while (!rest.empty()) {
    text_.append(indent, ' ');
    write(take_line(rest, style_.width - indent, breaks_at), tone);
    blank_line();
  }
}

void Page::command(std::string_view label, std::string_view text) {
  write(label, Tone::strong);
  write(printable(text), Tone::plain);
  blank_line();
}

void Page::headline(Mood mood, std::string_view label, std::string_view text) {
  write(printable(label), mood == Mood::good ? Tone::good : mood == Mood::bad ? Tone::bad : Tone::notable);
  write(printable(text), Tone::plain);
  blank_line();
}

}  // namespace klamm::reports
