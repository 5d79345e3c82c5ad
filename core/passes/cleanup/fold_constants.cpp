//   constant -> MUL -> ADD(x, .)   =>   ADD(x, constant')
//
// Packed weights stay packed: their DEQUANTIZE and DENSIFY remain, and a reshape or transposition moves above them.

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "eval/evaluator.h"
#include "ir/shape_inference.h"
#include "ir/values.h"
#include "passes/constants.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool reads_only_shape(const Operator& op) {
  return op.kind == Kind::Shape || op.kind == Kind::Rank || op.kind == Kind::TosaDim;
}

bool reads_only_constants(const Graph& graph, const Operator& op) {
  return !op.inputs.empty() && std::all_of(op.inputs.begin(), op.inputs.end(), [&](TensorId id) {
    const Tensor* stored = id == TensorId::None ? nullptr : stored_constant(graph, id);
    return id == TensorId::None || (stored && !stored->quantization.blocks);
  });
}

std::vector<Tensor> results_of(const Graph& graph, const Operator& op, const Progress& progress) {
  if (reads_only_shape(op)) {
    const Shape& shape = graph[op.input()].shape;
    const Tensor& result = graph[op.output()];
    const Ints values = op.kind == Kind::Shape  ? shape.sizes()
                        : op.kind == Kind::Rank ? Ints{shape.rank()}
                                                : Ints{shape[op.attributes.integer("axis")]};
    const Tensor vector = make_ints(values, result.type);
    return {op.kind == Kind::Rank ? reshaped(vector, {}) : vector};
  }
  std::vector<Tensor> values;
  values.reserve(op.inputs.size());
  std::vector<const Tensor*> operands;
  for (const TensorId id : op.inputs) {
    operands.push_back(id == TensorId::None ? nullptr : &values.emplace_back(unpacked(graph, id)));
  }
  return eval::evaluate(graph, op, operands, {limits::kCheckWork, limits::kCheckBytes, progress});
}

bool fits(const Shape& actual, const Shape& stored) {
  if (actual.rank() != stored.rank()) return false;
  for (int axis = 0; axis < stored.rank(); ++axis) {
    if (actual[axis] != stored[axis] && !stored.is_dynamic(axis)) return false;
  }
  return true;
}

class Folder {
 public:
  explicit Folder(Rewriter& rewriter) : rewriter_(rewriter), graph_(rewriter.graph()), size_(rewriter) {
    const auto operators = graph_.operators();
    tracks_shapes_ = std::any_of(operators.begin(), operators.end(), [](auto* op) { return reads_only_shape(*op); });
  }

  void visit(const Operator& op) {
    if (tracks_shapes_) track_shapes(op);
    if (op.outputs.empty() || !(reads_only_shape(op) || reads_only_constants(graph_, op))) return;
    if (!is_pure(graph_, op) || family_of(op.kind) == Family::Lowered) return;
    if (only_unpacks_a_constant(graph_, op) && !rewriter_.context().allow_growth) return;
    if (reads_only_shape(op) && op.kind != Kind::Rank &&
        !rewriter_.require(is_settled(op.input()), op, "its input's shape is known only at run time")) {
      return;
    }
    const auto is_visible = [&](TensorId id) { return rewriter_.is_visible(id); };
    if (std::any_of(op.outputs.begin(), op.outputs.end(), is_visible)) {
      rewriter_.decline(op, "its result is a model output");
    } else if (moves_packed_weights(op)) {
      rearrange_packed(op);
    } else {
      fold(op);
    }
  }

 private:
  bool is_settled(TensorId id) const { return graph_[id].shape.is_static() && !unsettled_.contains(id); }

