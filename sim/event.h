// Trace events: structs of 64-bit fields, hashed as they happen and formatted only for a sink.
//
//   struct Truncated {
//     static constexpr sim::EventType type{"truncated", "partition:name to reason:diverged|out_of_range"};
//     sim::Name partition;
//     int64_t to;
//     TruncationReason reason;  // enum class TruncationReason : int64_t
//   };
//   host.emit(Truncated{name, offset, TruncationReason::diverged});
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "sim/time.h"

namespace klamm::sim {

// A string, interned once for each world. `none` is the empty string.
enum class Name : int64_t { none = 0 };

// Hosts are numbered from 0 in the order that they were added.
using HostId = int32_t;
inline constexpr HostId no_host = -1;

// What `skip` must know about: see timer.h.
enum class Change : uint8_t {
  none,    // goes on in an idle world too, such as a commit of the same offsets
  state,   // something happened, and others may react
  layout,  // as `state`, but others may only notice at their next `refresh`
};

struct EventType {
  // `fields` names the struct's members in order. A suffix says how to print one: `:name` for a Name,
  // `:host` for a HostId, `:a|b|c` for an enumeration.
  constexpr EventType(std::string_view type_name, std::string_view field_list, Change kind = Change::state)
      : name(type_name), fields(field_list), change(kind), field_count(field_list.empty() ? 0 : 1) {
    for (char letter : name) id = (id ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
    for (char letter : fields) field_count += letter == ' ' ? 1 : 0;
  }

  std::string_view name;
  std::string_view fields;
  Change change;
  size_t field_count;
  // A hash of the name, for `switch (event.type->id) { case Truncated::type.id: ... }`.
  uint64_t id = 0xcbf29ce484222325;
};

// A published event. Its bytes last only as long as the call to the observer.
struct Event {
  const EventType* type;
  Instant at;
  HostId host;
  const void* bytes;

  template <class Fields>
  bool is() const {
    return type->id == Fields::type.id;
  }
  template <class Fields>
  const Fields& as() const {
    return *static_cast<const Fields*>(bytes);
  }
  int64_t field(size_t index) const {
    int64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(bytes) + index * sizeof value, sizeof value);
    return value;
  }
};

template <class Fields>
constexpr const EventType& type_of() {
  static_assert(Fields::type.field_count == 0 || (sizeof(Fields) == 8 * Fields::type.field_count &&
                                                  std::has_unique_object_representations_v<Fields>),
                "an event is made of 64-bit integers, and its type names each of them");
  return Fields::type;
}

// Sees every event as it is published. It must not act on the world.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void observe(const Event& event) = 0;
};

}  // namespace klamm::sim
