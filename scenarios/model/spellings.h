// How a scenario file spells each choice of the model. The reader and the writer share these.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/scenario.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

template <class Value>
struct Spelling {
  std::string_view word;
  Value value;
};

// The first word for that value.
template <class Value, size_t count>
constexpr std::string_view spelling_of(Value value, const Spelling<Value> (&spellings)[count]) {
  for (const Spelling<Value>& spelling : spellings) {
    if (spelling.value == value) return spelling.word;
  }
  return {};
}

// The name of each row of a table.
template <class Rows, class Name>
std::vector<std::string_view> words_of(const Rows& rows, Name name) {
  return mapped(rows, [&](const auto& row) { return std::string_view{std::invoke(name, row)}; });
}

namespace spellings {

inline constexpr Spelling<ProducerSpec::Send> sends[] = {
    {"async", ProducerSpec::Send::async},
    {"fire-and-forget", ProducerSpec::Send::fire_and_forget},
    {"sync", ProducerSpec::Send::sync},
    {"outbox", ProducerSpec::Send::outbox},
};

inline constexpr Spelling<ProducerSpec::Close> closes[] = {
    {"flush", ProducerSpec::Close::flush},
    {"exit", ProducerSpec::Close::exit},
};

inline constexpr Spelling<OnError::Action> producer_reactions[] = {
    {"ignore", OnError::Action::ignore},
    {"resend", OnError::Action::retry},
    {"retry", OnError::Action::retry},
    {"stop", OnError::Action::stop},
};

inline constexpr Spelling<OnError::Action> consumer_reactions[] = {
    {"stop", OnError::Action::stop},
    {"skip", OnError::Action::skip},
    {"retry", OnError::Action::retry},
    {"dead-letter", OnError::Action::dead_letter},
};

inline constexpr Spelling<PartitionerSpec::Kind> partitioners[] = {
    {"default", PartitionerSpec::Kind::standard},
    {"murmur2", PartitionerSpec::Kind::murmur2},
    {"round-robin", PartitionerSpec::Kind::round_robin},
    {"sticky", PartitionerSpec::Kind::sticky},
    {"crc32", PartitionerSpec::Kind::crc32},
};

inline constexpr Spelling<CommitMode> commits[] = {
    {"auto", CommitMode::automatic},          {"before", CommitMode::before},
    {"after-batch", CommitMode::after_batch}, {"after-record", CommitMode::after_record},
    {"external", CommitMode::external},       {"none", CommitMode::none},
};

inline constexpr Spelling<FailSpec::In> failure_places[] = {
    {"process", FailSpec::In::process},
    {"deserialize", FailSpec::In::deserialize},
};

inline constexpr Spelling<CommitMode> worker_commits[] = {
    {"queued", CommitMode::queued},
    {"finished", CommitMode::finished},
};

inline constexpr Spelling<Advertised> advertised[] = {
    {"names", Advertised::names},
    {"addresses", Advertised::addresses},
};

inline constexpr Spelling<Compatibility> compatibilities[] = {
    {"none", Compatibility::none},
    {"backward", Compatibility::backward},
    {"forward", Compatibility::forward},
    {"full", Compatibility::full},
};

inline constexpr Spelling<ProgramSpec::Restart> restarts[] = {
    {"never", ProgramSpec::Restart::never},
    {"on-failure", ProgramSpec::Restart::on_failure},
    {"always", ProgramSpec::Restart::always},
};

inline constexpr Spelling<int> stop_signals[] = {
    {"SIGTERM", SIGTERM}, {"SIGINT", SIGINT},   {"SIGQUIT", SIGQUIT},
    {"SIGHUP", SIGHUP},   {"SIGUSR1", SIGUSR1}, {"SIGUSR2", SIGUSR2},
};

inline constexpr Spelling<DatabaseSpec::Kind> database_kinds[] = {
    {"postgres", DatabaseSpec::Kind::postgres},
    {"postgresql", DatabaseSpec::Kind::postgres},
    {"redis", DatabaseSpec::Kind::redis},
};

inline constexpr Spelling<CallerSpec::Method> methods[] = {
    {"post", CallerSpec::Method::post},
    {"put", CallerSpec::Method::put},
    {"get", CallerSpec::Method::get},
};

inline constexpr Spelling<Intercept::Action> drops[] = {
    {"drop-request", Intercept::Action::drop_request},
    {"drop-response", Intercept::Action::drop_response},
};

inline constexpr Spelling<ResetOffsets::To> offset_resets[] = {
    {"earliest", ResetOffsets::To::earliest},
    {"latest", ResetOffsets::To::latest},
};

// These stand alone, or after the name of a cluster and a slash.
inline constexpr Spelling<Target::Kind> host_groups[] = {
    {"brokers", Target::Kind::brokers},
    {"controllers", Target::Kind::controllers},
    {"controller", Target::Kind::controller},
    {"clients", Target::Kind::clients},
    {"all", Target::Kind::all},
};

inline constexpr std::string_view that_host = "that host";

// Each is followed by "of".
inline constexpr Spelling<Target::Kind> roles[] = {
    {"leader", Target::Kind::leader},
    {"follower", Target::Kind::follower},
    {"followers", Target::Kind::followers},
    {"coordinator", Target::Kind::coordinator},
};

inline constexpr Spelling<Condition::Kind> states[] = {
    {"isr", Condition::Kind::isr},
    {"log end", Condition::Kind::log_end},
    {"log start", Condition::Kind::log_start},
    {"high watermark", Condition::Kind::high_watermark},
    {"leader", Condition::Kind::leader},
};

}  // namespace spellings
}  // namespace klamm::scenarios
