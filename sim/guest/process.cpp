#include "sim/guest/process.h"

#include "sim/guest/kernel.h"

namespace klamm::sim::guest {

Process::Process(World& world, Host& host, FileSystem& files, Launch launch, Hooks hooks)
    : kernel_(std::make_unique<Kernel>(world, host, files, std::move(launch), std::move(hooks))) {}

Process::~Process() = default;

int Process::run() { return kernel_->run(); }

bool Process::await_room_for_input() { return kernel_->input().await_room(); }

void Process::give_input(std::string_view text) { kernel_->input().give(text); }

void Process::end_input() { kernel_->input().end(); }

void Process::signal(int number) { kernel_->signal(number); }

bool Process::listens() const { return !kernel_->listening_ports().empty(); }

bool Process::listens(int32_t port) const { return std::ranges::count(kernel_->listening_ports(), port) > 0; }

}  // namespace klamm::sim::guest
