#pragma once

#include <cstdint>

#include "eval/fixed_point.h"
#include "eval/kernel.h"
#include "ir/views/layers.h"

namespace passlens::eval {

/// A tensor's one scale and zero point, and the range of its type.
struct Scaling {
  float scale = 1;
  std::int32_t zero_point = 0;
  IntegerRange range{};

  std::int32_t quantize(float real) const { return saturated(rounded(real / scale) + zero_point, range); }
  float real(std::int32_t stored) const { return scale * static_cast<float>(std::int64_t{stored} - zero_point); }
  /// The stored number for one that is in units of the scale.
  std::int32_t store(std::int64_t centred) const { return saturated(centred + zero_point, range); }
  /// A copy whose range ends at real bounds.
  Scaling within(Bounds bounds) const;
};
/// Throws Error unless the tensor is of integers with a usable scale and zero point.
Scaling scaling_of(const Tensor& tensor);
/// The scaling of the output, within its fused activation.
Scaling output_scaling(const Call& call);

/// Whether the tensor is quantised with at most 16 bits, which is when TFLite's kernels heed the scale.
bool is_scaled(const Tensor& tensor);

/// The bounds of the fused activation. As in LiteRT, TANH and SIGN_BIT do nothing and results stay finite.
Bounds activation_bounds(const Call& call);
/// Applies the fused activation and writes the output.
void write_activated(Call& call, const Array<float>& values);

}  // namespace passlens::eval
