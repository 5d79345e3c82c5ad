#include "rewrite/trials.h"

#include <algorithm>
#include <random>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "ir/workload.h"

namespace passlens {
namespace {

constexpr int kLevels = 256;

bool is_8_bit(const Tensor& tensor) {
  return tensor.type == DataType::Int8 || tensor.type == DataType::UInt8;
}

/// How many levels one trial covers, or 0 if there is no need to count through them.
int levels_per_trial(const Graph& graph, const std::vector<Tensor>& inputs) {
  const auto is_elementwise = [](const Operator* op) { return has_trait(op->kind, kUnary | kBroadcasts); };
  if (inputs.size() != 1 || !is_8_bit(inputs.front()) || !std::ranges::all_of(graph.operators(), is_elementwise))
    return 0;
  const std::int64_t elements = inputs.front().shape.elements();
  return elements < kLevels ? static_cast<int>(elements) : 0;
}

Tensor counting(const Tensor& input, int first_level) {
  std::vector<std::int64_t> levels(input.shape.elements());
  for (std::int64_t& level : levels) level = range_of(input.type).lowest + first_level++ % kLevels;
  return with_stored_integers(input, input.shape, levels);
}

}  // namespace

std::vector<Trial> plan_trials(const Graph& graph, const std::vector<Tensor>& inputs) {
  // Past this much work, one run already holds more values than several runs of a small graph.
  constexpr std::int64_t kCostly = 8'000'000;
  const Workload workload = workload_of(graph);
  const bool costly = workload.macs + 4 * workload.output_bytes + 100LL * graph.operator_count() > kCostly;
  const auto keeps_state = [&](const Operator* op) {
    return has_trait(op->kind, kHasEffects | kReadsState) || info_of(op->kind).category == Category::Recurrent;
  };
  const int calls = !costly || std::ranges::any_of(graph.operators(), keeps_state) ? 3 : 1;
  std::vector<Trial> trials(calls);
  for (int call = 0; call < calls; ++call) trials[call].seed = call;

  const auto any_open = [&](int first_axis, int last_axis) {
    return std::ranges::any_of(inputs, [&](const Tensor& input) {
      const Ints sizes = input.shape.signature();
      const int rank = input.shape.rank();
      return std::count(sizes.begin() + std::min(first_axis, rank), sizes.begin() + std::min(last_axis + 1, rank), -1) >
             0;
    });
  };
  if (any_open(0, 0)) trials.push_back({.seed = 3, .batch = 2});
  // A transpose may have moved the batch to another axis.
  if (any_open(1, limits::kRank)) trials.push_back({.seed = 6, .batch = 2, .other_size = 2});
  if (any_open(1, limits::kRank))
    trials.insert(trials.end(), {{.seed = 4, .other_size = 32}, {.seed = 5, .other_size = 37}});
  const int step = levels_per_trial(graph, inputs);
  for (int level = 0; step > 0 && level < kLevels; level += step) trials.push_back({.first_level = level});
  return trials;
}

std::vector<Tensor> make_inputs(const std::vector<Tensor>& inputs, const Trial& trial) {
  std::vector<Tensor> values = inputs;
  std::uint64_t position = 0;
  for (Tensor& value : values) {
    for (int axis = 0; axis < value.shape.rank(); ++axis) {
      const int size = axis == 0 ? trial.batch : trial.other_size;
      if (value.shape.is_dynamic(axis)) value.shape = value.shape.with(axis, size > 0 ? size : value.shape[axis]);
    }
    if (value.bytes() > limits::kCheckBytes / 8) throw eval::Unsupported("an input is too large");
    // Inputs of one form must still differ from each other.
    const std::uint64_t seed = trial.seed + 1009 * position++;
    value = trial.first_level >= 0 ? counting(value, trial.first_level) : eval::seeded_value(value, seed);
  }
  return values;
}

std::vector<Tensor> disturbed(std::vector<Tensor> values) {
  std::minstd_rand random;
  for (Tensor& value : values) {
    if (value.type != DataType::Float32) continue;
    std::vector<float> numbers = real_values(value);
    for (float& number : numbers) number *= random() % 2 == 0 ? 1 + 0x1p-17F : 1 - 0x1p-17F;
    value = with_real_values(value, value.shape, numbers);
  }
  return values;
}

}  // namespace passlens
