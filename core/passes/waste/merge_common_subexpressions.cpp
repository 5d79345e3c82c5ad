// Two pure operators that do the same to the same operands   =>   the first
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "passes/never_worse.h"
#include "passes/waste/same_constant.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// Operators that differ only in their options are compared with only so many others.
constexpr std::size_t kMostLookalikes = 16;

bool commutes(const Operator& op) {
  return has_trait(op.kind, kCommutes) && op.inputs.size() == 2;
}

bool is_signal(const Tensor& tensor) {
  return is_float(tensor.type) || tensor.is_quantized();
}

std::uint64_t key_of(const Graph& graph, const Operator& op) {
  std::vector<std::uint64_t> operands;
  for (const TensorId input : op.inputs) {
    const bool is_constant = input != TensorId::None && is_plain_constant(graph[input]);
    operands.push_back(is_constant ? fingerprint(graph[input]) : slot(input));
  }
  if (commutes(op)) std::sort(operands.begin(), operands.end());
  std::uint64_t key =
      mixed(static_cast<std::uint64_t>(op.kind), std::bit_cast<std::uint32_t>(graph[op.output()].quantization.scale()));
  for (const std::uint64_t operand : operands) key = mixed(key, operand);
  return key;
}

bool computes_the_same(const Graph& graph, const Operator& a, const Operator& b) {
  const auto same_value = [&](TensorId x, TensorId y) {
    return x == y || (x != TensorId::None && y != TensorId::None && is_same_constant(graph[x], graph[y]));
  };
  const auto same_result = [&](TensorId x, TensorId y) { return same_form(graph[x], graph[y]); };
  return a.kind == b.kind && a.attributes == b.attributes &&
         std::equal(a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(), same_result) &&
         (std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin(), b.inputs.end(), same_value) ||
          (commutes(a) &&
           std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.rbegin(), b.inputs.rend(), same_value)));
}

void run(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::unordered_map<std::uint64_t, OperatorIds> earlier;
  for (const Operator* listed : graph.operators()) {
    if (!graph.has(listed->id)) continue;
    const Operator& op = graph[listed->id];
    if (op.outputs.empty() || !op.intermediates.empty() || family_of(op.kind) == Family::Lowered ||
        !is_pure(graph, op)) {
      continue;
    }
    OperatorIds& alike = earlier[key_of(graph, op)];
    // The nearest twin keeps its result alive for the shortest time.
    const auto twin = std::find_if(alike.rbegin(), alike.rend(), [&](OperatorId id) {
      return graph.has(id) && computes_the_same(graph, graph[id], op);
    });
    const bool merged = twin != alike.rend() && rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
                          const TensorIds results = graph[*twin].outputs;
                          // Made-up inputs say little about sizes and conditions, but equal operators on equal operands
                          // need no trial.
                          if (!is_signal(graph[op.output()])) edit.proved_by_structure();
                          edit.remove(op);
                          for (std::size_t index = 0; index < results.size(); ++index)
                            edit.forward(op.outputs[index], results[index]);
                        });
    if (merged) continue;
    if (alike.size() == kMostLookalikes) alike.erase(alike.begin());
    alike.push_back(op.id);
  }
}

const Registration kPass({"merge-common-subexpressions", "Compute once what several operators compute alike", run});

}  // namespace
}  // namespace passlens::passes
