// The checker gives no advice, and has no `advise` to call: advice needs the scenario, so conclude() and the C++ API
// get it from scenarios/script/advice/. All that the checker does for it is to set Finding::harm to the finding's
// first harm, along with `violation`, `bug`, `waiver` and `record_ids`, and to leave `advice` and `changes` empty.
// This note goes once that folder is there.
#pragma once
