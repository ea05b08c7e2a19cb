// OpenSSL, loaded when it is first called. Linked in any way, it would add to the start of every run.
//
//   KLAMM_OPENSSL(SSL_read)(ssl, buffer, size);
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "sim/random.h"

struct ossl_lib_ctx_st;

#define KLAMM_OPENSSL(function)                                                                            \
  ([] {                                                                                                    \
    static const auto loaded = reinterpret_cast<decltype(&(function))>(openssl::find_function(#function)); \
    return loaded;                                                                                         \
  }())

namespace klamm::protocol::openssl {

// The machine lacks the library.
struct Missing : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws Missing.
[[nodiscard]] void* find_function(const char* name);
// Klamm's own instance of the library, which reads no configuration. Throws Missing.
[[nodiscard]] ossl_lib_ctx_st* context();

// While one exists, all that `context` takes at random comes from that stream. Without a stream it comes from Linux.
class Drawing {
 public:
  explicit Drawing(std::optional<sim::Random>& stream);
  Drawing(const Drawing&) = delete;
  Drawing& operator=(const Drawing&) = delete;
  ~Drawing();
};

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

}  // namespace klamm::protocol::openssl
