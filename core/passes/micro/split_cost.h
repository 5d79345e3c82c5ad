#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "memory/aliasing.h"
#include "passes/micro/split.h"

namespace passlens::passes {

struct SplitCost {
  /// Live bytes at the worst moment.
  std::int64_t peak = 0;
  /// The rest are beyond what the region costs whole.
  std::int64_t tail = 0;
  std::int64_t macs = 0;
  std::int64_t operators = 0;
};

/// Predicts what splits cost without building them, and chooses where to cut.
class SplitPricer {
 public:
  explicit SplitPricer(memory::Aliasing aliasing) : aliasing_(aliasing) {}

  /// Cuts the split's region into `count` parts that need about the same memory, which makes the first ones smaller
  /// where the input is freed as they go. `live_after` is what is live just after the region.
  std::optional<SplitCost> balance(Split& split, int count, std::int64_t live_after);
  /// Moves single cuts while that lowers the peak.
  void polish(Split& split, std::int64_t live_after);

  /// Stages priced so far.
  std::int64_t work() const { return work_; }

 private:
  class Walk;

  std::optional<SplitCost> price(const Split& split, std::int64_t live_after);
  bool is_view(const Region::Value& value, int rows_skipped) const;

  memory::Aliasing aliasing_;
  std::vector<Region::Part> parts_;
  /// The peak of each part of the split that was priced last, by row, and what was live as it began.
  std::vector<std::int64_t> peaks_;
  std::vector<std::int64_t> floors_;
  std::int64_t work_ = 0;
};

}  // namespace passlens::passes
