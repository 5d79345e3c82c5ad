#include "eval/kernels/recurrent.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "eval/products.h"
#include "eval/scaling.h"

namespace passlens::eval {
namespace {

constexpr std::size_t kStateSlot = 4;

void lstm(Call& call) {
  if (call.count() < 20 || call.count() > 24) throw Unsupported("there is no kernel for the basic LSTM");
  is_float(call.input().type) ? float_lstm(call) : integer_lstm(call);
}

void rnn(Call& call) {
  const Sequences sequences(call);
  const Activation activation = fused_activation(call.op());
  const Array<float> outputs =
      multiply_rows<float>(call.budget(), call.read<float>(), call.read_real(1), call.shape()[-1]);
  const Array<const float> weights = call.read_real(2);
  const Array<const float> bias = call.read<float>(3);
  const Array<float> state = read_state<float>(call, kStateSlot);
  const std::int64_t units = std::ssize(bias);
  for (std::int64_t step = 0; step < sequences.steps; ++step) {
    const Array<float> carried = multiply_rows<float>(call.budget(), state, weights, units);
    for (std::int64_t at = 0; at < std::ssize(state); ++at) {
      float& output = outputs[sequences.row(at / units, step) * units + at % units];
      output = state[at] = activate(activation, bias[at % units] + output + carried[at]);
    }
  }
  write_state(call, kStateSlot, state);
  call.write(outputs);
}

/// Pushes each filter's feature into its memory, and returns for each output the weighted sum of its memories.
template <typename T, typename Sum>
Array<Sum> remember_and_filter(const Call& call, const Array<T>& features, const Array<const T>& weights) {
  const Array<T> state = read_state<T>(call, kStateSlot);
  const std::size_t memory = call.shape(2)[1];
  const std::size_t rank = call.options().integer("rank");
  const Array<const Sum> bias = read_optional<Sum>(call, 3);
  const Array<Sum> sums = call.make<Sum>(call.elements());
  std::ranges::fill(sums, Sum());
  for (std::size_t filter = 0; filter < features.size(); ++filter) {
    const std::span<T> past = state.subspan(filter * memory, memory);
    std::shift_left(past.begin(), past.end(), 1);
    past.back() = features[filter];
    sums[filter / rank] +=
        std::inner_product(past.begin(), past.end(), weights.begin() + filter * memory % weights.size(), Sum(),
                           std::plus(), std::multiplies<Sum>());
  }
  for (std::size_t at = 0; at < sums.size() && !bias.empty(); ++at) sums[at] += bias[at % bias.size()];
  write_state(call, kStateSlot, state);
  return sums;
}

void integer_svdf(Call& call) {
  const Scaling input = scaling_of(call.input());
  const Scaling state = scaling_of(call.input(kStateSlot));
  const Scaling output = scaling_of(call.output());
  const Multiplier to_state = quantize_multiplier(double{input.scale} * scaling_of(call.input(1)).scale / state.scale);
  const Multiplier to_output =
      quantize_multiplier(double{state.scale} * scaling_of(call.input(2)).scale / output.scale);
  const auto features = multiply_rows<std::int32_t>(call.budget(), call.read<std::int32_t>(0, input.zero_point),
                                                    call.read<std::int32_t>(1), call.shape()[-1]);
  for (std::int32_t& feature : features) feature = saturated(scaled(feature, to_state), state.range);
  const auto sums = remember_and_filter<std::int32_t, std::int64_t>(call, features, call.read<std::int32_t>(2));
  // LiteRT leaves the activation to the output's range.
  for (std::int64_t& sum : sums) sum = output.store(scaled(sum, to_output));
  call.write(sums);
}

void svdf(Call& call) {
  if (!is_float(call.input().type)) return integer_svdf(call);
  const auto features = multiply_rows<float>(call.budget(), call.read<float>(), call.read_real(1), call.shape()[-1]);
  const auto sums = remember_and_filter<float, float>(call, features, call.read_real(2));
  const Activation activation = fused_activation(call.op());
  for (float& sum : sums) sum = activate(activation, sum);
  call.write(sums);
}

const Kernels kKernels{
    {Kind::Lstm, lstm}, {Kind::UnidirectionalSequenceLstm, lstm},
    {Kind::Rnn, rnn},   {Kind::UnidirectionalSequenceRnn, rnn},
    {Kind::Svdf, svdf},
};

}  // namespace

Sequences::Sequences(const Call& call)
    : is_time_major(call.shape().rank() == 3 && call.options().flag("time_major")),
      count(call.shape()[is_time_major ? 1 : 0]),
      steps(call.shape().rank() == 3 ? call.shape()[is_time_major ? 0 : 1] : 1) {}

float activate(Activation activation, float x) {
  if (activation == Activation::Tanh) return std::tanh(x);
  if (activation == Activation::SignBit) return std::signbit(x) ? 1 : 0;
  const Bounds bounds = bounds_of(activation).value_or(Bounds{x, x});
  return std::min(std::max(x, bounds.low), bounds.high);
}

}  // namespace passlens::eval
