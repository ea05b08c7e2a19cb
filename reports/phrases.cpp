#include "reports/phrases.h"

#include <fmt/core.h>

#include "sim/text/figures.h"

namespace klamm::reports {

using check::Metric;

const check::MetricInfo& metric_of(const scenarios::Quantity& quantity) {
  return check::info_of(*check::find_metric(quantity.name));
}

std::string kafka_text(const scenarios::RunResult& result) {
  return result.real_kafka.empty() ? "Kafka " + result.kafka : "real Kafka " + result.real_kafka;
}

std::string headline_of(const check::Finding& finding) {
  const std::string records = counted(finding.count, "record");
  const std::string_view name = check::info_of(finding.kind).name;
  switch (finding.kind) {
    case Metric::unnoticed: return records + " gone unnoticed";
    case Metric::ghosts: return records + " reported failed, yet stored";
    case Metric::duplicated: return counted(finding.count, "duplicate") + " stored";
    case Metric::out_of_order: return records + " processed out of order";
    case Metric::stale_keys: return counted(finding.count, "key") + " left with a stale value";
    case Metric::aborted_reads: return counted(finding.count, "aborted record") + " read";
    case Metric::diverged: return "Replicas diverged at " + counted(finding.count, "offset");
    case Metric::stuck: return "Stuck";
    case Metric::exits: return counted(finding.count, "exit") + " on an error";
    case Metric::processed: return "Records processed";
    case Metric::max_ack_time: return "Longest wait for an ack";
    case Metric::max_send_block: return "Longest call of send()";
    case Metric::produce_requests: return "Produce requests";
    case Metric::max_lag: return "Most records behind";
    case Metric::max_delay: return "Longest wait to be processed";
    case Metric::max_rate: return "Most records in one second";
    case Metric::rebalances: return "Rebalances";
    case Metric::revoked: return "Partitions revoked";
    case Metric::idle_instances: return "Idle instances";
    case Metric::unavailable: return "Longest time without writes";
    case Metric::skew: return "Percentage in the fullest partition";
    case Metric::stored: return "Records stored";
    case Metric::bytes: return "Size of the logs";
    case Metric::leaders: return "Partitions led";
    case Metric::replicas: return "Replicas held";
    default: break;
  }
  if (check::info_of(finding.kind).kind == check::MetricKind::invariant) return fmt::format("{} does not hold", name);
  return fmt::format("{} {}", records, name);
}

std::string tally_text(const std::map<std::string, int64_t>& counts) {
  std::string text;
  for (const auto& [name, count] : counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  return text.empty() ? "none" : text;
}

std::string value_of(const scenarios::ExpectationResult& result) {
  return check::figure_text(metric_of(result.expectation.quantity).unit, result.actual);
}

std::string figure_of(const scenarios::ExpectationResult& result) {
  return fmt::format("{} {}", result.expectation.quantity.text(), value_of(result));
}

std::vector<std::string> complaints_of(const scenarios::RunResult& result, Places places) {
  std::vector<std::string> complaints;
  for (const scenarios::ExpectationResult& judged : result.expectations) {
    if (judged.holds()) continue;
    const auto& [place, quantity, bound] = judged.expectation;
    const std::string text = fmt::format("{} is {}, expected {}{}", quantity.text(), value_of(judged), bound.text(),
                                         judged.implied ? " by default" : "");
    complaints.push_back(places == Places::shown && place.line > 0 ? place.describe(text) : text);
  }
  for (const scenarios::CheckResult& check : result.checks) {
    if (check.passed) continue;
    const std::string last_line = check.output.substr(check.output.rfind('\n') + 1);
    complaints.push_back(fmt::format("the check {} {}{}", check.name, check.failure,
                                     last_line.empty() ? "" : fmt::format(", after \"{}\"", last_line)));
  }
  return complaints;
}

}  // namespace klamm::reports
