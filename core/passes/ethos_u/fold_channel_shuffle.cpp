// x -> TRANSPOSE -> RESHAPE -> GATHER -> TRANSPOSE -> CONV_2D   becomes   x -> CONV_2D, with its weights spread out
//
// However an exporter spells it, a chain that only picks channels can be done by weights: those of the convolution
// that follows, or else a 1x1 convolution of ones and zeros.

#include <algorithm>
#include <numeric>
#include <set>

#include "eval/evaluator.h"
#include "ir/shape_inference.h"
#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kLongestChain = 12;
constexpr std::int64_t kLargestTraced = 1 << 22;

struct Selection {
  TensorId source = TensorId::None;
  /// The source's channel for each channel of the result.
  Ints channels;
};

/// Whether the operator copies elements of its first input to places that constants decide.
bool picks_elements(const Graph& graph, const Operator* op) {
  if (op == nullptr || op->outputs.size() != 1 || family_of(op->kind) != Family::Tflite) return false;
  const bool picks = has_trait(op->kind, kMemoryOnly) || op->kind == Kind::Transpose || op->kind == Kind::Gather ||
                     op->kind == Kind::Slice || op->kind == Kind::StridedSlice || op->kind == Kind::ReverseV2;
  return picks && same_encoding(graph[op->input()], graph[op->output()]) && graph[op->input()].shape.is_static() &&
         std::all_of(op->inputs.begin() + 1, op->inputs.end(),
                     [&](TensorId id) { return constant_ints(graph, id).has_value(); });
}

/// Runs the chain, last operator first in the list, on the elements' own indices.
std::optional<Ints> trace_channels(const Graph& graph, const std::vector<const Operator*>& chain) {
  const Shape& shape = graph[chain.back()->input()].shape;
  Ints indices(shape.elements());
  std::iota(indices.begin(), indices.end(), 0);
  Tensor value = reshaped(make_ints(indices), shape);
  for (auto op = chain.rbegin(); op != chain.rend(); ++op) {
    Graph scratch;
    Operator on_indices = **op;
    std::vector<const Tensor*> operands = operands_of(graph, on_indices);
    operands.front() = &value;
    for (std::size_t i = 0; i < operands.size(); ++i) on_indices.inputs[i] = scratch.add(*operands[i]);
    on_indices.outputs = {scratch.add(Tensor{.type = DataType::Int32, .shape = graph[(*op)->output()].shape})};
    value = eval::evaluate(scratch, on_indices, operands).front();
  }
  const std::vector<std::int64_t> picked = stored_integers(value);
  const int count = value.shape[3];
  for (std::int64_t i = 0; i < std::ssize(picked); ++i) {
    if (picked[i % count] >= shape[3] || picked[i] != i / count * shape[3] + picked[i % count]) return std::nullopt;
  }
  return Ints(picked.begin(), picked.begin() + count);
}

std::optional<Selection> find_selection(const Graph& graph, const Operator& last) {
  const Tensor& result = graph[last.output()];
  std::optional<Selection> farthest;
  std::vector<const Operator*> chain;
  for (const Operator* op = &last; picks_elements(graph, op) && chain.size() < kLongestChain;
       op = graph.producer(op->input())) {
    chain.push_back(op);
    const Tensor& source = graph[op->input()];
    if (!is_feature_map(source) || source.shape.with(3, result.shape[3]) != result.shape ||
        source.shape.elements() > kLargestTraced)
      continue;
    try {
      if (auto channels = trace_channels(graph, chain)) farthest = Selection{source.id, std::move(*channels)};
    } catch (const Error&) {
      break;
    }
  }
  return farthest;
}

/// Whether every reader is a convolution whose weights can do the picking.
bool can_fold(const Rewriter& rewriter, TensorId result, const Selection& selection) {
  const Graph& graph = rewriter.graph();
  const bool picks_each_once =
      std::set(selection.channels.begin(), selection.channels.end()).size() == selection.channels.size();
  return picks_each_once && !rewriter.is_visible(result) && !graph.uses(result).empty() &&
         std::ranges::all_of(graph.consumers(result), [&](const Operator* reader) {
           const auto layer = as_convolution(graph, reader);
           return layer && layer->form == Convolution::Form::Plain && layer->groups == 1 &&
                  graph[layer->weights].is_constant();
         });
}

void fold_into_readers(Edit& edit, TensorId result, const Selection& selection) {
  const Graph& graph = edit.graph();
  Ints columns(graph[selection.source].shape[3], -1);
  for (int i = 0; i < std::ssize(selection.channels); ++i) columns[selection.channels[i]] = i;
  for (const Operator* reader : graph.consumers(result)) {
    Convolution layer = *as_convolution(graph, reader);
    layer.input = selection.source;
    layer.weights = edit.add(gathered(graph[layer.weights], 3, columns));
    edit.replace(*reader, operator_for(edit, layer, reader));
  }
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (!picks_elements(graph, &op) || !is_feature_map(graph[op.output()])) return;
  const std::optional<Selection> selection = find_selection(graph, op);
  if (!selection) return;
  std::vector<Body> ways{
      [&](Edit& edit) { emit_channel_selection(edit, selection->source, selection->channels, op.output()); }};
  if (can_fold(rewriter, op.output(), *selection))
    ways.emplace_back([&](Edit& edit) { fold_into_readers(edit, op.output(), *selection); });
  rewrite_the_best_way(rewriter, op, {}, ways);
}

const Registration kPass({"fold-channel-shuffle", "Pick and shuffle channels with weights, not with data movement",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
