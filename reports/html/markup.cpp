#include "reports/html/markup.h"

#include <algorithm>

#include "sim/text/printable.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

// min.insync.replicas, acks=all, --fixed, send()
bool looks_like_code(std::string_view word) {
  const auto is_lower = [word](size_t at) { return at < word.size() && word[at] >= 'a' && word[at] <= 'z'; };
  const size_t dot = word.find('.');
  const bool is_dotted = dot != std::string_view::npos && dot > 0 && is_lower(dot - 1) && is_lower(dot + 1);
  return is_dotted || word.starts_with("--") || word.ends_with("()") || (is_lower(0) && word.find('=') != word.npos);
}

}  // namespace

std::string markup_of(std::string_view text) { return xml_escaped(printable(text)); }

Html prose(std::string_view text) {
  std::string spaced{text};
  std::replace(spaced.begin(), spaced.end(), '\n', ' ');
  Html html;
  for (const std::string_view piece : split(spaced, ' ')) {
    const std::string_view word = piece.substr(0, piece.find_last_not_of(".,;:") + 1);
    if (!html.text.empty()) html.text += ' ';
    html += looks_like_code(word) ? markup("<code>{}</code>{}", word, piece.substr(word.size())) : markup("{}", piece);
  }
  return html;
}

Html listing(std::string_view text) {
  Html lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines += markup("{}", text.substr(0, end));
    if (end < text.size()) lines.text += '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return markup(R"(<div class="listing"><pre tabindex="0">{}</pre><button class="copy">Copy</button></div>)", lines);
}

}  // namespace klamm::reports
