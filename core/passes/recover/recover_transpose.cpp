// Slices that take every element of a tensor once -> CONCATENATION   =>   RESHAPE -> TRANSPOSE -> RESHAPE, or less
//
// This is how exporters write a space-to-depth, such as the Focus layer of YOLO.
#include <algorithm>
#include <span>

#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/route.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kMostParts = 64;
/// The most that LiteRT and TFLite Micro both transpose.
constexpr std::size_t kHighestRank = 5;

/// Nested loops that visit exactly these offsets, from 0 on.
std::optional<Runs> runs_through(Sizes offsets) {
  if (offsets.front() != 0) return std::nullopt;
  Runs runs;
  while (offsets.size() > 1) {
    const std::int64_t stride = offsets[1];
    std::size_t count = 2;
    while (count < offsets.size() && offsets[count] == offsets[count - 1] + stride) ++count;
    if (stride <= 0 || offsets.size() % count != 0) return std::nullopt;
    Sizes starts;
    for (std::size_t index = 0; index < offsets.size(); ++index) {
      if (index % count == 0) {
        starts.push_back(offsets[index]);
      } else if (offsets[index] != offsets[index - 1] + stride) {
        return std::nullopt;
      }
    }
    runs.insert(runs.begin(), {static_cast<std::int64_t>(count), stride});
    offsets = starts;
  }
  return runs;
}

std::optional<Trace> trace_from(const Graph& graph, TensorId source, TensorId part) {
  const std::vector<Movement> chain = movements_before(graph, part);
  const auto first = std::find_if(chain.begin(), chain.end(), [&](const Movement& m) { return m.input == source; });
  return first == chain.end() ? std::nullopt : trace(graph, std::span(first, chain.end()));
}

/// Where the joined elements lie in the source, if they are all of its elements.
std::optional<Trace> trace_joined(const Graph& graph, TensorId source, const Concatenation& join) {
  auto whole = trace_from(graph, source, join.inputs.front());
  if (!whole) return std::nullopt;
  Sizes offsets;
  for (const TensorId input : join.inputs) {
    const auto part = trace_from(graph, source, input);
    if (!part || part->runs != whole->runs || part->result != whole->result) return std::nullopt;
    offsets.push_back(part->offset);
  }
  auto axes = runs_by_axis(whole->runs, whole->result);
  const auto parts = runs_through(offsets);
  if (!axes || !parts) return std::nullopt;
  (*axes)[join.axis].insert((*axes)[join.axis].begin(), parts->begin(), parts->end());
  whole->result[join.axis] *= std::ssize(offsets);
  whole->runs.clear();
  for (const Runs& axis : *axes) whole->runs.insert(whole->runs.end(), axis.begin(), axis.end());
  whole->runs = simplified(whole->runs);
  const bool takes_each_once = simplified(by_falling_stride(whole->runs)) == Runs{{product_of(whole->source), 1}};
  return takes_each_once ? whole : std::nullopt;
}

void recover(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto join = as_concatenation(graph, &op);
  if (!join || join->inputs.size() < 2 || join->inputs.size() > kMostParts || join->activation != Activation::None)
    return;
  const std::vector<Movement> chain = movements_before(graph, join->inputs.front());
  for (auto first = chain.rbegin(); first != chain.rend(); ++first) {
    const Tensor& source = graph[first->input];
    const auto traced =
        same_encoding(source, graph[join->output]) ? trace_joined(graph, source.id, *join) : std::nullopt;
    const auto route = traced ? route_for(*traced, source.shape) : std::nullopt;
    if (!route) continue;

    const bool is_strided =
        std::any_of(chain.begin(), chain.end(), [](const Movement& m) { return m.slice && skips_elements(*m.slice); });
    const auto is_private = [&](TensorId part) { return rewriter.require_private(part, op); };
    if (rewriter.require(route->order.empty() || is_strided, op, "its plain slices are as fast as a transpose") &&
        rewriter.require(route->order.size() <= kHighestRank, op, "the transpose would have too many axes") &&
        std::all_of(join->inputs.begin(), join->inputs.end(), is_private)) {
      rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { take_route(edit, *route, source.id, op); });
    }
    return;
  }
}

const Registration kPass({"recover-transpose", "Make a concatenation of strided slices of one tensor a transpose",
                          each_operator<recover>});

}  // namespace
}  // namespace passlens::passes
