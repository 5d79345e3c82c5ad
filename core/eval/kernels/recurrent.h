#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "eval/kernel.h"
#include "ir/views/layers.h"

// What the recurrent kernels share.
namespace passlens::eval {

/// How the rows of an input form sequences. An input of rank 2 is a single step.
struct Sequences {
  explicit Sequences(const Call& call);
  std::int64_t row(std::int64_t sequence, std::int64_t step) const {
    return is_time_major ? step * count + sequence : sequence * steps + step;
  }

  bool is_time_major;
  std::int64_t count;
  std::int64_t steps;
};

/// An LSTM's gates, in the order of their weights among its inputs.
enum Gate : std::uint8_t { kInputGate, kForgetGate, kCellGate, kOutputGate };

/// The input slots of an LSTM. Add a gate to those that come in fours.
namespace lstm_slot {
constexpr std::size_t kInputWeights = 1;
constexpr std::size_t kRecurrentWeights = 5;
constexpr std::size_t kBias = 12;
constexpr std::size_t kProjection = 16;
constexpr std::size_t kProjectionBias = 17;
constexpr std::size_t kOutputState = 18;
constexpr std::size_t kCellState = 19;
constexpr std::size_t kNormalization = 20;
/// The cell gate has no peephole; its slot is one that is always empty.
constexpr std::size_t peephole(Gate gate) {
  return gate == kCellGate ? 24 : 9 + std::min<std::size_t>(gate, 2);
}
}  // namespace lstm_slot

/// Empty if the input is absent.
template <typename T>
Array<const T> read_optional(const Call& call, std::size_t index) {
  if (call.find(index) == nullptr) return {};
  if constexpr (std::is_same_v<T, float>) {
    return call.read_real(index);
  } else {
    return call.read<T>(index);
  }
}

/// A copy of a state input to work on.
template <typename T>
Array<T> read_state(const Call& call, std::size_t index) {
  const Array<const T> stored = call.read<T>(index);
  const Array<T> state = call.make<T>(std::ssize(stored));
  std::ranges::copy(stored, state.begin());
  return state;
}

template <typename T>
void write_state(const Call& call, std::size_t index, const Array<T>& state) {
  call.runtime().update_variable(call.op().input(index), encode<T>(call.budget(), state, call.input(index).type));
}

/// Calls `unit.step(input row, output state, cell state)` for each step of each sequence.
template <typename T, typename Unit>
void run_lstm(Call& call, const Unit& unit) {
  const Sequences sequences(call);
  const Array<T> states = read_state<T>(call, lstm_slot::kOutputState);
  const Array<T> cells = read_state<T>(call, lstm_slot::kCellState);
  const Array<T> outputs = call.make<T>(call.elements());
  const std::size_t width = states.size() / sequences.count;
  const std::size_t depth = cells.size() / sequences.count;
  for (std::int64_t sequence = 0; sequence < sequences.count; ++sequence) {
    const std::span<T> state = states.subspan(sequence * width, width);
    for (std::int64_t step = 0; step < sequences.steps; ++step) {
      call.budget().spend(5.0 * static_cast<double>(depth * (width + Budget::kElementWork)) * Budget::kElementWork);
      unit.step(sequences.row(sequence, step), state, cells.subspan(sequence * depth, depth));
      std::ranges::copy(state, outputs.begin() + sequences.row(sequence, step) * width);
    }
  }
  write_state(call, lstm_slot::kOutputState, states);
  write_state(call, lstm_slot::kCellState, cells);
  call.write(outputs);
}

/// Unlike other operators, recurrent ones honour every fused activation.
float activate(Activation activation, float x);

void float_lstm(Call& call);
void integer_lstm(Call& call);

}  // namespace passlens::eval
