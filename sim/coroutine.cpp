#include "sim/coroutine.h"

#include <cxxabi.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <new>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#define KLAMM_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define KLAMM_ASAN
#endif
#endif

#ifdef KLAMM_ASAN
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace klamm::sim {
namespace {

namespace context = boost::context;

constexpr size_t stack_bytes = size_t{512} * 1024;

#ifdef KLAMM_ASAN
void leave_stack(void** fake, const void* to, size_t size) { __sanitizer_start_switch_fiber(fake, to, size); }
void enter_stack(void* fake, const void** from, size_t* size) { __sanitizer_finish_switch_fiber(fake, from, size); }
void forget_frames(void* bottom) { __asan_unpoison_memory_region(bottom, stack_bytes); }
#else
void leave_stack(void** /*fake*/, const void* /*to*/, size_t /*size*/) {}
void enter_stack(void* /*fake*/, const void** /*from*/, size_t* /*size*/) {}
void forget_frames(void* /*bottom*/) {}
#endif

void* bottom_of(void* top) { return static_cast<char*>(top) - stack_bytes; }

// Mapping a guarded stack costs more than starting a whole host, so stacks are shared by the worlds of a
// thread. No run can tell which one it got.
class StackPool {
 public:
  ~StackPool() {
    for (context::stack_context& stack : all_) allocator_.deallocate(stack);
  }

  void* take() {
    if (free_.empty()) return all_.emplace_back(allocate()).sp;
    void* top = free_.back();
    free_.pop_back();
    return top;
  }
  void give_back(void* top) {
    forget_frames(bottom_of(top));
    free_.push_back(top);
  }

 private:
  context::stack_context allocate() {
    try {
      return allocator_.allocate();
    } catch (const std::bad_alloc&) {
      // As `new` does, so that the program can end with a message.
      if (const std::new_handler handler = std::get_new_handler()) handler();
      throw;
    }
  }

  context::protected_fixedsize_stack allocator_{stack_bytes};
  std::vector<context::stack_context> all_;
  std::vector<void*> free_;
};

thread_local StackPool stack_pool;

// The Coroutine gives its stack back itself.
struct KeepStack {
  void deallocate(context::stack_context& /*stack*/) {}
};

context::fiber& fiber_in(std::byte* storage) { return *std::launder(reinterpret_cast<context::fiber*>(storage)); }

// Resumes the fiber in `storage`, and leaves there the one that resumes us in turn.
void switch_sides(std::byte* storage) {
  new (storage) context::fiber{context::fiber{std::move(fiber_in(storage))}.resume()};
}

}  // namespace

Coroutine::~Coroutine() {
  if (stack_) stack_pool.give_back(stack_);
}

void Coroutine::start() {
  static_assert(sizeof(context::fiber) == sizeof other_side_);
  stack_ = stack_pool.take();
  const context::preallocated stack{stack_, stack_bytes, {.size = stack_bytes, .sp = stack_}};
  const auto run = [this](context::fiber&& resumer) {
    enter_stack(nullptr, &resumer_stack_, &resumer_stack_size_);
    fiber_in(other_side_) = std::move(resumer);
    entry_(argument_);
    finished_ = true;
    // It is never resumed, and its frames hold nothing more to destroy.
    suspend();
    return context::fiber{};
  };
  new (other_side_) context::fiber{std::allocator_arg, stack, KeepStack{}, run};
}

void Coroutine::resume() {
  if (!stack_) start();
  thread_local void* const live = abi::__cxa_get_globals();
  Exceptions resumers;
  std::memcpy(&resumers, live, sizeof resumers);
  std::memcpy(live, &exceptions_, sizeof exceptions_);

  void* fake_stack = nullptr;
  leave_stack(&fake_stack, bottom_of(stack_), stack_bytes);
  switch_sides(other_side_);
  enter_stack(fake_stack, nullptr, nullptr);

  std::memcpy(&exceptions_, live, sizeof exceptions_);
  std::memcpy(live, &resumers, sizeof resumers);
}

void Coroutine::suspend() {
  void* fake_stack = nullptr;
  leave_stack(finished_ ? nullptr : &fake_stack, resumer_stack_, resumer_stack_size_);
  switch_sides(other_side_);
  enter_stack(fake_stack, &resumer_stack_, &resumer_stack_size_);
}

}  // namespace klamm::sim
