#include "protocol/security/openssl.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <sys/random.h>

#include <span>

#include "sim/defect.h"

namespace klamm::protocol::openssl {
namespace {

constexpr const char* generator_name = "klamm";

sim::Random* current_stream = nullptr;

int generate(void*, unsigned char* out, size_t size, unsigned, int, const unsigned char*, size_t) {
  if (current_stream == nullptr) return getrandom(out, size, 0) == static_cast<ssize_t>(size) ? 1 : 0;
  for (unsigned char& byte : std::span{out, size}) byte = static_cast<unsigned char>(current_stream->next());
  return 1;
}

int describe_generator(void*, OSSL_PARAM* parameters) {
  // Linux gives this many at once, whatever signal comes.
  constexpr int most_bytes = 256;
  constexpr int strength_bits = 256;
  const std::pair<const char*, int> values[] = {{OSSL_RAND_PARAM_STATE, EVP_RAND_STATE_READY},
                                                {OSSL_RAND_PARAM_STRENGTH, strength_bits},
                                                {OSSL_RAND_PARAM_MAX_REQUEST, most_bytes}};
  for (const auto& [name, value] : values) {
    if (OSSL_PARAM* asked = KLAMM_OPENSSL(OSSL_PARAM_locate)(parameters, name))
      KLAMM_OPENSSL(OSSL_PARAM_set_int)(asked, value);
  }
  return 1;
}

template <class Function>
OSSL_DISPATCH dispatch_to(int id, Function* function) {
  return {id, reinterpret_cast<void (*)()>(function)};
}

// The generator has no state of its own.
const OSSL_ALGORITHM* list_algorithms(void*, int operation, int* must_not_cache) {
  static const OSSL_DISPATCH functions[] = {
      dispatch_to(
          OSSL_FUNC_RAND_NEWCTX,
          +[](void*, void*, const OSSL_DISPATCH*) -> void* { return static_cast<void*>(&current_stream); }),
      dispatch_to(
          OSSL_FUNC_RAND_FREECTX, +[](void*) {}),
      dispatch_to(
          OSSL_FUNC_RAND_INSTANTIATE,
          +[](void*, unsigned, int, const unsigned char*, size_t, const OSSL_PARAM*) { return 1; }),
      dispatch_to(
          OSSL_FUNC_RAND_UNINSTANTIATE, +[](void*) { return 1; }),
      dispatch_to(
          OSSL_FUNC_RAND_ENABLE_LOCKING, +[](void*) { return 1; }),
      dispatch_to(OSSL_FUNC_RAND_GENERATE, generate),
      dispatch_to(OSSL_FUNC_RAND_GET_CTX_PARAMS, describe_generator),
      {}};
  static const OSSL_ALGORITHM algorithms[] = {{generator_name, "provider=klamm", functions, nullptr}, {}};
  *must_not_cache = 0;
  return operation == OSSL_OP_RAND ? algorithms : nullptr;
}

int start_provider(const OSSL_CORE_HANDLE*, const OSSL_DISPATCH*, const OSSL_DISPATCH** offered, void** state) {
  static const OSSL_DISPATCH functions[] = {dispatch_to(OSSL_FUNC_PROVIDER_QUERY_OPERATION, list_algorithms), {}};
  *offered = functions;
  *state = nullptr;
  return 1;
}

OSSL_LIB_CTX* make_context() {
  KLAMM_OPENSSL(OPENSSL_init_ssl)(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  OSSL_LIB_CTX* made = KLAMM_OPENSSL(OSSL_LIB_CTX_new)();
  const bool is_ready = KLAMM_OPENSSL(OSSL_PROVIDER_add_builtin)(made, generator_name, start_provider) == 1 &&
                        KLAMM_OPENSSL(OSSL_PROVIDER_load)(made, generator_name) != nullptr &&
                        KLAMM_OPENSSL(OSSL_PROVIDER_load)(made, "default") != nullptr &&
                        KLAMM_OPENSSL(RAND_set_DRBG_type)(made, generator_name, nullptr, nullptr, nullptr) == 1;
  KLAMM_ASSERT(is_ready);
  return made;
}

}  // namespace

void* find_function(const char* name) {
  static const std::string file = fmt::format("libssl.so.{}", OPENSSL_SHLIB_VERSION);
  static void* const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw Missing{fmt::format("this needs OpenSSL, and {} cannot be loaded", file)};
  return function;
}

OSSL_LIB_CTX* context() {
  static OSSL_LIB_CTX* const only = make_context();
  return only;
}

Drawing::Drawing(std::optional<sim::Random>& stream) { current_stream = stream ? &*stream : nullptr; }

Drawing::~Drawing() { current_stream = nullptr; }

}  // namespace klamm::protocol::openssl
