#include "passes/recover/activation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "passes/never_worse.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// A polynomial for the error function takes about 25.
constexpr std::size_t kMostOperators = 32;
constexpr std::int64_t kMostChannels = 16384;
constexpr int kHighestBroadcastRank = 4;
/// Of the input's magnitude. It admits 0.16667 for a sixth, yet tells the two kinds of GELU apart.
constexpr double kTolerance = 2.5e-5;

bool is_elementwise(const Graph& graph, const Operator& op, const Shape& shape) {
  if (family_of(op.kind) != Family::Tflite || !has_trait(op.kind, kUnary | kBroadcasts)) return false;
  if (op.outputs.size() != 1 || graph[op.output()].shape != shape || !is_pure(graph, op)) return false;
  return std::all_of(op.inputs.begin(), op.inputs.end(), [&](TensorId id) {
    return id != TensorId::None && (graph[id].type == DataType::Float32 || graph[id].type == DataType::Bool);
  });
}

/// Notes what a constant varies over. False if that does not fit the others.
bool fits_channels(const Shape& constant, Shape& channels) {
  if (constant.elements() == 1) return true;
  Ints sizes = constant.sizes();
  sizes.erase(sizes.begin(), std::find_if(sizes.begin(), sizes.end(), [](int size) { return size != 1; }));
  if (channels.rank() == 0) channels = Shape(sizes);
  return channels.sizes() == sizes && constant.elements() > 0 && constant.elements() <= kMostChannels;
}

/// The formulas that end at an operator and read their input at least twice, the smallest first.
std::vector<Formula> formulas_ending_at(const Rewriter& rewriter, const Operator& root) {
  const Graph& graph = rewriter.graph();
  const Shape& shape = graph[root.output()].shape;
  std::vector<Formula> formulas;
  std::vector<const Operator*> operators;
  std::map<TensorId, std::size_t> reads;
  Shape channels;
  for (const Operator* op = &root; operators.size() < kMostOperators && is_elementwise(graph, *op, shape);) {
    operators.insert(operators.begin(), op);
    reads.erase(op->output());
    for (const TensorId input : op->inputs) {
      if (stored_constant(graph, input) == nullptr) {
        ++reads[input];
      } else if (!fits_channels(graph[input].shape, channels)) {
        return formulas;
      }
    }
    if (reads.size() == 1 && reads.begin()->second > 1 && operators.size() > 1) {
      const TensorId input = reads.begin()->first;
      if (same_form(graph[input], graph[root.output()])) formulas.emplace_back(graph, input, operators, channels);
    }
    op = nullptr;
    for (const auto& [tensor, count] : reads) {
      const Operator* producer = graph.producer(tensor);
      if (producer != nullptr && (op == nullptr || graph.precedes(op->id, producer->id))) op = producer;
    }
    if (op == nullptr || op->outputs.size() != 1 || rewriter.is_visible(op->output()) ||
        graph.uses(op->output()).size() != reads[op->output()]) {
      break;
    }
  }
  return formulas;
}

}  // namespace

Formula::Formula(const Graph& graph, TensorId input, std::vector<const Operator*> operators, Shape channels)
    : graph_(graph), input_(input), operators_(std::move(operators)), channels_(std::move(channels)) {}

std::vector<float> Formula::at(std::span<const float> points) const {
  const auto width = static_cast<int>(channels_.elements());
  std::vector<float> rows;
  for (const float point : points) rows.insert(rows.end(), width, point);
  std::map<TensorId, Tensor> values;
  values[input_] = make_constant(DataType::Float32, {static_cast<int>(points.size()), width}, rows);
  for (const Operator* op : operators_) {
    std::vector<const Tensor*> operands;
    for (const TensorId id : op->inputs) {
      if (!values.contains(id)) {
        const std::vector<float> numbers = pattern::read_constant(graph_, id);
        values[id] = make_constant(graph_[id].type, {static_cast<int>(numbers.size())}, numbers);
      }
      operands.push_back(&values[id]);
    }
    values[op->output()] = eval::evaluate(graph_, *op, operands).at(0);
  }
  return real_values(values[operators_.back()->output()]);
}

std::vector<float> Formula::fine_points() const {
  constexpr int kSteps = 128;
  constexpr float kStep = 1.0F / 16;
  constexpr int kLargestExponent = 40;
  std::vector<float> points;
  for (int step = 0; step <= kSteps; ++step) points.push_back(static_cast<float>(step) * kStep);
  for (int exponent = -kLargestExponent; exponent <= kLargestExponent; ++exponent) {
    points.push_back(std::ldexp(1.0F, exponent));
  }
  for (const Operator* op : operators_) {
    for (const TensorId id : op->inputs) {
      if (graph_[id].shape.elements() != 1 || stored_constant(graph_, id) == nullptr) continue;
      const float number = pattern::read_constant(graph_, id).front();
      if (std::abs(number) < std::ldexp(1.0F, kLargestExponent)) points.push_back(number);
    }
  }
  for (const float point : std::vector(points)) points.push_back(-point);
  return points;
}

bool Formula::equals(const std::function<double(double, std::size_t)>& function) const {
  const auto agrees_at = [&](const std::vector<float>& points) {
    const std::vector<float> results = at(points);
    const auto width = static_cast<std::size_t>(channels_.elements());
    for (std::size_t index = 0; index < points.size() * width; ++index) {
      const double x = points[index / width];
      const double expected = function(x, index % width);
      const double allowed = kTolerance * std::max({std::abs(x), std::abs(expected), 1e-2});
      if (!(std::abs(results.at(index) - expected) <= allowed)) return false;
    }
    return true;
  };
  return agrees_at({-2.5F, 1.5F}) && agrees_at(fine_points());
}

void recover_activation(Rewriter& rewriter, const Operator& root, Recogniser recognise) {
  if (root.outputs.size() != 1 || !has_trait(root.kind, kBroadcasts)) return;
  if (rewriter.graph()[root.output()].type != DataType::Float32) return;
  const std::vector<Formula> formulas = formulas_ending_at(rewriter, root);
  for (auto formula = formulas.rbegin(); formula != formulas.rend(); ++formula) {
    std::optional<Activator> found;
    try {
      found = recognise(*formula);
    } catch (const Error& error) {
      rewriter.decline(root, error.what());
    }
    if (!found) continue;
    rewrite_unless_worse(rewriter, root, {Exactness::Rounding}, [&](Edit& edit) {
      if (found->second_input && edit.graph()[root.output()].shape.rank() > kHighestBroadcastRank) {
        edit.decline("runtimes broadcast its constant over at most four axes");
      }
      Operator op = found->op;
      op.inputs = {formula->input()};
      if (auto constant = found->second_input) {
        constant->name = edit.graph()[root.output()].name + "/" + constant->name;
        op.inputs.push_back(edit.add(*constant));
      }
      edit.replace(root, op);
    });
    return;
  }
}

}  // namespace passlens::passes
