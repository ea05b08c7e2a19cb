// A shop that accepts orders, and a billing service that charges for each of them once.
#pragma once

#include <klamm/host.h>

namespace orders {

inline constexpr int order_count = 100;

// Each keeps the orders that it has accepted in its Store "default", and publishes them to the topic "orders".
void shop_with_dual_write(klamm::Host& host);
void shop_with_outbox(klamm::Host& host);

// Keeps a charge for each order in its Store.
void billing(klamm::Host& host);

}  // namespace orders
