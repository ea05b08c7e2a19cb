// A Boost.Context fiber on a pooled stack, with the bookkeeping that C++ exceptions and AddressSanitizer need.
#pragma once

#include <cstddef>

namespace klamm::sim {

class Coroutine {
 public:
  using Entry = void (*)(void* argument) noexcept;

  // Takes no stack until it is first resumed.
  Coroutine(Entry entry, void* argument) : entry_(entry), argument_(argument) {}
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;
  // One that has not finished is dropped without unwinding.
  ~Coroutine();

  bool started() const { return stack_ != nullptr; }
  bool finished() const { return finished_; }

  // From outside: runs it until it suspends or finishes.
  void resume();
  // From inside: returns to whoever resumed it.
  void suspend();

 private:
  // The ABI's __cxa_eh_globals. Each coroutine has its own, or one that blocks inside `catch` would
  // wake with another's exception.
  struct Exceptions {
    void* caught = nullptr;
    unsigned int uncaught = 0;
  };

  void start();

  Entry entry_;
  void* argument_;
  void* stack_ = nullptr;
  bool finished_ = false;
  Exceptions exceptions_;
  // A boost::context::fiber: this one while it is suspended, its resumer while it runs. Held as bytes, since
  // its header is slow to compile and its destructor would unwind.
  alignas(void*) std::byte other_side_[sizeof(void*)] = {};
  const void* resumer_stack_ = nullptr;
  size_t resumer_stack_size_ = 0;
};

}  // namespace klamm::sim
