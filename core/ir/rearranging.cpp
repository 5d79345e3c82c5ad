// The part of values.h that moves a constant's elements.

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "ir/encoding.h"
#include "ir/sparse.h"
#include "ir/values.h"

namespace passlens {
namespace {

/// A dense copy in which element i is the stored element sources[i], or zero bits for a negative one.
Tensor rearranged(const Tensor& tensor, const Shape& shape, const std::vector<std::int64_t>& sources) {
  const int bits = bits_of(tensor.type);
  if (bits == 0) fail("{} values cannot be rearranged", name_of(tensor.type));
  const std::span<const std::byte> from = tensor.data.bytes();
  const std::int64_t stored = std::ssize(from) * 8 / bits;
  if (!sources.empty() && *std::ranges::max_element(sources) >= stored)
    fail("a constant has too few values for its shape");
  Bytes bytes;
  if (bits % 8 == 0) {
    const int width = bits / 8;
    bytes.resize(sources.size() * width);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i] >= 0) std::memcpy(&bytes[i * width], &from[sources[i] * width], width);
    }
  } else {
    const std::vector<std::int64_t> values = decode_integers(tensor.type, from, stored);
    std::vector<std::int64_t> moved = sources;
    for (std::int64_t& value : moved) value = value < 0 ? 0 : values[value];
    bytes = encode_integers(tensor.type, moved);
  }
  return {.name = tensor.name,
          .type = tensor.type,
          .shape = shape,
          .quantization = tensor.quantization,
          .data = Constant(std::move(bytes))};
}

void require_no_blocks(const Tensor& tensor) {
  if (tensor.quantization.blocks) fail("a constant that is quantised in blocks cannot be rearranged");
}

template <typename Value>
void pick_channels(std::vector<Value>& values, std::span<const int> indices) {
  if (values.size() <= 1) return;
  std::vector<Value> picked;
  picked.reserve(indices.size());
  for (const int index : indices) picked.push_back(values.at(std::max(index, 0)));
  values = std::move(picked);
}

/// Turns the elements without a source from zero bits into zero points.
void fill_with_zero_points(Tensor& tensor, const std::vector<std::int64_t>& sources) {
  if (!tensor.is_quantized() || std::ranges::all_of(tensor.quantization.zero_points, [](auto z) { return z == 0; }))
    return;
  std::vector<std::int64_t> values = stored_integers(tensor);
  const auto zeros = stored_integers(with_real_values(tensor, tensor.shape, std::vector<float>(values.size())));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (sources[i] < 0) values[i] = zeros[i];
  }
  tensor = with_stored_integers(tensor, tensor.shape, values);
}

}  // namespace

Tensor densified(const Tensor& tensor) {
  if (!tensor.sparsity) return tensor;
  const std::vector<std::int64_t> positions = dense_positions(*tensor.sparsity, tensor.shape);
  std::vector<std::int64_t> sources(tensor.shape.elements(), -1);
  std::int64_t source = 0;
  for (const std::int64_t position : positions) sources[position] = source++;
  return rearranged(tensor, tensor.shape, sources);
}

Tensor transposed(const Tensor& tensor, std::span<const int> order) {
  require_no_blocks(tensor);
  if (std::ssize(order) != tensor.shape.rank() || !is_permutation(order)) fail("a permutation does not fit its tensor");
  const std::vector<std::int64_t> strides = strides_of(tensor.shape);
  std::vector<std::int64_t> sources{0};
  for (const int axis : order) {
    std::vector<std::int64_t> deeper;
    deeper.reserve(sources.size() * tensor.shape[axis]);
    for (const std::int64_t base : sources) {
      for (int i = 0; i < tensor.shape[axis]; ++i) deeper.push_back(base + i * strides[axis]);
    }
    sources = std::move(deeper);
  }
  Tensor result = rearranged(densified(tensor), tensor.shape.permuted(order), sources);
  if (tensor.quantization.is_per_channel()) result.quantization.axis = inverse(order).at(channel_axis(tensor));
  return result;
}

Tensor gathered(const Tensor& tensor, int axis, std::span<const int> indices) {
  require_no_blocks(tensor);
  axis = tensor.shape.resolve(axis);
  const int size = tensor.shape[axis];
  if (std::ranges::any_of(indices, [&](int index) { return index >= size; })) fail("an index is past its axis");
  const Shape shape = tensor.shape.with(axis, static_cast<int>(indices.size()));
  const std::int64_t inner = strides_of(tensor.shape)[axis];
  std::vector<std::int64_t> sources;
  sources.reserve(shape.elements());
  for (std::int64_t base = 0; std::ssize(sources) < shape.elements(); base += inner * size) {
    for (const int index : indices) {
      for (std::int64_t i = 0; i < inner; ++i) sources.push_back(index < 0 ? -1 : base + index * inner + i);
    }
  }
  Tensor result = rearranged(densified(tensor), shape, sources);
  if (Quantization& quantization = result.quantization; quantization.is_per_channel() && channel_axis(tensor) == axis) {
    quantization.axis = axis;
    pick_channels(quantization.scales, indices);
    pick_channels(quantization.zero_points, indices);
    pick_channels(quantization.minimums, indices);
    pick_channels(quantization.maximums, indices);
  }
  if (std::ranges::any_of(indices, [](int index) { return index < 0; })) fill_with_zero_points(result, sources);
  return result;
}

Tensor reshaped(const Tensor& tensor, const Shape& shape) {
  require_no_blocks(tensor);
  if (shape.elements() != tensor.shape.elements())
    fail("{} cannot be reshaped to {}", tensor.shape.text(), shape.text());
  Tensor result{.name = tensor.name,
                .type = tensor.type,
                .shape = shape,
                .quantization = tensor.quantization,
                .data = densified(tensor).data};
  if (!tensor.quantization.is_per_channel()) return result;
  const int channels = channel_axis(tensor);
  const std::vector<std::int64_t> strides = strides_of(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    result.quantization.axis = axis;
    if (shape[axis] == tensor.shape[channels] && strides[axis] == strides_of(tensor.shape)[channels]) return result;
  }
  fail("the quantised axis of {} is lost in {}", tensor.shape.text(), shape.text());
}

}  // namespace passlens
