#include "passes/never_worse.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "base/text.h"
#include "ir/values.h"
#include "memory/micro_estimate.h"
#include "memory/plan_check.h"
#include "npu/placement.h"
#include "passes/constants.h"
#include "passes/ethos_u/pricing.h"
#include "passes/micro/carried_plan.h"

namespace passlens::passes {
namespace {

/// Each rewrite is judged on the whole model. Past this size, which no microcontroller holds, only its root is.
constexpr int kLargestMeasured = 2000;

constexpr std::string_view kStopsMicro = "TFLite Micro runs the model now, and has no kernel for the result";

struct Footprint {
  /// Nothing if TFLite Micro cannot run the model.
  std::optional<std::int64_t> arena;
  int cpu_operators = 0;
};

int cpu_operators_of(const Graph& graph) {
  static const npu::Target kTarget = npu::make_target();
  const std::vector<const Operator*> operators = graph.operators();
  return static_cast<int>(std::count_if(operators.begin(), operators.end(),
                                        [&](const Operator* op) { return !npu::place(graph, *op, kTarget).on_npu(); }));
}

std::optional<std::int64_t> arena_of(const Model& model) {
  if (model.format != Format::Tflite || !memory::micro_runs(model)) return std::nullopt;
  return model.operator_count() > kLargestMeasured ? 0 : memory::micro_arena(model).total();
}

/// Any edit drops the file's memory plan. A last pass puts its offsets back, if they are still safe.
std::optional<std::int64_t> current_arena(const Rewriter& rewriter) {
  Model model = rewriter.model();
  model.memory_plan = carried_over(rewriter);
  if (memory::find_plan_fault(model)) model.memory_plan.reset();
  return arena_of(model);
}

/// Remembered, since every rewrite of a run asks about the same model.
std::optional<std::int64_t> original_arena(const Rewriter& rewriter) {
  thread_local std::weak_ptr<const Graph> measured;
  thread_local std::optional<std::int64_t> arena;
  const Model& original = rewriter.original();
  if (measured.lock() != original.graphs.front()) {
    arena = arena_of(original);
    measured = original.graphs.front();
  }
  return arena;
}

std::optional<std::string> harm_to_large_model(Rewriter& rewriter, const Operator& root,
                                               const std::function<void(Edit&)>& body) {
  std::optional<std::string> objection;
  if (!original_arena(rewriter)) return objection;
  const Graph& graph = rewriter.graph();
  rewriter.try_out(&root, body, [&] {
    if (graph.has(root.id)) objection = memory::micro_objection(graph, graph[root.id]);
  });
  return objection ? std::optional<std::string>(kStopsMicro) : std::nullopt;
}

}  // namespace

std::optional<std::string> harm_of(Rewriter& rewriter, const Operator& root, const std::function<void(Edit&)>& body) {
  if (rewriter.original().operator_count() > kLargestMeasured) return harm_to_large_model(rewriter, root, body);
  const auto at_first = original_arena(rewriter);
  Footprint after;
  const auto measure = [&] {
    after = {at_first ? current_arena(rewriter) : std::nullopt, cpu_operators_of(rewriter.graph())};
  };
  if (!rewriter.try_out(&root, body, measure)) return std::nullopt;

  if (const int more = after.cpu_operators - cpu_operators_of(rewriter.graph()); more > 0) {
    return fmt::format("Vela would leave {} on the CPU", counted(more, "more operator"));
  }
  if (!at_first || (after.arena && *after.arena <= *at_first)) return std::nullopt;
  const auto now = current_arena(rewriter);
  if (!now || (after.arena && *after.arena <= *now)) return std::nullopt;
  if (!after.arena) return std::string(kStopsMicro);
  return fmt::format("the TFLite Micro arena would grow by {}", short_bytes(*after.arena - *now));
}

bool rewrite_unless_worse(Rewriter& rewriter, const Operator& root, const Claim& claim,
                          const std::function<void(Edit&)>& body) {
  const Runtime runtime = rewriter.context().runtime;
  if (runtime == Runtime::EthosU) return rewrite_unless_it_costs(rewriter, root, claim, body);
  const auto harm = runtime == Runtime::Micro ? harm_of(rewriter, root, body) : std::nullopt;
  return harm ? rewriter.require(false, root, *harm) : rewriter.rewrite(root, claim, body);
}

bool is_cheap_to_rearrange(const Rewriter& rewriter, TensorId id) {
  constexpr std::int64_t kSmallBytes = 256;
  const Graph& graph = rewriter.graph();
  if (!can_rearrange(graph, id)) return false;
  const Tensor& stored = *stored_constant(graph, id);
  const auto is_read_once = [&](TensorId tensor) {
    return graph.uses(tensor).size() == 1 && !rewriter.is_visible(tensor);
  };
  return (stored.id == id || is_read_once(id)) && (stored.bytes() <= kSmallBytes || is_read_once(stored.id));
}

}  // namespace passlens::passes
