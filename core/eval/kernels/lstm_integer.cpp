// The LSTM with int8 inputs and weights, and int16 gates and cells.
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "eval/kernels/recurrent.h"
#include "eval/products.h"
#include "eval/scaling.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;
using Row = std::span<std::int32_t>;
using Weights = Array<const std::int32_t>;

constexpr std::size_t kHiddenIntermediate = 4;

Integer dot(Row values, Integer zero_point, const Weights& weights, std::size_t row) {
  return std::inner_product(values.begin(), values.end(), weights.begin() + row * values.size(), Integer(), std::plus(),
                            [zero_point](Integer value, Integer weight) { return (value - zero_point) * weight; });
}

double scale_of(const Call& call, std::size_t index) {
  return call.find(index) == nullptr ? 1 : scaling_of(call.input(index)).scale;
}

int cell_exponent(const Call& call) {
  int exponent = 0;
  if (!is_power_of_two(call.input(lstm_slot::kCellState).quantization.scale(), exponent))
    fail("its cells' scale is not a power of two");
  return exponent;
}

class IntegerGate {
 public:
  IntegerGate(const Call& call, Gate gate)
      : gate_(gate),
        recurrent_(call.read<std::int32_t>(lstm_slot::kRecurrentWeights + gate)),
        peephole_(read_optional<std::int32_t>(call, lstm_slot::peephole(gate))),
        normalization_(read_optional<std::int32_t>(call, lstm_slot::kNormalization + gate)),
        bias_(read_optional<std::int32_t>(call, lstm_slot::kBias + gate)),
        sums_(multiply_rows<std::int32_t>(call.budget(),
                                          call.read<std::int32_t>(0, scaling_of(call.input()).zero_point),
                                          call.read<std::int32_t>(lstm_slot::kInputWeights + gate), call.shape()[-1])),
        state_zero_(scaling_of(call.input(lstm_slot::kOutputState)).zero_point),
        normalization_scale_(scale_of(call, lstm_slot::kNormalization + gate)) {
    const float scale =
        normalization_.empty() ? 0x1p-12F : scaling_of(call.graph()[call.op().intermediates[gate]]).scale;
    from_input_ = quantize_multiplier(scale_of(call, lstm_slot::kInputWeights + gate) * scale_of(call, 0) / scale);
    from_state_ = quantize_multiplier(scale_of(call, lstm_slot::kRecurrentWeights + gate) *
                                      scale_of(call, lstm_slot::kOutputState) / scale);
    from_cell_ =
        quantize_multiplier(std::ldexp(scale_of(call, lstm_slot::peephole(gate)), cell_exponent(call)) / scale);
  }

  /// The gate's values, in Q0.15, for one row of the input.
  Row open(Integer row, Row state, Row cell) const {
    const Row values = sums_.subspan(row * cell.size(), cell.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      std::int32_t& value = values[at];
      value = saturated(scaled(value + (normalization_.empty() ? bias(at) : 0), from_input_), kInt16Range);
      value = saturated(value + scaled(dot(state, state_zero_, recurrent_, at), from_state_), kInt16Range);
      if (!peephole_.empty())
        value = saturated(value + scaled(Integer{peephole_[at]} * cell[at], from_cell_), kInt16Range);
    }
    if (!normalization_.empty()) normalize(values);
    for (std::int32_t& value : values) value = gate_ == kCellGate ? series_tanh(value, 3) : series_logistic(value);
    return values;
  }

 private:
  Integer bias(std::size_t at) const { return bias_.empty() ? 0 : bias_[at]; }

  /// With 10 fractional bits.
  void normalize(Row values) const {
    Integer sum = 0;
    Integer squares = 0;
    for (const Integer value : values) {
      sum += value;
      squares += value * value;
    }
    const Integer mean = sum * 1024 / std::ssize(values);
    const Integer variance = (squares * ((1 << 20) / std::ssize(values)) - mean * mean) / (1 << 20);
    const Integer guard = std::max<Integer>(rounded(std::floor(10000 * normalization_scale_)), 1);
    const Multiplier inverse = reciprocal_square_root(saturated(variance < 1 ? guard : variance, kInt32Range));
    const Multiplier gain = quantize_multiplier(normalization_scale_ * 4096.0);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Integer weighted = scaled(1024 * Integer{values[at]} - mean, inverse) * normalization_[at] + bias(at);
      values[at] = saturated(scaled(rounding_shift(weighted, 10), gain), kInt16Range);
    }
  }

  Gate gate_;
  Weights recurrent_;
  Weights peephole_;
  Weights normalization_;
  Weights bias_;
  Array<std::int32_t> sums_;
  std::int32_t state_zero_;
  double normalization_scale_;
  Multiplier from_input_;
  Multiplier from_state_;
  Multiplier from_cell_;
};

