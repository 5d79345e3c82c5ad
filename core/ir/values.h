#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/graph.h"

// Reading and making constants. A Tensor with data is also the evaluator's value, so these serve there too.
// Readers expand sparse data and packed types, and throw Error if there is no data or it does not fit the shape.
namespace passlens {

/// The stored numbers of an integer or boolean tensor.
std::vector<std::int64_t> stored_integers(const Tensor& tensor);
/// What the elements stand for: floats as they are, integers through their scales and zero points.
std::vector<float> real_values(const Tensor& tensor);
/// The values of a short integer constant such as a shape or a permutation, saturated to int; nothing if the tensor
/// is absent, not constant or not integer.
std::optional<Ints> constant_ints(const Graph& graph, TensorId id);
/// The real value of a constant whose elements are all equal.
std::optional<float> uniform_value(const Tensor& tensor);

/// The axis of per-channel quantisation. Some files state 3 for a vector, which means 0.
int channel_axis(const Tensor& tensor);

/// An unnamed constant. Values are converted to `type` as they are, saturating, with no quantisation applied.
Tensor make_constant(DataType type, const Shape& shape, std::span<const std::int64_t> values);
Tensor make_constant(DataType type, const Shape& shape, std::span<const float> values);
/// A vector of int32, or of another integer type.
Tensor make_ints(const Ints& values, DataType type = DataType::Int32);
/// A constant with the name, type and quantisation of `like`, holding the nearest that it can to real values.
Tensor with_real_values(const Tensor& like, const Shape& shape, std::span<const float> values);
/// Likewise from stored numbers.
Tensor with_stored_integers(const Tensor& like, const Shape& shape, std::span<const std::int64_t> values);

// Rearranged copies of a constant, dense and of the same type. Per-channel quantisation follows its axis.

Tensor densified(const Tensor& tensor);
Tensor transposed(const Tensor& tensor, std::span<const int> order);
/// The listed indices along one axis; -1 gives a slice of real zeros.
Tensor gathered(const Tensor& tensor, int axis, std::span<const int> indices);
/// Shares the data. Throws Error if a per-channel axis does not survive.
Tensor reshaped(const Tensor& tensor, const Shape& shape);

/// The constant that a tensor is, or is computed from by DEQUANTIZE and DENSIFY alone; else null.
const Tensor* stored_constant(const Graph& graph, TensorId id);
/// Whether the operator is such a DEQUANTIZE or DENSIFY.
bool only_unpacks_a_constant(const Graph& graph, const Operator& op);

float half_to_float(std::uint16_t bits);
std::uint16_t float_to_half(float value);

}  // namespace passlens
