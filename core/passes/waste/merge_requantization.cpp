// Conversions in a row, such as DEQUANTIZE -> QUANTIZE   =>   the last alone, or nothing, if every level comes out the
// same
#include <vector>

#include "eval/evaluator.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/waste/level_table.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kLongestChain = 4;

/// Whether the conversion also takes that tensor as its input.
bool accepts(const Graph& graph, const Operator& op, const Tensor& input) {
  const DataType result = graph[op.output()].type;
  const bool mixes_unsigned_and_wide =
      (input.type == DataType::UInt8 || result == DataType::UInt8) && (bits_of(input.type) > 8 || bits_of(result) > 8);
  return input.is_quantized() &&
         (op.kind == Kind::Dequantize || (op.kind == Kind::Quantize && !mixes_unsigned_and_wide));
}

/// The chain runs from the last operator back to the one that reads `source`.
bool merge_chain(Rewriter& rewriter, const std::vector<const Operator*>& chain, const Tensor& source) {
  const Graph& graph = rewriter.graph();
  const Operator& last = *chain.front();
  const bool may_cancel = same_form(source, graph[last.output()]);
  const bool may_merge = accepts(graph, last, source) && rewriter.is_private(last.input(), last);
  const auto levels = may_cancel || may_merge ? every_level(source) : std::nullopt;
  std::optional<Tensor> results = levels;
  for (auto op = chain.rbegin(); op != chain.rend() && results; ++op) results = apply_to_levels(graph, **op, *results);
  if (!levels || !results) return false;

  const bool cancels = may_cancel && eval::difference(*levels, *results).identical;
  const auto direct = may_merge && !cancels ? apply_to_levels(graph, last, *levels) : std::nullopt;
  if (!cancels && !(direct && eval::difference(*results, *direct).identical)) {
    return rewriter.require(false, last, "some levels would come out differently without the steps before it");
  }
  return rewrite_unless_worse(rewriter, last, {}, [&](Edit& edit) {
    for (const Operator* op : chain) edit.rely_on(*op);
    if (cancels) {
      edit.remove(last);
      edit.forward(last.output(), source.id);
    } else {
      edit.replace(last, {.kind = last.kind, .inputs = {source.id}});
    }
  });
}

void merge(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (info_of(op.kind).category != Category::Quantization) return;
  std::vector<const Operator*> chain;
  for (const Operator* step = &op; step != nullptr && chain.size() < kLongestChain;) {
    const TensorId source = levelwise_input(graph, *step);
    if (source == TensorId::None) return;
    chain.push_back(step);
    if (chain.size() > 1 && merge_chain(rewriter, chain, graph[source])) return;
    step = graph.producer(source);
    // Merging past an activation or arithmetic succeeds too seldom to be worth the trials.
    if (step != nullptr && info_of(step->kind).category != Category::Quantization) return;
  }
}

const Registration kPass({"merge-requantization", "Merge conversions in a row where no level changes by it",
                          each_operator<merge>});

}  // namespace
}  // namespace passlens::passes
