// Convolutions, fully connected layers and matrix products of both formats.
#include <algorithm>
#include <numeric>

#include "eval/products.h"
#include "eval/scaling.h"
#include "eval/strided.h"
#include "eval/vectorized.h"

namespace passlens::eval {
namespace {

bool is_matrix_product(Kind kind) {
  return kind == Kind::BatchMatMul || kind == Kind::TosaMatMul;
}

/// The number of each input matrix, for each matrix of the output.
Array<std::int64_t> matrix_numbers(const Call& call, std::size_t index) {
  const auto batch_of = [](const Shape& shape) { return Shape(Ints(shape.sizes().begin(), shape.sizes().end() - 2)); };
  const Shape from = batch_of(call.shape(index));
  const Shape to = batch_of(call.output().shape);
  const auto own = call.make<std::int64_t>(from.elements());
  std::iota(own.begin(), own.end(), 0);
  const auto numbers = call.make<std::int64_t>(to.elements());
  gather_strided(numbers.data(), own.data(), broadcast_walk(from, to), sizeof(std::int64_t));
  return numbers;
}

template <typename T>
void multiply_matrices(const Call& call, Array<const T> left, const T* right, T* sums) {
  const std::int64_t rows = call.output().shape[-2];
  const std::int64_t columns = call.output().shape[-1];
  const std::int64_t inner = call.shape()[call.options().flag("adj_x") ? -2 : -1];
  if (call.options().flag("adj_x") && inner > 0) {
    const Array<T> turned = call.make<T>(std::ssize(left));
    const Walk walk{{std::ssize(left) / (rows * inner), rows * inner}, {rows, 1}, {inner, rows}};
    gather_strided(turned.data(), left.data(), walk, sizeof(T));
    left = turned;
  }
  Filter<T> filter{.outputs = columns, .channels = inner, .output_step = inner};
  if (!call.options().flag("adj_y"))
    filter = {.outputs = columns, .channels = inner, .output_step = 1, .channel_step = columns};
  const Array<std::int64_t> lefts = matrix_numbers(call, 0);
  const Array<std::int64_t> rights = matrix_numbers(call, 1);
  for (std::size_t matrix = 0; matrix < lefts.size(); ++matrix, sums += rows * columns) {
    filter.weights = right + rights[matrix] * inner * columns;
    convolve(call.budget(), left.data() + lefts[matrix] * rows * inner, Taps(rows), filter, sums);
  }
}

template <typename T>
void multiply_depthwise(const Call& call, Array<const T> input, const T* weights, T* sums) {
  const int outputs = call.output().shape[-1];
  if (const int copies = outputs / call.shape()[-1]; copies > 1) {
    const Array<T> repeated = call.make<T>(std::ssize(input) * copies);
    gather_strided(repeated.data(), input.data(), {{std::ssize(input), 1}, {copies, 0}}, sizeof(T));
    input = repeated;
  }
  convolve_depthwise(call.budget(), input.data(), Taps(call), weights, outputs, sums);
}

template <typename T>
Filter<T> filter_of(const Call& call, const T* weights) {
  const Shape& shape = call.shape(1);
  const std::int64_t outputs = call.output().shape[-1];
  const std::int64_t channels = shape[call.kind() == Kind::Conv3D ? 3 : -1];
  if (call.kind() == Kind::Conv3D) return {weights, outputs, channels, 1, 1, channels * outputs, outputs};
  if (call.kind() == Kind::Conv3DTranspose) return {weights, outputs, channels, 1, channels, channels * outputs};
  const std::int64_t groups = call.kind() == Kind::Conv2D ? call.shape()[-1] / channels : 1;
  return {weights, outputs, channels, groups, shape.elements() / outputs, channels};
}

/// The sums of products, without the bias.
template <typename T>
Array<T> accumulate(const Call& call, const Array<const T>& input, const Array<const T>& weights) {
  const Kind kind = call.kind();
  const Array<T> sums = call.make<T>(call.elements());
  if (is_matrix_product(kind)) {
    multiply_matrices(call, input, weights.data(), sums.data());
  } else if (kind == Kind::DepthwiseConv2D || kind == Kind::TosaDepthwiseConv2D) {
    multiply_depthwise(call, input, weights.data(), sums.data());
  } else {
    const Taps taps = kind == Kind::FullyConnected ? Taps(call.elements() / call.output().shape[-1]) : Taps(call);
    convolve(call.budget(), input.data(), taps, filter_of(call, weights.data()), sums.data());
  }
  return sums;
}

const Tensor* bias_of(const Call& call) {
  return is_matrix_product(call.kind()) ? nullptr : call.find(bias_slot(call.kind()));
}

template <typename T>
void add_bias(const Call& call, const Array<T>& sums) {
  if (bias_of(call) == nullptr) return;
  using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint32_t, T>;
  const Array<const T> bias = call.read<T>(bias_slot(call.kind()));
  for (T* row = sums.data(); row != sums.data() + sums.size(); row += bias.size()) {
    for (std::size_t index = 0; index < bias.size(); ++index) {
      row[index] = static_cast<T>(static_cast<Wrapping>(row[index]) + static_cast<Wrapping>(bias[index]));
    }
  }
}

std::int32_t zero_point_of(const Call& call, bool of_weights) {
  if (call.is_tosa()) return call.integer((is_matrix_product(call.kind()) ? 2 : 3) + (of_weights ? 1 : 0));
  if (!of_weights) return scaling_of(call.input(data_slot(call.kind()))).zero_point;
  const Quantization& weights = call.input(1).quantization;
  if (std::ranges::count(weights.zero_points, weights.zero_point()) != std::ssize(weights.zero_points) ||
      weights.blocks) {
    throw Unsupported("there is no integer kernel for weights with several zero points");
  }
  return saturated(weights.zero_point(), kInt16Range);
}

template <typename T>
Array<T> integer_sums(const Call& call) {
  const Array<T> sums = accumulate(call, call.read<T>(data_slot(call.kind()), zero_point_of(call, false)),
                                   call.read<T>(1, zero_point_of(call, true)));
  add_bias(call, sums);
  return sums;
}

/// Alone among the layers, LiteRT rescales FULLY_CONNECTED in floating point, and so rounds once. It has no result for
/// a BATCH_MATMUL with a scale for each channel, so that gets the same, nearest, value.
bool rounds_once(const Call& call) {
  return call.kind() == Kind::FullyConnected ||
         (call.kind() == Kind::BatchMatMul && call.input(1).quantization.is_per_channel());
}

/// What one unit of each channel's sum is, in units of the output.
std::vector<double> channel_factors(const Call& call) {
  const Tensor& input = call.input(data_slot(call.kind()));
  const Quantization& weights = call.input(1).quantization;
  const double output_scale = scaling_of(call.output()).scale;
  std::vector<double> factors(call.output().shape[-1]);
  for (std::size_t channel = 0; channel < factors.size(); ++channel) {
    factors[channel] = double{input.quantization.scale()} * weights.scale(channel) / output_scale;
  }
  return factors;
}

/// scaled() for whole rows, spelled without branches so that it vectorises.
PASSLENS_VECTORIZED void requantize_rows(std::span<std::int32_t> sums, std::span<const std::int32_t> values,
                                         const std::int32_t* shifts, const Scaling& output) {
  const std::int32_t zero_point = output.zero_point;
  const auto lowest = saturated(output.range.lowest - zero_point, kInt32Range);
  const auto highest = saturated(output.range.highest - zero_point, kInt32Range);
  for (std::size_t start = 0; start < sums.size(); start += values.size()) {
    std::int32_t* __restrict row = sums.data() + start;
    for (std::size_t channel = 0; channel < values.size(); ++channel) {
      const int left = std::max(shifts[channel], 0);
      const int right = left - shifts[channel];
      const std::int64_t product = std::int64_t{row[channel] << left} * values[channel];
      const auto high = static_cast<std::int32_t>(static_cast<std::uint64_t>(product + (1 << 30)) >> 31);
      const auto mask = static_cast<std::int32_t>((1U << right) - 1);
      const std::int32_t result = (high >> right) + ((high & mask) > (mask >> 1) + (high < 0 ? 1 : 0) ? 1 : 0);
      row[channel] = std::min(std::max(result, lowest), highest) + zero_point;
    }
  }
}

void run_narrow(Call& call) {
  const Array<std::int32_t> sums = integer_sums<std::int32_t>(call);
  std::vector<std::int32_t> values;
  std::vector<std::int32_t> shifts;
  for (const double factor : channel_factors(call)) {
    const Multiplier multiplier = quantize_multiplier(factor);
    values.push_back(multiplier.value);
    shifts.push_back(multiplier.shift);
  }
  requantize_rows(sums, values, shifts.data(), output_scaling(call));
  call.write(sums);
}

/// Writes `rescale(sum, channel)` for each sum.
template <typename T, typename Rescale>
void write_rescaled(Call& call, Rescale rescale) {
  const Array<T> sums = integer_sums<T>(call);
  const Scaling output = output_scaling(call);
  const auto results = call.make<std::int32_t>(std::ssize(sums));
  const auto channels = static_cast<std::size_t>(call.output().shape[-1]);
  for (std::size_t start = 0; start < sums.size(); start += channels) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      results[start + channel] = output.store(rescale(sums[start + channel], channel));
    }
  }
  call.write(results);
}

