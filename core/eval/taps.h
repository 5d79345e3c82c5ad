#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/shapes/geometry.h"

namespace passlens::eval {

/// Which input pixel each cell of a kernel reads, for each output pixel. Pixels are numbered across the batch.
class Taps {
 public:
  static constexpr std::int64_t kPadding = -1;

  /// Each of `rows` outputs reads only the input of its own number, as in a matrix product.
  explicit Taps(std::int64_t rows) : batch_(rows) {}
  Taps(std::int64_t batch, std::span<const SlidingAxis> axes, bool transposed);
  /// Those of a convolution or a pool.
  explicit Taps(const Operands& in);

  std::int64_t pixels() const { return batch_ * axes_[0].output.value * axes_[1].output.value * axes_[2].output.value; }
  std::int64_t count() const { return std::int64_t{axes_[0].kernel} * axes_[1].kernel * axes_[2].kernel; }
  /// The kernel cell of a tap. Taps go in the order of the input, which is backwards in a transposed kernel.
  std::int64_t cell(std::int64_t tap) const { return transposed_ ? count() - 1 - tap : tap; }
  /// Fills count() entries.
  void find_sources(std::int64_t pixel, std::int64_t* sources) const;

 private:
  std::int64_t source(const SlidingAxis& axis, std::int64_t output, int tap) const;

  std::int64_t batch_;
  std::array<SlidingAxis, 3> axes_{};
  bool transposed_ = false;
};

}  // namespace passlens::eval
