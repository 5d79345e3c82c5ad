// What ShapeFacts can tell of one operator's results beyond shape inference: which open sizes are the same number.
#include <algorithm>
#include <numeric>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "ir/views/movement.h"
#include "passes/shapes/shape_facts.h"

namespace passlens::passes {
namespace {

using Guesses = std::vector<std::optional<Extent>>;

Guesses as_guesses(const Extents& extents) {
  return {extents.begin(), extents.end()};
}

Guesses only_batch(const Extents& input) {
  Guesses guesses(input.size());
  if (!input.empty()) guesses[0] = input[0];
  return guesses;
}

Guesses reduced(const Extents& input, const Reduction& reduction) {
  Guesses guesses;
  for (int axis = 0; axis < std::ssize(input); ++axis) {
    if (!std::binary_search(reduction.axes.begin(), reduction.axes.end(), axis)) {
      guesses.emplace_back(input[axis]);
    } else if (reduction.keeps_dimensions) {
      guesses.emplace_back(Extent::of(1));
    }
  }
  return guesses;
}

/// The remainder has the sign of the divisor, and the quotient is rounded down.
std::optional<Extent> floor_division(const Extent& a, const Extent& b, bool wants_remainder) {
  if (const auto exact = quotient(a, b)) return wants_remainder ? Extent{} : *exact;
  if (!a.is_known() || !b.is_known() || b.offset <= 0 || a.offset < 0) return std::nullopt;
  return Extent::of(wants_remainder ? a.offset % b.offset : a.offset / b.offset);
}

std::optional<Extent> combined(Kind kind, const Extent& a, const Extent& b) {
  switch (kind) {
    case Kind::Add: return sum(a, b);
    case Kind::Sub: return difference(a, b);
    case Kind::Mul: return product({a, b});
    case Kind::Div:
    case Kind::FloorDiv:
    case Kind::FloorMod: return floor_division(a, b, kind == Kind::FloorMod);
    case Kind::Maximum:
    case Kind::Minimum:
      if (!a.is_known() || !b.is_known()) return std::nullopt;
      return (a.offset < b.offset) == (kind == Kind::Minimum) ? a : b;
    default: return std::nullopt;
  }
}

}  // namespace

Guesses ShapeFacts::guess_sizes(const Operator& op) const {
  if (op.input() == TensorId::None) return {};
  const Extents input = sizes(op.input());
  if (op.kind == Kind::Reshape) return reshaped_sizes(op);
  if (op.kind == Kind::FullyConnected) return dense_sizes(op);
  if (op.kind == Kind::Fill) return as_guesses(values(op.input()).value_or(Extents{}));
  if (has_trait(op.kind, kBroadcasts)) return broadcast_sizes(op);
  if (has_trait(op.kind, kUnary) || op.kind == Kind::Softmax || op.kind == Kind::LogSoftmax ||
      op.kind == Kind::L2Normalization || op.kind == Kind::ReverseV2 || op.kind == Kind::ZerosLike) {
    return as_guesses(input);
  }
  if (const auto layer = as_convolution(graph_, &op)) return only_batch(sizes(layer->input));
  if (as_pool(graph_, &op) || op.kind == Kind::ResizeBilinear || op.kind == Kind::ResizeNearestNeighbor ||
      op.kind == Kind::DepthToSpace || op.kind == Kind::SpaceToDepth) {
    return only_batch(input);
  }
  if (const auto reduction = as_reduction(graph_, &op)) return reduced(input, *reduction);

  Guesses guesses = as_guesses(input);
  if (const auto transpose = as_permutation(graph_, &op)) {
    for (std::size_t axis = 0; axis < input.size(); ++axis) guesses[axis] = input[transpose->order[axis]];
  } else if (const auto padding = as_padding(graph_, &op)) {
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
      const Margin& margin = padding->margins[axis];
      guesses[axis] = sum(input[axis], Extent::of(std::int64_t{margin.before} + margin.after));
    }
  } else if (const auto joined = as_concatenation(graph_, &op)) {
    guesses[joined->axis].reset();
  } else {
    guesses.clear();
  }
  return guesses;
}

Guesses ShapeFacts::reshaped_sizes(const Operator& op) const {
  auto target = values(op.input(1));
  if (!target) return {};
  const Extent open = Extent::of(-1);
  Guesses guesses = as_guesses(*target);
  const auto position = std::find(target->begin(), target->end(), open) - target->begin();
  if (std::erase(*target, open) != 1) return guesses;
  const auto elements = product(sizes(op.input()));
  const auto others = product(*target);
  guesses[position] = elements && others ? quotient(*elements, *others) : std::nullopt;
  return guesses;
}