void run_quantized(Call& call) {
  const bool is_16_bit = bits_of(call.input(data_slot(call.kind())).type) > 8;
  const bool has_narrow_bias = bias_of(call) != nullptr ? bias_of(call)->type == DataType::Int32
                                                        : call.options().symbol("quantized_bias_type") == "INT32";
  if (rounds_once(call)) {
    const auto once = [factors = channel_factors(call)](double sum, std::size_t channel) {
      return rounded(sum * factors[channel]);
    };
    is_16_bit ? write_rescaled<double>(call, once) : write_rescaled<std::int32_t>(call, once);
  } else if (is_16_bit && !has_narrow_bias) {
    std::vector<Multiplier> multipliers;
    for (const double factor : channel_factors(call)) multipliers.push_back(quantize_multiplier(factor));
    write_rescaled<double>(
        call, [&](double sum, std::size_t channel) { return scaled_wide(rounded(sum), multipliers[channel]); });
  } else {
    run_narrow(call);
  }
}

void run_48_bit(Call& call) {
  const Array<double> sums = integer_sums<double>(call);
  const auto results = call.make<std::int64_t>(std::ssize(sums));
  std::ranges::transform(sums, results.begin(), rounded);
  call.write(results);
}

void linear(Call& call) {
  const std::size_t data = data_slot(call.kind());
  if (call.options().symbol("weights_format", "DEFAULT") != "DEFAULT") throw Unsupported("its weights are shuffled");
  if (is_float(call.input(data).type)) {
    const Array<float> sums = accumulate(call, call.read<float>(data), call.read_real(1));
    add_bias(call, sums);
    write_activated(call, sums);
  } else if (call.output().type == DataType::Int48) {
    run_48_bit(call);
  } else if (call.is_tosa() || (is_matrix_product(call.kind()) && call.output().type == DataType::Int32)) {
    call.write(integer_sums<std::int32_t>(call));
  } else {
    run_quantized(call);
  }
}

const Kernels kKernels{
    {Kind::Conv2D, linear},      {Kind::DepthwiseConv2D, linear},     {Kind::TransposeConv, linear},
    {Kind::Conv3D, linear},      {Kind::Conv3DTranspose, linear},     {Kind::FullyConnected, linear},
    {Kind::BatchMatMul, linear}, {Kind::TosaConv2D, linear},          {Kind::TosaConv3D, linear},
    {Kind::TosaMatMul, linear},  {Kind::TosaDepthwiseConv2D, linear}, {Kind::TosaTransposeConv2D, linear},
};

}  // namespace
}  // namespace passlens::eval
