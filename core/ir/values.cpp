#include "ir/values.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "ir/encoding.h"

namespace passlens {
namespace {

Constant dense_data(const Tensor& tensor) {
  if (!tensor.data && tensor.shape.elements() > 0) fail("the tensor '{}' has no values", printable(tensor.name));
  return tensor.sparsity ? densified(tensor).data : tensor.data;
}

/// Calls `visit(begin, end, channel)` for each run of elements that share a scale.
template <typename Visit>
void for_each_channel_run(const Tensor& tensor, const Visit& visit) {
  if (tensor.quantization.blocks) fail("the tensor '{}' is quantised in blocks", printable(tensor.name));
  const std::int64_t count = tensor.shape.elements();
  if (!tensor.quantization.is_per_channel()) return visit(0, count, 0);
  const int axis = channel_axis(tensor);
  const std::int64_t run = strides_of(tensor.shape)[axis];
  const auto channels = static_cast<std::size_t>(tensor.shape[axis]);
  std::size_t channel = 0;
  for (std::int64_t begin = 0; begin < count; begin += run, channel = channel + 1 == channels ? 0 : channel + 1) {
    visit(begin, begin + run, channel);
  }
}

std::int64_t rounded(double value) {
  return std::isnan(value) ? 0 : std::llround(std::clamp(value, -0x1p62, 0x1p62));
}

Tensor constant_of(DataType type, const Shape& shape, std::size_t count, Bytes bytes) {
  if (std::cmp_not_equal(count, shape.elements())) fail("{} values do not fill the shape {}", count, shape.text());
  return {.type = type, .shape = shape.frozen(), .data = Constant(std::move(bytes))};
}

Tensor labelled_like(const Tensor& like, Tensor constant) {
  constant.name = like.name;
  constant.quantization = like.quantization;
  return constant;
}

}  // namespace

std::vector<std::int64_t> stored_integers(const Tensor& tensor) {
  return decode_integers(tensor.type, dense_data(tensor).bytes(), tensor.shape.elements());
}

std::vector<float> real_values(const Tensor& tensor) {
  if (is_float(tensor.type)) return decode_floats(tensor.type, dense_data(tensor).bytes(), tensor.shape.elements());
  const std::vector<std::int64_t> stored = stored_integers(tensor);
  std::vector<float> values(stored.size());
  for_each_channel_run(tensor, [&](std::int64_t begin, std::int64_t end, std::size_t channel) {
    const double scale = tensor.quantization.scale(channel);
    const auto zero = static_cast<double>(tensor.quantization.zero_point(channel));
    for (std::int64_t i = begin; i < end; ++i)
      values[i] = static_cast<float>(scale * (static_cast<double>(stored[i]) - zero));
  });
  return values;
}

std::optional<Ints> constant_ints(const Graph& graph, TensorId id) {
  if (id == TensorId::None || !is_integer(graph[id].type)) return std::nullopt;
  const Tensor& tensor = graph[id];
  // An empty list, such as the shape of a scalar, has no buffer.
  const bool is_empty_list = tensor.shape.elements() == 0 && tensor.shape.is_static();
  if (!tensor.is_constant() && !is_empty_list) return std::nullopt;
  const std::vector<std::int64_t> stored = stored_integers(tensor);
  Ints values(stored.size());
  std::ranges::transform(stored, values.begin(),
                         [](std::int64_t v) { return std::clamp<std::int64_t>(v, INT_MIN, INT_MAX); });
  return values;
}

std::optional<float> uniform_value(const Tensor& tensor) {
  const bool readable = is_integer(tensor.type) || (is_float(tensor.type) && bits_of(tensor.type) >= 16);
  if (!tensor.is_constant() || !readable || tensor.quantization.blocks || tensor.shape.elements() == 0)
    return std::nullopt;
  const std::vector<float> values = real_values(tensor);
  if (std::ranges::any_of(values, [&](float value) { return value != values.front(); })) return std::nullopt;
  return values.front();
}

int channel_axis(const Tensor& tensor) {
  const int axis = tensor.quantization.axis;
  return axis >= 0 && axis < tensor.shape.rank() ? axis : 0;
}

Tensor make_constant(DataType type, const Shape& shape, std::span<const std::int64_t> values) {
  if (!is_float(type)) return constant_of(type, shape, values.size(), encode_integers(type, values));
  return make_constant(type, shape, std::vector<float>(values.begin(), values.end()));
}

Tensor make_constant(DataType type, const Shape& shape, std::span<const float> values) {
  if (is_float(type)) return constant_of(type, shape, values.size(), encode_floats(type, values));
  std::vector<std::int64_t> integers(values.size());
  std::ranges::transform(values, integers.begin(), rounded);
  return make_constant(type, shape, integers);
}

Tensor make_ints(const Ints& values, DataType type) {
  return make_constant(type, {static_cast<int>(values.size())},
                       std::vector<std::int64_t>(values.begin(), values.end()));
}

Tensor with_real_values(const Tensor& like, const Shape& shape, std::span<const float> values) {
  Tensor result = labelled_like(like, make_constant(like.type, shape, values));
  if (!result.is_quantized()) return result;
  std::vector<std::int64_t> stored(values.size());
  for_each_channel_run(result, [&](std::int64_t begin, std::int64_t end, std::size_t channel) {
    const double scale = like.quantization.scale(channel);
    const auto zero = static_cast<double>(like.quantization.zero_point(channel));
    for (std::int64_t i = begin; i < end; ++i) stored[i] = rounded(std::round(values[i] / scale) + zero);
  });
  return with_stored_integers(like, shape, stored);
}

Tensor with_stored_integers(const Tensor& like, const Shape& shape, std::span<const std::int64_t> values) {
  return labelled_like(like, make_constant(like.type, shape, values));
}

const Tensor* stored_constant(const Graph& graph, TensorId id) {
  // Sparse half-precision weights pass through both operators.
  for (int depth = 0; depth <= 2 && id != TensorId::None; ++depth) {
    if (graph[id].is_constant()) return &graph[id];
    const Operator* producer = graph.producer(id);
    if (producer == nullptr || (producer->kind != Kind::Dequantize && producer->kind != Kind::Densify)) break;
    id = producer->input();
  }
  return nullptr;
}

bool only_unpacks_a_constant(const Graph& graph, const Operator& op) {
  return (op.kind == Kind::Dequantize || op.kind == Kind::Densify) && stored_constant(graph, op.output()) != nullptr;
}

}  // namespace passlens
