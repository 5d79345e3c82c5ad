#include <cmath>
#include <numeric>
#include <optional>

#include "eval/kernels/recurrent.h"
#include "eval/products.h"

namespace passlens::eval {
namespace {

using Row = std::span<float>;

void clip(Row values, float limit) {
  if (limit <= 0) return;
  for (float& value : values) value = std::clamp(value, -limit, limit);
}

void normalize(Row values) {
  const auto count = static_cast<float>(values.size());
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / count;
  float variance = 0;
  for (const float value : values) variance += (value - mean) * (value - mean);
  const float gain = 1 / std::sqrt(variance / count + 1e-8F);
  for (float& value : values) value = (value - mean) * gain;
}

class FloatGate {
 public:
  FloatGate(const Call& call, Gate gate)
      : call_(call),
        gate_(gate),
        recurrent_(call.read_real(lstm_slot::kRecurrentWeights + gate)),
        peephole_(read_optional<float>(call, lstm_slot::peephole(gate))),
        normalization_(read_optional<float>(call, lstm_slot::kNormalization + gate)),
        bias_(read_optional<float>(call, lstm_slot::kBias + gate)),
        sums_(multiply_rows<float>(call.budget(), call.read<float>(), call.read_real(lstm_slot::kInputWeights + gate),
                                   call.shape()[-1])) {}

  /// The gate's values for one row of the input.
  Row open(std::int64_t row, Row state, Row cell) const {
    const Row values = sums_.subspan(row * cell.size(), cell.size());
    const bool is_diagonal = call_.options().flag("diagonal_recurrent_tensors");
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (normalization_.empty() && !bias_.empty()) values[at] += bias_[at];
      values[at] += is_diagonal
                        ? recurrent_[at] * state[at]
                        : std::inner_product(state.begin(), state.end(), recurrent_.begin() + at * state.size(), 0.0F);
      if (!peephole_.empty()) values[at] += peephole_[at] * cell[at];
    }
    if (!normalization_.empty()) {
      normalize(values);
      for (std::size_t at = 0; at < values.size(); ++at)
        values[at] = values[at] * normalization_[at] + (bias_.empty() ? 0 : bias_[at]);
    }
    const Activation activation = fused_activation(call_.op());
    for (float& value : values) value = gate_ == kCellGate ? activate(activation, value) : 1 / (1 + std::exp(-value));
    return values;
  }

 private:
  const Call& call_;
  Gate gate_;
  Array<const float> recurrent_;
  Array<const float> peephole_;
  Array<const float> normalization_;
  Array<const float> bias_;
  Array<float> sums_;
};

class FloatCell {
 public:
  explicit FloatCell(const Call& call)
      : call_(call),
        forget_(call, kForgetGate),
        candidate_(call, kCellGate),
        output_(call, kOutputGate),
        projection_(read_optional<float>(call, lstm_slot::kProjection)),
        projection_bias_(read_optional<float>(call, lstm_slot::kProjectionBias)) {
    if (call.find(lstm_slot::kInputWeights) != nullptr) input_.emplace(call, kInputGate);
  }

  void step(std::int64_t row, Row state, Row cell) const {
    const Row admitted = input_ ? input_->open(row, state, cell) : Row();
    const Row kept = forget_.open(row, state, cell);
    const Row candidate = candidate_.open(row, state, cell);
    for (std::size_t at = 0; at < cell.size(); ++at)
      cell[at] = cell[at] * kept[at] + candidate[at] * (input_ ? admitted[at] : 1 - kept[at]);
    clip(cell, static_cast<float>(call_.options().real("cell_clip")));

    const Row hidden = output_.open(row, state, cell);
    const Activation activation = fused_activation(call_.op());
    for (std::size_t at = 0; at < cell.size(); ++at) hidden[at] *= activate(activation, cell[at]);
    if (projection_.empty()) {
      std::ranges::copy(hidden, state.begin());
      return;
    }
    for (std::size_t at = 0; at < state.size(); ++at) {
      state[at] = std::inner_product(hidden.begin(), hidden.end(), projection_.begin() + at * hidden.size(), 0.0F) +
                  (projection_bias_.empty() ? 0 : projection_bias_[at]);
    }
    clip(state, static_cast<float>(call_.options().real("proj_clip")));
  }

 private:
  const Call& call_;
  std::optional<FloatGate> input_;
  FloatGate forget_;
  FloatGate candidate_;
  FloatGate output_;
  Array<const float> projection_;
  Array<const float> projection_bias_;
};

}  // namespace

void float_lstm(Call& call) {
  run_lstm<float>(call, FloatCell(call));
}

}  // namespace passlens::eval
