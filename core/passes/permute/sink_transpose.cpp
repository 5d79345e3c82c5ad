// TRANSPOSE -> a region of operators that can run in any layout -> TRANSPOSE   =>   the region in the other layout
//
// Each transpose suggests two layouts, those of its input and its result. A suggestion spreads from value to value
// through every operator that can follow it. A minimum cut then picks the operators that should, so that the fewest
// bytes are transposed, and each connected part of them is one rewrite.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "passes/never_worse.h"
#include "passes/permute/axis_orders.h"
#include "passes/permute/layout_value.h"
#include "passes/permute/min_cut.h"
#include "passes/permute/movement.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kMostRounds = 8;
/// Terminals that one round may look at, for each operator of the graph.
constexpr std::int64_t kWorkPerOperator = 64;
constexpr std::int64_t kMostBytes = std::int64_t{1} << 34;
/// What an operator costs beside its bytes: first a tie-breaker, then, if that would add operators, more than any.
constexpr std::int64_t kLightOperator = 16;
constexpr std::int64_t kHeavyOperator = kMostBytes * 4;

/// Operators that may change layout, and the values that they would move.
struct Region {
  LayoutPlan plan;
  std::vector<LayoutValue> values;
};

struct Cost {
  std::int64_t transposes = 0;
  std::int64_t bytes = 0;
  double time = 0;

  bool is_below(const Cost& other) const {
    return transposes <= other.transposes && bytes <= other.bytes && time <= other.time &&
           (transposes < other.transposes || bytes < other.bytes);
  }
};

std::int64_t bytes_of(const Tensor& tensor) {
  return std::min(tensor.bytes(), kMostBytes);
}

Cost cost_of(const Graph& graph, const std::vector<LayoutValue>& values, const LayoutPlan& plan) {
  Cost cost;
  for (const LayoutValue& value : values) {
    const Tensor& root = graph[value.root];
    const Ints produced = planned_layout(value.terminals.front(), plan);
    std::set<Ints> layouts{produced};
    for (const Terminal& terminal : value.terminals) {
      const auto [layout, is_new] = layouts.insert(planned_layout(terminal, plan));
      if (!is_new) continue;
      ++cost.transposes;
      const Shape input = root.shape.permuted(produced);
      const Ints order = composed(inverse(produced), *layout);
      if (moves_only_unit_axes(input, order)) continue;
      cost.bytes += bytes_of(root);
      cost.time += static_cast<double>(bytes_of(root)) * slowness_of(input, order, root.type);
    }
  }
  return cost;
}

/// Who makes a value pay for one layout.
struct Demand {
  bool is_certain = false;
  Ints if_kept;
  Ints if_changed;
};

void charge(Choices& choices, const std::map<Ints, Demand>& demands, std::int64_t cost) {
  for (const auto& [layout, demand] : demands) {
    if (demand.is_certain) continue;
    choices.charge_if_any(demand.if_kept, false, cost);
    choices.charge_if_any(demand.if_changed, true, cost);
  }
}

/// The part of a region's plan that is worth carrying out.
LayoutPlan cheapest_plan(const Graph& graph, const Region& region, std::int64_t operator_cost) {
  std::map<OperatorId, int> questions;
  for (const auto& [id, layout] : region.plan) questions.emplace(id, static_cast<int>(questions.size()));
  Choices choices(static_cast<int>(questions.size()));
  for (const LayoutValue& value : region.values) {
    const Tensor& root = graph[value.root];
    // Layouts that differ only in unit axes cost an operator, but no bytes.
    for (const bool counts_bytes : {false, true}) {
      std::map<Ints, Demand> demands;
      const auto key = [&](const Ints& layout) {
        return counts_bytes ? without_unit_axes(root.shape, layout) : layout;
      };
      for (const Terminal& terminal : value.terminals) {
        const Ints kept = key(terminal.layout);
        const Ints changed = key(planned_layout(terminal, region.plan));
        if (kept == changed) {
          demands[kept].is_certain = true;
        } else {
          demands[kept].if_kept.push_back(questions.at(terminal.op));
          demands[changed].if_changed.push_back(questions.at(terminal.op));
        }
      }
      charge(choices, demands, counts_bytes ? bytes_of(root) : operator_cost);
    }
  }
  const std::vector<bool> changes = choices.cheapest();
  LayoutPlan plan = region.plan;
  std::erase_if(plan, [&](const auto& entry) { return !changes[questions.at(entry.first)]; });
  return plan;
}

/// Takes from a plan its first operator and all those that are linked to it by values that they move.
Region take_connected_part(const Rewriter& rewriter, LayoutPlan& plan) {
  const Graph& graph = rewriter.graph();
  Region part;
  std::set<TensorId> seen;
  OperatorIds pending{plan.begin()->first};
  part.plan.insert(plan.extract(plan.begin()));
  while (!pending.empty()) {
    const OperatorId id = pending.back();
    pending.pop_back();
    for (const TensorId root : moved_roots(graph, graph[id], part.plan.at(id))) {
      if (!seen.insert(root).second) continue;
      part.values.push_back(value_at(rewriter, root));
      for (const Terminal& terminal : part.values.back().terminals) {
        if (part.plan.insert(plan.extract(terminal.op)).inserted) pending.push_back(terminal.op);
      }
    }
  }
  return part;
}