  /// Older files mark no axis as dynamic, even after an operator whose result's size depends on values.
  void track_shapes(const Operator& op) {
    const auto is_unsettled = [&](TensorId id) { return unsettled_.contains(id); };
    const bool inherits = std::any_of(op.inputs.begin(), op.inputs.end(), is_unsettled);
    const bool is_known = !inherits && op.kind != Kind::Doubtful && infer_shapes(op, operands_of(graph_, op));
    for (const TensorId id : op.outputs) {
      if (is_known) {
        unsettled_.erase(id);
      } else {
        unsettled_.insert(id);
      }
    }
  }

  bool moves_packed_weights(const Operator& op) const {
    if (graph_[op.input()].is_constant() || !can_rearrange(graph_, op.input())) return false;
    const auto reshape = as_reshape(graph_, &op);
    return as_permutation(graph_, &op) || (reshape && reshape->is_fixed && graph_[op.output()].shape.is_static() &&
                                           !stored_constant(graph_, op.input())->quantization.is_per_channel());
  }

  void rearrange_packed(const Operator& op) {
    const auto permutation = as_permutation(graph_, &op);
    const std::int64_t copied = permutation ? stored_constant(graph_, op.input())->bytes() : 0;
    if (!rewriter_.require_private(op.input(), op)) return;
    if (!size_.require_room(op, copied, size_.freed_by(op.input(), op))) return;
    const Shape shape = graph_[op.output()].shape;
    rewriter_.rewrite(op, {}, [&](Edit& edit) {
      const TensorId moved = add_rearranged(edit, op.input(), [&](const Tensor& packed) {
        return permutation ? transposed(packed, permutation->order) : reshaped(packed, shape);
      });
      edit.remove(op);
      edit.forward(op.output(), moved);
    });
  }

  bool require_room(const Operator& op, std::int64_t added) {
    // A reshaped constant shares its buffer with the original.
    if (reads_only_shape(op) || (has_trait(op.kind, kMemoryOnly) && can_share(op.input()))) return true;
    std::int64_t freed = 0;
    for (const TensorId id : std::unordered_set<TensorId>(op.inputs.begin(), op.inputs.end())) {
      freed += size_.freed_by(id, op);
    }
    return size_.require_room(op, added, freed);
  }

  bool can_share(TensorId id) const { return graph_[id].is_constant() && !graph_[id].sparsity; }

  void fold(const Operator& op) {
    std::int64_t stored_bytes = 0;
    for (const TensorId id : op.outputs) stored_bytes += graph_[id].bytes();
    if (!require_room(op, stored_bytes)) return;

    std::vector<Tensor> results;
    try {
      results = results_of(graph_, op, rewriter_.context().progress);
    } catch (const Error& error) {
      rewriter_.decline(op, fmt::format("it cannot be computed: {}", error.what()));
      return;
    }
    std::int64_t bytes = 0;
    bool rounds = false;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!rewriter_.require(fits(results[i].shape, graph_[op.output(i)].shape), op, "its stored shape is wrong") ||
          !rewriter_.require(results[i].data.size() > 0, op, "a file cannot hold an empty constant")) {
        return;
      }
      bytes += static_cast<std::int64_t>(results[i].data.size());
      rounds = rounds || (is_float(results[i].type) && !has_trait(op.kind, kMovesData));
    }
    if (!require_room(op, bytes)) return;
    if (has_trait(op.kind, kMemoryOnly) && can_share(op.input())) results[0].data = graph_[op.input()].data;

    rewriter_.rewrite(op, {rounds ? Exactness::Rounding : Exactness::Exact}, [&](Edit& edit) {
      edit.remove(op);
      for (std::size_t i = 0; i < results.size(); ++i) make_constant_of(edit, op.output(i), results[i]);
    });
  }

  Rewriter& rewriter_;
  const Graph& graph_;
  SizeGuard size_;
  bool tracks_shapes_ = false;
  std::unordered_set<TensorId> unsettled_;
};

void run(Rewriter& rewriter) {
  Folder folder(rewriter);
  rewriter.for_each_operator([&](const Operator& op) { folder.visit(op); });
}

const Registration kPass({"fold-constants", "Compute ahead of time what depends on constants and fixed shapes alone",
                          run, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