/// The range that a clipping option leaves; 0 leaves all of it.
IntegerRange clipped(const Call& call, std::string_view option, double scale, IntegerRange range) {
  const Integer limit = saturated(rounded(std::trunc(call.options().real(option) / scale)), range);
  return limit > 0 ? IntegerRange{-limit, limit} : range;
}

class IntegerCell {
 public:
  explicit IntegerCell(const Call& call)
      : forget_(call, kForgetGate),
        candidate_(call, kCellGate),
        output_(call, kOutputGate),
        projection_(read_optional<std::int32_t>(call, lstm_slot::kProjection)),
        projection_bias_(read_optional<std::int32_t>(call, lstm_slot::kProjectionBias)),
        cell_exponent_(cell_exponent(call)),
        cell_range_(clipped(call, "cell_clip", scale_of(call, lstm_slot::kCellState), kInt16Range)),
        hidden_(scaling_of(call.graph()[call.op().intermediates[kHiddenIntermediate]])),
        state_(scaling_of(call.input(lstm_slot::kOutputState))),
        to_hidden_(quantize_multiplier(0x1p-30 / hidden_.scale)),
        to_state_(quantize_multiplier(scale_of(call, lstm_slot::kProjection) * hidden_.scale / state_.scale)) {
    if (call.find(lstm_slot::kInputWeights) != nullptr) input_.emplace(call, kInputGate);
    hidden_.range = kInt8Range;
    // Ahead of a projection LiteRT negates the zero point, which moves where the hidden values saturate.
    if (!projection_.empty()) hidden_.zero_point = -hidden_.zero_point;
    state_.range = clipped(call, "proj_clip", call.output().quantization.scale(), kInt8Range);
  }

  void step(Integer row, Row state, Row cell) const {
    const Row admitted = input_ ? input_->open(row, state, cell) : Row();
    const Row kept = forget_.open(row, state, cell);
    const Row candidate = candidate_.open(row, state, cell);
    for (std::size_t at = 0; at < cell.size(); ++at) {
      const Integer share = input_ ? admitted[at] : INT16_MAX - kept[at];
      const Integer added = rounding_shift(share * candidate[at], 30 + cell_exponent_);
      cell[at] = saturated(rounding_shift(Integer{cell[at]} * kept[at], 15) + added, cell_range_);
    }
    const Row hidden = output_.open(row, state, cell);
    for (std::size_t at = 0; at < cell.size(); ++at) {
      hidden[at] = hidden_.store(scaled(Integer{hidden[at]} * series_tanh(cell[at], 15 + cell_exponent_), to_hidden_));
    }
    if (projection_.empty()) {
      std::ranges::copy(hidden, state.begin());
      return;
    }
    for (std::size_t at = 0; at < state.size(); ++at) {
      const Integer bias = projection_bias_.empty() ? 0 : projection_bias_[at];
      state[at] = state_.store(scaled(dot(hidden, hidden_.zero_point, projection_, at) + bias, to_state_));
    }
  }

 private:
  std::optional<IntegerGate> input_;
  IntegerGate forget_;
  IntegerGate candidate_;
  IntegerGate output_;
  Weights projection_;
  Weights projection_bias_;
  int cell_exponent_;
  IntegerRange cell_range_;
  Scaling hidden_;
  Scaling state_;
  Multiplier to_hidden_;
  Multiplier to_state_;
};

}  // namespace

void integer_lstm(Call& call) {
  if (call.op().intermediates.size() != kHiddenIntermediate + 1 || call.input().type != DataType::Int8 ||
      call.options().flag("diagonal_recurrent_tensors")) {
    throw Unsupported("of the integer LSTMs, only that with int8 inputs and int16 gates has a kernel");
  }
  run_lstm<std::int32_t>(call, IntegerCell(call));
}

}  // namespace passlens::eval
