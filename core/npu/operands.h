// How Vela reads an operator's operands, where that differs from the rest of the program.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ir/graph.h"

namespace passlens::npu {

/// Vela believes a shape signature over the shape, and takes a dynamic batch for 1.
Ints sizes_for_vela(const Tensor& tensor);
std::int64_t product(std::span<const int> sizes);
/// The sizes with ones in front, up to `rank`.
Ints widened(Ints sizes, std::size_t rank);

/// The constant that a tensor is, or is a TOSA reshape of; else null.
const Tensor* constant_behind(const Graph& graph, TensorId id);

/// The inputs that stream through the NPU, as opposed to weights, shapes and axes.
TensorIds data_inputs(const Operator& op);

/// SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND, which together are a dilated convolution.
struct DilatedTriple {
  const Operator* split = nullptr;
  const Operator* convolution = nullptr;
  const Operator* merge = nullptr;
  Ints dilation;
};
/// The triple that the operator is any part of.
std::optional<DilatedTriple> dilated_triple(const Graph& graph, const Operator& op);

/// Whether a RESIZE operator of either format interpolates.
bool is_bilinear(const Operator& op);

}  // namespace passlens::npu
