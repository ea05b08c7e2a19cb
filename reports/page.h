// Lays text out for a terminal. Everything written here is made printable first.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "reports/headline.h"
#include "reports/text.h"

namespace klamm::reports {

enum class Tone : uint8_t { plain, faint, strong, good, notable, bad };

class Page {
 public:
  explicit Page(const TextStyle& style) : style_(style) {}

  // A label, and text that wraps to stay right of it.
  void entry(std::string_view label, Tone label_tone, std::string_view text, Tone tone = Tone::plain,
             std::string_view breaks_at = " ");
  // As `entry`, for items with commas between them, which stay whole. Nothing if there are none.
  void list(std::string_view label, std::string_view items);
  // As `entry`, but on one line however long, so that it can be copied.
  void command(std::string_view label, std::string_view text);
  // Likewise, so that whoever reads only that line has all of it.
  void headline(Mood mood, std::string_view label, std::string_view text);
  void headline(const Headline& whole) { headline(whole.mood, whole.outcome + ": ", whole.rest()); }
  void blank_line() { text_ += '\n'; }
  void append(const Page& other) { text_ += other.text_; }

  int lines() const { return static_cast<int>(std::ranges::count(text_, '\n')); }
  const std::string& text() const { return text_; }

 private:
  void write(std::string_view text, Tone tone);

  TextStyle style_;
  std::string text_;
};

}  // namespace klamm::reports
