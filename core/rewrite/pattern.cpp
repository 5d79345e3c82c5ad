#include "rewrite/pattern.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "ir/values.h"

namespace passlens::pattern {

using Rest = Pattern::Rest;

/// A depth-first search that undoes its captures as it backtracks.
struct Search {
  explicit Search(const Graph& searched) : graph(searched) { found.graph_ = &searched; }

  bool capture(std::string_view name, TensorId tensor, const Rest& rest) {
    if (const TensorId earlier = found[name]; earlier != TensorId::None) return earlier == tensor && rest();
    found.captures_.emplace_back(name, tensor);
    if (rest()) return true;
    found.captures_.pop_back();
    return false;
  }

  /// Counts `op` as matched while its inputs are matched against the operands.
  bool enter(const Operator& op, const TensorIds& inputs, std::span<const Pattern> operands, const Rest& rest) {
    if (fused_activation(op) != Activation::None && op.output() != may_be_activated) return false;
    if (inputs.size() < operands.size()) return false;
    const bool is_new = std::find(found.operators_.begin(), found.operators_.end(), &op) == found.operators_.end();
    if (is_new) found.operators_.push_back(&op);
    if (each(inputs, operands, rest)) return true;
    const bool commutes = has_trait(op.kind, kCommutes) && operands.size() == 2 && inputs[0] != inputs[1];
    if (commutes && each(TensorIds{inputs[1], inputs[0]}, operands, rest)) return true;
    if (is_new) found.operators_.pop_back();
    return false;
  }

  bool each(std::span<const TensorId> inputs, std::span<const Pattern> operands, const Rest& rest) {
    if (operands.empty()) return rest();
    if (inputs.front() == TensorId::None) return false;
    return operands.front()(*this, inputs.front(), [&] { return each(inputs.subspan(1), operands.subspan(1), rest); });
  }

