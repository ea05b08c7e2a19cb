// Giving up partitions, as either group protocol does it.
#pragma once

#include "clients/consumer/context.h"

namespace klamm::clients {

// Of sorted lists.
Partitions without(const Partitions& all, const Partitions& some);

// Tells the listener, and then lets go of them. Its exception reaches the application only after that.
void give_up(ConsumerContext& context, const RebalanceListener& listener, const Partitions& partitions, bool lost);

}  // namespace klamm::clients
