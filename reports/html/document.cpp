#include "reports/html/document.h"

#include "reports/html/assets.h"

namespace klamm::reports {

// The policy makes the browser itself refuse any request.
std::string html_document(std::string_view title, const Html& body) {
  return markup(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body>
<main>{}</main>
<footer>Made by Klamm {}, a deterministic simulator of Apache Kafka.</footer>
<script type="module">{}</script>
</body>
</html>
)",
                title, Html{std::string{assets::style}}, body, KLAMM_VERSION, Html{std::string{assets::script}})
      .text;
}

std::string_view class_of(Mood mood) { return mood == Mood::good ? "good" : mood == Mood::bad ? "bad" : "notable"; }

Html badge(Mood mood, std::string_view text) {
  const std::string_view sign = mood == Mood::good ? "✓" : mood == Mood::bad ? "✕" : "!";
  return markup(R"(<span class="badge {}"><i aria-hidden="true">{}</i>{}</span>)", class_of(mood), sign, text);
}

Html title_block(std::string_view name, const Headline& headline, std::string_view outcome, std::string_view facts) {
  return markup(R"(<header class="title"><h1>{}</h1>{}<p class="facts">{}</p>{}</header>)", name,
                badge(headline.mood, outcome), facts,
                headline.remarks.empty() ? Html{} : markup(R"(<p class="remarks">{}</p>)", headline.remarks_text()));
}

}  // namespace klamm::reports
