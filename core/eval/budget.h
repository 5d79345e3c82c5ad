#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "eval/array.h"
#include "eval/evaluator.h"

namespace passlens::eval {

/// Holds one evaluation to its limits, past which it throws Unsupported, and notices cancellation.
class Budget {
 public:
  /// What touching an element costs, next to a multiply-accumulate in a convolution.
  static constexpr int kElementWork = 8;

  explicit Budget(const Options& options) : options_(options) {}

  /// A double, so that callers can multiply sizes without overflow.
  void spend(double work);
  void restart() { work_ = 0; }
  void poll() const { options_.progress.poll(); }

  /// Uninitialised elements, which count against the limit for as long as they live.
  template <typename T>
  Array<T> make(std::int64_t count) {
    std::shared_ptr<void> memory = allocate(count, sizeof(T));
    T* data = static_cast<T*>(memory.get());
    return {std::move(memory), data, static_cast<std::size_t>(count)};
  }
  /// Throws unless that many more bytes would fit.
  void expect_room(double bytes) const;

 private:
  std::shared_ptr<void> allocate(std::int64_t count, std::size_t each);

  const Options& options_;
  double work_ = 0;
  std::shared_ptr<std::atomic<std::int64_t>> held_ = std::make_shared<std::atomic<std::int64_t>>(0);
};

}  // namespace passlens::eval