  const Graph& graph;
  Match found;
  TensorId may_be_activated = TensorId::None;
};

TensorId Match::operator[](std::string_view name) const {
  for (const auto& [key, tensor] : captures_) {
    if (key == name) return tensor;
  }
  return TensorId::None;
}

bool Match::require_exclusive(Rewriter& rewriter) const {
  const auto is_inside = [&](const Use& use) {
    return std::any_of(operators_.begin(), operators_.end(), [&](const Operator* op) { return op->id == use.op; });
  };
  for (const Operator* op : std::span(operators_).subspan(1)) {
    for (const TensorId result : op->outputs) {
      const auto uses = graph_->uses(result);
      const bool is_visible = rewriter.is_visible(result);
      if (!is_visible && std::all_of(uses.begin(), uses.end(), is_inside)) continue;
      rewriter.decline(*operators_.front(), fmt::format("the result of {} is also {}", op->label(),
                                                        is_visible ? "a model output" : "used elsewhere"));
      return false;
    }
  }
  return true;
}

Pattern Pattern::as(std::string_view name) const {
  return Pattern([inner = *this, name](Search& search, TensorId tensor, const Rest& rest) {
    return inner(search, tensor, [&] { return search.capture(name, tensor, rest); });
  });
}

Pattern Pattern::where(Predicate predicate) const {
  return Pattern([inner = *this, predicate = std::move(predicate)](Search& search, TensorId tensor, const Rest& rest) {
    return inner(search, tensor, [&] { return predicate(search.graph, tensor) && rest(); });
  });
}

Pattern Pattern::activated() const {
  return Pattern([inner = *this](Search& search, TensorId tensor, const Rest& rest) {
    const TensorId earlier = std::exchange(search.may_be_activated, tensor);
    const bool matched = inner(search, tensor, rest);
    search.may_be_activated = earlier;
    return matched;
  });
}

Pattern any(std::string_view name) {
  return Pattern(
      [name](Search& search, TensorId tensor, const Rest& rest) { return search.capture(name, tensor, rest); });
}

Pattern constant(std::string_view name) {
  return any(name).where([](const Graph& graph, TensorId id) { return stored_constant(graph, id) != nullptr; });
}

Pattern constant(float value, float tolerance) {
  return Pattern([=](Search& search, TensorId tensor, const Rest& rest) {
    const Tensor* stored = stored_constant(search.graph, tensor);
    if (!stored || !(is_float(stored->type) || is_integer(stored->type))) return false;
    const std::optional<float> actual = uniform_value(*stored);
    if (!actual) return false;
    const float wanted = stored->type == DataType::Float16 ? half_to_float(float_to_half(value)) : value;
    return std::abs(*actual - wanted) <= tolerance * std::abs(value) && rest();
  });
}

Pattern either(std::vector<Pattern> alternatives) {
  return Pattern([alternatives = std::move(alternatives)](Search& search, TensorId tensor, const Rest& rest) {
    return std::any_of(alternatives.begin(), alternatives.end(),
                       [&](const Pattern& alternative) { return alternative(search, tensor, rest); });
  });
}

Pattern op(std::vector<Kind> kinds, std::vector<Pattern> operands) {
  return Pattern(
      [kinds = std::move(kinds), operands = std::move(operands)](Search& search, TensorId tensor, const Rest& rest) {
        const Operator* producer = search.graph.producer(tensor);
        return producer && std::find(kinds.begin(), kinds.end(), producer->kind) != kinds.end() &&
               search.enter(*producer, producer->inputs, operands, rest);
      });
}

Pattern arithmetic(Arithmetic::Form form, Pattern left, Pattern right) {
  const std::vector<Pattern> operands{std::move(left), std::move(right)};
  return Pattern([form, operands](Search& search, TensorId tensor, const Rest& rest) {
    const Operator* producer = search.graph.producer(tensor);
    const auto view = as_arithmetic(search.graph, producer);
    return view && view->form == form && search.enter(*producer, {view->left, view->right}, operands, rest);
  });
}

Pattern operator+(Pattern left, Pattern right) {
  return arithmetic(Arithmetic::Form::Add, std::move(left), std::move(right));
}

Pattern operator-(Pattern left, Pattern right) {
  return arithmetic(Arithmetic::Form::Sub, std::move(left), std::move(right));
}

Pattern operator*(Pattern left, Pattern right) {
  return arithmetic(Arithmetic::Form::Mul, std::move(left), std::move(right));
}

Pattern operator/(Pattern left, Pattern right) {
  return arithmetic(Arithmetic::Form::Div, std::move(left), std::move(right));
}

Pattern product(std::vector<Pattern> factors) {
  if (factors.size() == 1) return factors.front();
  // Each way to split the factors in two; the last always goes right, since MUL commutes.
  std::vector<Pattern> groupings;
  for (unsigned left_set = 1; left_set < 1U << (factors.size() - 1); ++left_set) {
    std::vector<Pattern> left;
    std::vector<Pattern> right;
    for (std::size_t i = 0; i < factors.size(); ++i) ((left_set >> i & 1U) != 0 ? left : right).push_back(factors[i]);
    groupings.push_back(product(std::move(left)) * product(std::move(right)));
  }
  return either(std::move(groupings));
}

Pattern clamped(Pattern input, Bounds bounds) {
  const Pattern fused = input.activated();
  return Pattern([input = std::move(input), fused, bounds](Search& search, TensorId tensor, const Rest& rest) {
    const Operator* producer = search.graph.producer(tensor);
    if (const auto clamp = as_clamp(search.graph, producer)) {
      return clamp->bounds == bounds && search.enter(*producer, {clamp->input}, {&input, 1}, rest);
    }
    return producer && bounds_of(fused_activation(*producer)) == bounds && fused(search, tensor, rest);
  });
}

Pattern convolution(Pattern input) {
  return Pattern([input = std::move(input)](Search& search, TensorId tensor, const Rest& rest) {
           const Operator* producer = search.graph.producer(tensor);
           const auto view = as_convolution(search.graph, producer);
           return view && search.enter(*producer, {view->input}, {&input, 1}, rest);
         })
      .activated();
}

Pattern reduction(Reduction::Form form, Pattern input) {
  return Pattern([form, input = std::move(input)](Search& search, TensorId tensor, const Rest& rest) {
    const Operator* producer = search.graph.producer(tensor);
    const auto view = as_reduction(search.graph, producer);
    return view && view->form == form && search.enter(*producer, {view->input}, {&input, 1}, rest);
  });
}

std::optional<Match> match(const Graph& graph, const Operator& root, const Pattern& pattern) {
  if (root.output() == TensorId::None) return std::nullopt;
  Search search(graph);
  if (!pattern(search, root.output(), [] { return true; }) || search.found.operators().empty()) return std::nullopt;
  return std::move(search.found);
}

std::vector<float> read_constant(const Graph& graph, TensorId id) {
  const Tensor* stored = stored_constant(graph, id);
  if (!stored) fail("'{}' is not a constant", graph[id].name);
  return real_values(*stored);
}

}  // namespace passlens::pattern
