// One harm as it is being told, and the families of harm that can be.
#pragma once

#include <fmt/core.h>

#include "check/explain/narrator.h"
#include "check/harm.h"
#include "sim/text/figures.h"

namespace klamm::check {

// Each accessor needs the evidence of its name.
struct HarmNarrator : Narrator {
  const Harm& harm;
  const Evidence& evidence = harm.evidence;

  Copy copy() const { return facts.copies[evidence.copy]; }
  Copy other() const { return facts.copies[evidence.other]; }
  Send send() const { return facts.sends[evidence.send]; }
  const PartitionFacts& partition() const { return facts.partitions[evidence.partition]; }
  const ProducerFacts& producer() const { return facts.producers[evidence.producer]; }
  const GroupFacts& group() const { return facts.groups[evidence.group]; }
  const ConsumerFacts& consumer() const { return facts.consumers[evidence.consumer]; }

  // Nobody, if the evidence has no partition.
  sim::HostId leader_at(sim::Instant moment) const {
    return evidence.partition != none ? partition().leader_at(moment) : sim::no_host;
  }

  std::string the_record() const { return record(evidence.record); }
  const std::string& the_partition() const { return name(partition().name); }
  const std::string& the_reader() const {
    return name(evidence.consumer != none ? consumer().client : group().progress.get(evidence.partition).client);
  }
  // "offset 7 of orders-0"
  std::string place_of(const Copy& stored) const {
    return fmt::format("offset {} of {}", stored.offset, name(facts.partitions[stored.partition].name));
  }
};

std::string cause_of_loss(const HarmNarrator& say);
std::string cause_of_call(const HarmNarrator& say);
std::string cause_of_fetching(const HarmNarrator& say);
std::string cause_of_drop(const HarmNarrator& say);
std::string cause_of_duplicate(const HarmNarrator& say);
std::string cause_of_reordering(const HarmNarrator& say);
std::string cause_of_stale_key(const HarmNarrator& say);
std::string cause_of_skip(const HarmNarrator& say);
std::string cause_of_aborted_read(const HarmNarrator& say);
std::string cause_of_repeat(const HarmNarrator& say);
std::string cause_of_inversion(const HarmNarrator& say);
std::string cause_of_stall(const HarmNarrator& say);
std::string cause_of_divergence(const HarmNarrator& say);
std::string cause_of_breach(const HarmNarrator& say);
std::string cause_in_queue(const HarmNarrator& say);
// What its broker did, as a clause.
std::string breach_in_queue(const HarmNarrator& say, const Breach& breach);

// Clauses that several of them need.
std::string why_wrongly_marked(const HarmNarrator& say);
std::string why_offsets_expired(const HarmNarrator& say);
// "retention", or the request that did it.
std::string_view remover_of(const Removal& removal);
std::string why_disk_full(const HarmNarrator& say);
// "broker-2 was elected unclean at 102 s with a log that ended at offset 100"
std::string how_elected(const HarmNarrator& say, const Term& term);

}  // namespace klamm::check