class Round {
 public:
  explicit Round(Rewriter& rewriter)
      : rewriter_(rewriter),
        graph_(rewriter.graph()),
        work_left_(kWorkPerOperator * (graph_.operator_count() + 1000)) {}

  /// Returns whether anything changed.
  bool run() {
    bool changed = false;
    for (const Operator* listed : graph_.operators()) {
      const OperatorId id = listed->id;
      for (const bool downstream : {true, false}) {
        const auto transpose = graph_.has(id) ? as_permutation(graph_, &graph_[id]) : std::nullopt;
        if (!transpose || root_of(graph_, transpose->output) != transpose->input) continue;
        if (!rewriter_.require(work_left_ > 0, graph_[id], "the search for layouts reached its limit on work"))
          continue;
        const Ints layout = downstream ? identity_order(static_cast<int>(transpose->order.size())) : transpose->order;
        changed = improve(spread(transpose->input, layout), id) || changed;
      }
    }
    return changed;
  }

 private:
  Region spread(TensorId seed, const Ints& seed_layout) {
    Region region;
    std::set<TensorId> reached{seed};
    // Each entry is a root and the operator whose new layout of it the others are offered.
    std::vector<std::pair<TensorId, OperatorId>> queue{{seed, OperatorId::None}};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const auto [root, leader] = queue[next];
      LayoutValue value = value_at(rewriter_, root);
      work_left_ -= std::ssize(value.terminals);
      const Ints layout = leader == OperatorId::None ? seed_layout : layout_chosen_by(leader, value, region.plan);
      for (const Terminal& terminal : value.terminals) {
        if (!offer(terminal, layout, region.plan)) continue;
        for (const TensorId moved : moved_roots(graph_, graph_[terminal.op], region.plan.at(terminal.op))) {
          if (reached.insert(moved).second) queue.emplace_back(moved, terminal.op);
        }
      }
      region.values.push_back(std::move(value));
    }
    return region;
  }

  static Ints layout_chosen_by(OperatorId leader, const LayoutValue& value, const LayoutPlan& plan) {
    for (const Terminal& terminal : value.terminals) {
      if (terminal.op == leader && !plan.at(leader)[terminal.port].empty()) return planned_layout(terminal, plan);
    }
    return value.terminals.front().layout;
  }

  /// Adds the terminal's operator to the plan, if it can take the layout and has not been offered it in this round.
  bool offer(const Terminal& terminal, const Ints& layout, LayoutPlan& plan) {
    if (terminal.op == OperatorId::None || terminal.layout == layout || plan.contains(terminal.op)) return false;
    const Operator& op = graph_[terminal.op];
    const Ints order = composed(inverse(terminal.layout), layout);
    const auto axes = axes_giving(graph_, op, terminal.port, order);
    if (!axes || !offered_.emplace(op.id, *axes).second) return false;
    const auto changed = relayout(rewriter_, op, terminal.port, order);
    if (changed) plan.emplace(op.id, *changed);
    return changed.has_value();
  }

  bool improve(const Region& region, OperatorId transpose) {
    if (region.plan.empty()) return false;
    for (const std::int64_t operator_cost : {kLightOperator, kHeavyOperator}) {
      LayoutPlan plan = cheapest_plan(graph_, region, operator_cost);
      if (plan.empty()) break;
      bool changed = false;
      while (!plan.empty()) changed = carry_out(take_connected_part(rewriter_, plan)) || changed;
      if (changed) return true;
    }
    rewriter_.decline(graph_[transpose], "no other layout of its neighbours needs fewer or smaller transposes");
    return false;
  }

  bool carry_out(const Region& part) {
    if (!cost_of(graph_, part.values, part.plan).is_below(cost_of(graph_, part.values, {}))) return false;
    const bool rounds = std::any_of(part.plan.begin(), part.plan.end(),
                                    [](const auto& entry) { return entry.second.reorders_float_sums; });
    return rewrite_unless_worse(rewriter_, graph_[part.plan.begin()->first],
                                {rounds ? Exactness::Rounding : Exactness::Exact},
                                [&](Edit& edit) { change_layouts(edit, part.plan, part.values); });
  }

  Rewriter& rewriter_;
  const Graph& graph_;
  std::int64_t work_left_;
  std::set<std::pair<OperatorId, Ints>> offered_;
};

void run(Rewriter& rewriter) {
  for (int round = 0; round < kMostRounds; ++round) {
    if (!Round(rewriter).run()) return;
  }
}

const Registration kPass({"sink-transpose",
                          "Choose the layout of whole regions so that the fewest bytes are transposed", run,
                          Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
