#include "passes/permute/relayout.h"

#include <algorithm>
#include <array>

#include "ir/values.h"
#include "passes/constants.h"
#include "passes/never_worse.h"
#include "passes/permute/axis_orders.h"

namespace passlens::passes {
namespace {

constexpr int kNowhere = -1;
constexpr int kInOption = -2;
constexpr int kEveryInput = -3;

/// How an operator that has no view in both formats names its axes.
struct AxisUse {
  enum class Lacking : std::uint8_t { Neither, Inputs, Outputs };

  Kind kind;
  /// Positions among the inputs.
  int data = 0;
  int axis = kNowhere;
  int row_per_axis = kNowhere;
  /// The operands that do not have the named axis.
  Lacking lacking = Lacking::Neither;
};

constexpr std::array kAxisUses{
    AxisUse{.kind = Kind::Concatenation, .data = kEveryInput, .axis = kInOption},
    AxisUse{.kind = Kind::TosaConcat, .data = kEveryInput, .axis = kInOption},
    AxisUse{.kind = Kind::Pack, .data = kEveryInput, .axis = kInOption, .lacking = AxisUse::Lacking::Inputs},
    AxisUse{.kind = Kind::Unpack, .axis = kInOption, .lacking = AxisUse::Lacking::Outputs},
    AxisUse{.kind = Kind::ArgMax, .axis = 1, .lacking = AxisUse::Lacking::Outputs},
    AxisUse{.kind = Kind::ArgMin, .axis = 1, .lacking = AxisUse::Lacking::Outputs},
    AxisUse{.kind = Kind::Split, .data = 1, .axis = 0},
    AxisUse{.kind = Kind::SplitV, .axis = 2},
    AxisUse{.kind = Kind::Gather, .axis = kInOption},
    AxisUse{.kind = Kind::ReverseV2, .axis = 1},
    AxisUse{.kind = Kind::TosaReverse, .axis = kInOption},
    AxisUse{.kind = Kind::Cumsum, .axis = 1},
    AxisUse{.kind = Kind::MirrorPad, .row_per_axis = 1},
    AxisUse{.kind = Kind::Tile, .row_per_axis = 1},
    AxisUse{.kind = Kind::TosaTile, .row_per_axis = 1},
};

const AxisUse* axis_use_of(Kind kind) {
  const auto* use = std::find_if(kAxisUses.begin(), kAxisUses.end(), [&](const AxisUse& u) { return u.kind == kind; });
  return use == kAxisUses.end() ? nullptr : use;
}

/// How the axes of an operator's operands correspond. Operands of a lower rank are aligned at the last axis.
struct Roles {
  int rank = 0;
  /// The inputs that have a layout.
  std::size_t first_data = 0;
  std::size_t end_of_data = 1;
  int named_axis = kNowhere;
  Ints lacking_in_inputs{};
  Ints lacking_in_outputs{};
  /// Axes along which single indices are picked, which as the last axis would be copied element by element.
  Ints slow_as_last{};
  bool works_along_last_axis = false;
  bool broadcasts = false;
};

std::optional<Roles> roles_from_table(const Graph& graph, const Operator& op, const AxisUse& use) {
  Roles roles;
  roles.first_data = static_cast<std::size_t>(std::max(use.data, 0));
  roles.end_of_data = use.data == kEveryInput ? op.inputs.size() : roles.first_data + 1;
  if (op.input(roles.first_data) == TensorId::None) return std::nullopt;
  roles.rank = graph[use.lacking == AxisUse::Lacking::Inputs ? op.output() : op.input(roles.first_data)].shape.rank();
  if (op.kind == Kind::Gather && (graph[op.input(1)].shape.rank() > 1 || op.attributes.integer("batch_dims") != 0)) {
    return std::nullopt;
  }
  if (use.row_per_axis != kNowhere) {
    return constant_ints(graph, op.input(use.row_per_axis)) ? std::optional(roles) : std::nullopt;
  }
  const auto named =
      use.axis == kInOption ? Ints{op.attributes.integer("axis")} : constant_ints(graph, op.input(use.axis));
  if (!named || named->size() != 1 || named->front() < -roles.rank || named->front() >= roles.rank) return std::nullopt;
  roles.named_axis = (named->front() + roles.rank) % roles.rank;
  if (use.lacking == AxisUse::Lacking::Inputs) roles.lacking_in_inputs = {roles.named_axis};
  if (use.lacking == AxisUse::Lacking::Outputs || graph[op.output()].shape.rank() < roles.rank) {
    roles.lacking_in_outputs = {roles.named_axis};
  }
  if (op.kind == Kind::Gather || op.kind == Kind::Pack || op.kind == Kind::Unpack)
    roles.slow_as_last = {roles.named_axis};
  return roles;
}

std::optional<Roles> roles_of(const Graph& graph, const Operator& op) {
  if (op.inputs.empty() || op.outputs.empty() || family_of(op.kind) == Family::Lowered) return std::nullopt;
  if (const AxisUse* use = axis_use_of(op.kind)) return roles_from_table(graph, op, *use);
  const Shape& result = graph[op.output()].shape;
  Roles roles{.rank = result.rank()};
  if (has_trait(op.kind, kBroadcasts)) {
    roles.end_of_data = op.kind == Kind::TosaMul ? 2 : op.inputs.size();
    roles.broadcasts = true;
  } else if (op.kind == Kind::Softmax || op.kind == Kind::LogSoftmax || op.kind == Kind::L2Normalization) {
    roles.works_along_last_axis = true;
  } else if (has_trait(op.kind, kUnary)) {
    roles.works_along_last_axis = op.attributes.flag("per_channel");
  } else if (const auto reduction = as_reduction(graph, &op)) {
    roles.rank = graph[reduction->input].shape.rank();
    if (!reduction->keeps_dimensions) roles.lacking_in_outputs = reduction->axes;
  } else if (const auto slice = as_slice(graph, &op)) {
    if (slice->size != result.sizes()) return std::nullopt;
    for (int axis = 0; axis < std::ssize(slice->stride); ++axis) {
      if (slice->stride[axis] != 1) roles.slow_as_last.push_back(axis);
    }
  } else if (!as_padding(graph, &op)) {
    return std::nullopt;
  }
  return roles;
}

const Tensor& tensor_at(const Graph& graph, const Operator& op, Port port) {
  return graph[(port.is_output ? op.outputs : op.inputs)[port.index]];
}

/// Which of the operator's axes an operand has; none if it has no layout.
Ints axes_at(const Graph& graph, const Operator& op, const Roles& roles, Port port) {
  if (!port.is_output && (port.index < roles.first_data || port.index >= roles.end_of_data)) return {};
  const Shape& shape = tensor_at(graph, op, port).shape;
  if (roles.broadcasts && shape.is_static() && shape.elements() == 1) return {};
  Ints axes = identity_order(roles.rank);
  for (const int axis : port.is_output ? roles.lacking_in_outputs : roles.lacking_in_inputs) std::erase(axes, axis);
  if (std::ssize(axes) < shape.rank()) return {};
  axes.erase(axes.begin(), axes.end() - shape.rank());
  return axes;
}

/// What an order of the operator's axes does to an operand that has some of them.
Ints order_within(const Ints& order, const Ints& axes) {
  Ints within;
  for (const int axis : order) {
    const auto found = std::find(axes.begin(), axes.end(), axis);
    if (found != axes.end()) within.push_back(static_cast<int>(found - axes.begin()));
  }
  return within;
}

Ints unless_identity(const Ints& order) {
  return is_identity(order) ? Ints{} : order;
}

/// Whether the operator's format has a TRANSPOSE for one of its operands.
bool can_be_transposed(const Operator& op, const Tensor& tensor) {
  constexpr int kHighestRank = 6;
  constexpr std::array kTypes{DataType::Float32, DataType::Int8,  DataType::UInt8,
                              DataType::Int16,   DataType::Int32, DataType::Bool};
  const bool has_kernel = std::find(kTypes.begin(), kTypes.end(), tensor.type) != kTypes.end() ||
                          (family_of(op.kind) == Family::Tosa && is_float(tensor.type));
  return has_kernel && tensor.shape.rank() <= kHighestRank && !tensor.is_variable &&
         !tensor.quantization.is_per_channel();
}

bool is_fixed_reshape(const Graph& graph, const Operator& op) {
  const auto reshape = as_reshape(graph, &op);
  return reshape && reshape->is_fixed && stored_constant(graph, reshape->input) == nullptr;
}

std::optional<Relayout> reshape_relayout(const Graph& graph, const Operator& op, Port port, const Ints& order) {
  const Tensor& input = graph[op.input()];
  const Tensor& output = graph[op.output()];
  if (port.index != 0 || !can_be_transposed(op, input) || !can_be_transposed(op, output)) return std::nullopt;
  const auto other = port.is_output ? order_across_reshape(output.shape, input.shape, order)
                                    : order_across_reshape(input.shape, output.shape, order);
  if (!other) return std::nullopt;
  Relayout layout{.axes = port.is_output ? *other : order, .inputs = std::vector<Ints>(op.inputs.size())};
  layout.inputs[0] = unless_identity(layout.axes);
  layout.outputs = {unless_identity(port.is_output ? order : *other)};
  return layout;
}

/// The order of one input, or nothing if it cannot follow.
std::optional<Ints> input_order(const Rewriter& rewriter, const Operator& op, const Roles& roles, const Ints& order,
                                std::size_t index) {
  const Graph& graph = rewriter.graph();
  const Ints axes = axes_at(graph, op, roles, {false, index});
  if (axes.empty()) return Ints{};
  const TensorId input = op.inputs[index];
  const Ints within = order_within(order, axes);
  if (stored_constant(graph, input) != nullptr) {
    const Tensor* stored = stored_constant(graph, input);
    if (!is_cheap_to_rearrange(rewriter, input) || stored->quantization.is_per_channel()) return std::nullopt;
    return roles.broadcasts ? order : unless_identity(within);
  }
  const bool stays_aligned = std::is_permutation(axes.begin(), axes.end(), order.end() - std::ssize(axes));
  if (!can_be_transposed(op, graph[input]) || (roles.broadcasts && !stays_aligned)) return std::nullopt;
  return unless_identity(within);
}

bool reorders_float_sums(const Graph& graph, const Operator& op, const Ints& order) {
  const auto reduction = as_reduction(graph, &op);
  return reduction && is_float(graph[reduction->input].type) && !is_identity(order_within(order, reduction->axes));
}

/// A constant of a lower rank gains unit axes first, and afterwards keeps only those that it needs.
Tensor transposed_for_broadcast(const Tensor& constant, const Ints& order) {
  Ints sizes(order.size() - constant.shape.sizes().size(), 1);
  sizes.insert(sizes.end(), constant.shape.sizes().begin(), constant.shape.sizes().end());
  const Tensor moved = transposed(reshaped(constant, Shape(sizes)), order);
  sizes = moved.shape.sizes();
  while (std::ssize(sizes) > constant.shape.rank() && sizes.front() == 1) sizes.erase(sizes.begin());
  return reshaped(moved, Shape(sizes));
}

template <typename Item>
std::vector<Item> reordered(const std::vector<Item>& items, const Ints& order) {
  std::vector<Item> result;
  if (items.empty()) return result;
  for (const int axis : order) result.push_back(items[axis]);
  return result;
}

void renumber_from_table(Edit& edit, Operator& op, const AxisUse& use, int named_axis, const Ints& order) {
  const Graph& graph = edit.graph();
  if (use.row_per_axis != kNowhere) {
    op.inputs[use.row_per_axis] = edit.add(gathered(graph[op.inputs[use.row_per_axis]], 0, order));
    return;
  }
  const std::int64_t axis = inverse(order)[named_axis];
  if (use.axis == kInOption) {
    op.attributes.set({"axis", axis});
  } else {
    const Tensor& stated = graph[op.inputs[use.axis]];
    op.inputs[use.axis] = edit.add(with_stored_integers(stated, stated.shape, std::array{axis}));
  }
}

}  // namespace

std::optional<Ints> axes_giving(const Graph& graph, const Operator& op, Port port, const Ints& order) {
  if (is_fixed_reshape(graph, op)) {
    auto layout = reshape_relayout(graph, op, port, order);
    if (!layout) return std::nullopt;
    layout->axes.insert(layout->axes.end(), layout->outputs[0].begin(), layout->outputs[0].end());
    return layout->axes;
  }
  const auto roles = roles_of(graph, op);
  if (!roles) return std::nullopt;
  const Ints axes = axes_at(graph, op, *roles, port);
  if (axes.size() != order.size()) return std::nullopt;
  Ints arranged = order_arranging(reordered(axes, order), roles->rank);
  if (arranged.back() == roles->rank - 1) return arranged;
  const bool is_slow = std::count(roles->slow_as_last.begin(), roles->slow_as_last.end(), arranged.back()) > 0;
  return roles->works_along_last_axis || is_slow ? std::nullopt : std::optional(arranged);
}

std::optional<Relayout> relayout(const Rewriter& rewriter, const Operator& op, Port port, const Ints& order) {
  const Graph& graph = rewriter.graph();
  if (is_fixed_reshape(graph, op)) return reshape_relayout(graph, op, port, order);
  const auto roles = roles_of(graph, op);
  const auto axes = axes_giving(graph, op, port, order);
  if (!roles || !axes || only_unpacks_a_constant(graph, op)) return std::nullopt;
  Relayout layout{.axes = *axes, .reorders_float_sums = reorders_float_sums(graph, op, *axes)};
  for (std::size_t index = 0; index < op.inputs.size(); ++index) {
    const auto within = input_order(rewriter, op, *roles, *axes, index);
    if (!within) return std::nullopt;
    layout.inputs.push_back(*within);
  }
  for (std::size_t index = 0; index < op.outputs.size(); ++index) {
    if (!can_be_transposed(op, graph[op.outputs[index]])) return std::nullopt;
    layout.outputs.push_back(unless_identity(order_within(*axes, axes_at(graph, op, *roles, {true, index}))));
  }
  return layout;
}

Operator in_new_layout(Edit& edit, const Operator& old, Operator op, const Relayout& layout) {
  const Graph& graph = edit.graph();
  for (std::size_t index = 0; index < old.inputs.size(); ++index) {
    const Ints& order = layout.inputs[index];
    if (order.empty() || stored_constant(graph, old.inputs[index]) == nullptr) continue;
    op.inputs[index] = add_rearranged(edit, old.inputs[index],
                                      [&](const Tensor& stored) { return transposed_for_broadcast(stored, order); });
  }
  if (as_reshape(graph, &old)) return operator_for(edit, ReshapeTo{op.input(), graph[op.output()].shape, op.output()});
  if (const auto padding = as_padding(graph, &old)) {
    return operator_for(edit,
                        Padding{op.input(), op.output(), reordered(padding->margins, layout.axes), padding->fill});
  }
  if (const auto slice = as_slice(graph, &old)) {
    return operator_for(edit, Slice{op.input(), op.output(), reordered(slice->begin, layout.axes),
                                    reordered(slice->size, layout.axes), reordered(slice->stride, layout.axes)});
  }
  if (const auto reduction = as_reduction(graph, &old)) {
    Ints axes = reordered(inverse(layout.axes), reduction->axes);
    std::sort(axes.begin(), axes.end());
    return operator_for(edit, Reduction{reduction->form, op.input(), op.output(), axes, reduction->keeps_dimensions});
  }
  if (const AxisUse* use = axis_use_of(old.kind)) {
    if (const auto roles = roles_of(graph, old)) renumber_from_table(edit, op, *use, roles->named_axis, layout.axes);
  }
  return op;
}

}  // namespace passlens::passes
