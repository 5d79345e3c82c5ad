#include "ir/views/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "ir/values.h"
#include "ir/views/spellings.h"

namespace passlens {

std::optional<Arithmetic> as_arithmetic(const Graph& graph, const Operator* op) {
  const auto form = form_of<Arithmetic::Form>(op, kArithmeticKinds);
  if (!form || op->input(0) == TensorId::None || op->input(1) == TensorId::None) return std::nullopt;
  if (op->kind == Kind::TosaMul && constant_ints(graph, op->input(2)) != Ints{0}) return std::nullopt;
  return Arithmetic{*form, op->input(0), op->input(1), op->output(), fused_activation(*op)};
}

std::optional<Reduction> as_reduction(const Graph& graph, const Operator* op) {
  const auto form = form_of<Reduction::Form>(op, kReductionKinds);
  if (!form) return std::nullopt;
  const bool tosa = family_of(op->kind) == Family::Tosa;
  auto axes = tosa ? Ints{op->attributes.integer("axis")} : constant_ints(graph, op->input(1));
  const int rank = graph[op->input()].shape.rank();
  if (!axes || std::ranges::any_of(*axes, [&](int axis) { return axis < -rank || axis >= rank; })) return std::nullopt;
  for (int& axis : *axes) axis += axis < 0 ? rank : 0;
  std::ranges::sort(*axes);
  axes->erase(std::unique(axes->begin(), axes->end()), axes->end());
  return Reduction{*form, op->input(), op->output(), std::move(*axes), tosa || op->attributes.flag("keep_dims")};
}

double Rescale::scale(std::size_t channel) const {
  const std::size_t entry = channel < multipliers.size() ? channel : 0;
  return std::ldexp(multipliers.at(entry), -std::clamp(shifts.at(entry), 0, 64));
}

std::optional<Rescale> as_rescale(const Graph& graph, const Operator* op) {
  if (op == nullptr || op->kind != Kind::TosaRescale) return std::nullopt;
  auto multipliers = constant_ints(graph, op->input(1));
  auto shifts = constant_ints(graph, op->input(2));
  const auto input_zero = constant_ints(graph, op->input(3));
  const auto output_zero = constant_ints(graph, op->input(4));
  if (!multipliers || !shifts || !input_zero || !output_zero) return std::nullopt;
  if (shifts->empty() || shifts->size() != multipliers->size() || input_zero->empty() || output_zero->empty())
    return std::nullopt;
  return Rescale{op->input(),        op->output(),        std::move(*multipliers),
                 std::move(*shifts), input_zero->front(), output_zero->front()};
}

}  // namespace passlens
