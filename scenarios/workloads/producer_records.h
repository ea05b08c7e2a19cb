// The records that a producing application makes up, and the partitioners that a scenario can choose for them.
#pragma once

#include <memory>

#include "clients/producer/partitioner.h"
#include "scenarios/model/client_spec.h"

namespace klamm::scenarios {

// `number` counts from 1.
clients::ProducerRecord make_record(const ProducerSpec& spec, int64_t number);

// Null for the client's own.
std::shared_ptr<clients::Partitioner> make_partitioner(const PartitionerSpec& spec);

}  // namespace klamm::scenarios