Guesses ShapeFacts::broadcast_sizes(const Operator& op) const {
  const Extent one = Extent::of(1);
  Guesses guesses(graph_[op.output()].shape.rank(), one);
  for (const TensorId input : op.inputs) {
    if (input == TensorId::None || graph_[input].shape.rank() > std::ssize(guesses)) return {};
    const Extents extents = sizes(input);
    auto guess = guesses.end() - std::ssize(extents);
    for (const Extent& extent : extents) {
      // Of two different open sizes, either may be the one that is 1.
      if (*guess == one || (extent.is_known() && extent != one)) {
        *guess = extent;
      } else if (extent != one && *guess != extent && !(*guess && (*guess)->is_known())) {
        guess->reset();
      }
      ++guess;
    }
  }
  return guesses;
}

Guesses ShapeFacts::dense_sizes(const Operator& op) const {
  const Extents input = sizes(op.input());
  const Extents weights = sizes(op.input(1));
  if (input.empty() || weights.size() != 2) return {};
  if (op.attributes.flag("keep_num_dims")) {
    Guesses guesses = as_guesses(input);
    guesses.back() = weights[0];
    return guesses;
  }
  const auto elements = product(input);
  return {elements ? quotient(*elements, weights[1]) : std::nullopt, weights[0]};
}

std::vector<Guesses> ShapeFacts::guess_values(const Operator& op) const {
  if (op.kind == Kind::Shape) return {as_guesses(sizes(op.input()))};
  const auto is_listed = [&](TensorId id) { return values(id).has_value(); };
  if (!std::all_of(op.inputs.begin(), op.inputs.end(), is_listed) || fused_activation(op) != Activation::None)
    return {};
  return has_trait(op.kind, kMovesData) ? moved_values(op) : std::vector<Guesses>{computed_values(op)};
}

/// Runs the operator on tickets that stand for the values, to see where each goes.
std::vector<Guesses> ShapeFacts::moved_values(const Operator& op) const {
  const bool joins = op.kind == Kind::Concatenation || op.kind == Kind::Pack;
  if (op.kind == Kind::PadV2) return {};
  Extents tickets{Extent{}};
  try {
    std::vector<Tensor> tensors(op.inputs.size());
    std::vector<const Tensor*> operands;
    for (std::size_t index = 0; index < op.inputs.size(); ++index) {
      Tensor& tensor = tensors[index] = refined(op.inputs[index]);
      operands.push_back(&tensor);
      if (!joins && index != (op.kind == Kind::Split ? 1 : 0)) {
        if (!tensor.data) return {};
        continue;
      }
      const Extents listed = values(op.inputs[index]).value_or(Extents{});
      std::vector<std::int64_t> numbers(listed.size());
      std::iota(numbers.begin(), numbers.end(), std::ssize(tickets));
      tickets.insert(tickets.end(), listed.begin(), listed.end());
      tensor.data = with_stored_integers(tensor, tensor.shape, numbers).data;
    }
    constexpr std::int64_t kLittle = 1 << 16;
    std::vector<Guesses> results;
    for (const Tensor& result : eval::evaluate(graph_, op, operands, {.work_limit = kLittle, .byte_limit = kLittle})) {
      Guesses& guesses = results.emplace_back();
      for (const std::int64_t ticket : stored_integers(result)) guesses.emplace_back(tickets.at(ticket));
    }
    return results;
  } catch (const Error&) {
    return {};
  }
}

Guesses ShapeFacts::computed_values(const Operator& op) const {
  const Extents first = values(op.input()).value_or(Extents{});
  const Extents second = values(op.input(1)).value_or(Extents{});
  Guesses guesses;
  if (op.kind == Kind::Cast) {
    // The sum refuses a number that 32 bits cannot hold.
    for (const Extent& extent : first) guesses.push_back(sum(extent, {}));
  } else if (op.kind == Kind::ReduceProd && !second.empty() && graph_[op.input()].shape.rank() == 1) {
    guesses.push_back(product(first));
  } else if (op.kind == Kind::BroadcastArgs && (first.empty() || second.empty())) {
    guesses = as_guesses(first.empty() ? second : first);
  } else if (op.inputs.size() == 2 && !first.empty() && !second.empty() &&
             (graph_[op.input()].shape == graph_[op.input(1)].shape || first.size() == 1 || second.size() == 1)) {
    for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
      guesses.push_back(combined(op.kind, first[index % first.size()], second[index % second.size()]));
    }
  }
  return guesses;
}

}  // namespace passlens::passes
