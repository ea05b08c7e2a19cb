// All that needs neither GoogleTest nor RapidCheck. docs/cpp.md is the manual.
#pragma once

#include "klamm/admin.h"
#include "klamm/consumer.h"
#include "klamm/explore.h"
#include "klamm/producer.h"
#include "klamm/share_consumer.h"
#include "klamm/world.h"
