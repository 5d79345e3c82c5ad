#include "eval/budget.h"

#include <new>

#include "base/text.h"

namespace passlens::eval {

namespace {

constexpr int kAllocationWork = 500;

}  // namespace

void Budget::spend(double work) {
  poll();
  work_ += work;
  if (work_ > static_cast<double>(options_.work_limit)) {
    throw Unsupported(
        fmt::format("the run takes more than {} steps", short_count(static_cast<double>(options_.work_limit))));
  }
}

void Budget::expect_room(double bytes) const {
  if (bytes > static_cast<double>(options_.byte_limit - *held_)) {
    throw Unsupported(fmt::format("the run needs more than {} of memory", short_bytes(options_.byte_limit)));
  }
}

std::shared_ptr<void> Budget::allocate(std::int64_t count, std::size_t each) {
  expect_room(static_cast<double>(count) * static_cast<double>(each));
  const std::size_t size = static_cast<std::size_t>(count) * each;
  // Whatever is allocated gets filled, so this bounds the copying that no kernel accounts for.
  spend(kAllocationWork + static_cast<double>(size) / sizeof(float));
  void* memory = ::operator new(size, std::nothrow);
  if (memory == nullptr) throw Unsupported("the run needs more memory than there is");
  const auto bytes = static_cast<std::int64_t>(size);
  *held_ += bytes;
  return {memory, [held = held_, bytes](void* block) {
            *held -= bytes;
            ::operator delete(block);
          }};
}

}  // namespace passlens::eval
