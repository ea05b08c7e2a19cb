#include "audit/read/spring/listener.h"

#include <fmt/core.h>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Commit = Conduct::Commit;
using Failure = Conduct::Failure;

constexpr int32_t default_retry_topic_attempts = 3;

std::string commits_text(const Listener& listener, const std::string& mode, const Conduct& conduct) {
  const std::string_view unit = conduct.commit == Commit::after_record ? "record" : "batch";
  if (conduct.commit == Commit::never) return "starts each time without a committed offset";
  if (listener.is_transactional) return fmt::format("commits each {} in a transaction once it is finished", unit);
  if (mode.starts_with("manual")) {
    return fmt::format("acknowledges each {} once it is finished, and never before",
                       conduct.whole_batch ? "batch" : "record");
  }
  // These commit later than that, which repeats more records and skips none.
  if (contains_any(mode, {"time", "count"}))
    return "commits each batch once it is finished, as if its ack-mode were due";
  return fmt::format("commits each {} once it is finished", unit);
}

std::string failure_text(const Conduct& conduct) {
  if (conduct.failure == Failure::restart) return "A batch that throws is read again without end";
  return fmt::format("A {} that throws has {} {}, and is then {}", conduct.whole_batch ? "batch" : "record",
                     conduct.attempts, conduct.attempts == 1 ? "try" : "tries",
                     conduct.failure == Failure::dead_letter ? "sent to a dead-letter topic"
                     : conduct.whole_batch                   ? "skipped as a whole"
                                                             : "skipped");
}

}  // namespace

Listener boots_listener(Statements& statements, const SpringEnvironment& environment, bool is_transactional) {
  const auto find = [&](const std::string& key) { return environment.find("spring.kafka." + key); };
  Listener listener{find("listener.ack-mode"), is_transactional, flag_in(statements, find("listener.async-acks"))};
  Conduct& conduct = listener.conduct;
  conduct.whole_batch = choice_in(statements, find("listener.type"), "single batch") == "batch";
  if (conduct.whole_batch && listener.ack_mode && uniform(listener.ack_mode->value) == "record")
    throw BadInput(listener.ack_mode->place, "Spring Kafka does not start with ack-mode record and a batch listener");

  if (const std::optional<Line> retry = find("retry.topic.enabled"); retry && flag_in(statements, retry)) {
    if (conduct.whole_batch)
      statements.doubt(retry->place, "Spring Kafka does not support retry topics for a batch listener; turn one off");
    const std::optional<Line> attempts = find("retry.topic.attempts");
    conduct.attempts =
        (attempts ? count_in(statements, *attempts, 1) : std::nullopt).value_or(default_retry_topic_attempts);
    conduct.failure = Failure::dead_letter;
    statements.assume(fmt::format("The retry topics and the dead-letter topic of {} exist, and keep what they get.",
                                  retry->place.file));
  }
  if (const std::optional<Line> stop = find("listener.immediate-stop"); stop && flag_in(statements, stop)) {
    statements.assume(
        fmt::format("With immediate-stop, {} commits what it has finished when it stops, and reads the rest again.",
                    stop->place.file));
  }
  return listener;
}

void conduct_as(Statements& statements, const Listener& listener, ClientStatement& consumer) {
  const std::string mode =
      choice_in(statements, listener.ack_mode, "batch record time count count_time manual manual_immediate");
  const auto automatic = consumer.config.find("enable.auto.commit");
  const bool is_automatic = automatic != consumer.config.end() && automatic->second.text == "true";
  if (listener.ack_mode && is_automatic && mode.starts_with("manual"))
    throw BadInput(listener.ack_mode->place,
                   "Spring Kafka does not start with a manual ack-mode and enable-auto-commit");
  consumer.implied["enable.auto.commit"] = {"false", consumer.place};

  Conduct& conduct = consumer.conduct = listener.conduct;
  const bool is_prompt =
      mode == "record" || listener.is_transactional || (mode == "manual_immediate" && !listener.acks_out_of_order);
  if (is_prompt && !conduct.whole_batch && conduct.commit == Commit::after_batch) conduct.commit = Commit::after_record;
  // Nothing gives up on a batch whose transaction is rolled back.
  if (listener.is_transactional && conduct.whole_batch && conduct.failure == Failure::skip)
    conduct = {.commit = conduct.commit, .whole_batch = true};
  statements.assume(
      fmt::format("The listener {}of {} {}. {}, as the code sets no error handler of its own.",
                  consumer.name.empty() ? "" : in_quotes(consumer.name) + " ", consumer.place.file,
                  is_automatic ? "leaves its commits to Kafka's client" : commits_text(listener, mode, conduct),
                  failure_text(conduct)));
}

}  // namespace klamm::audit
