#include "eval/agreement.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "eval/inputs.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

using Values = std::vector<Tensor>;

Tensor as_reals(const Tensor& value) {
  return make_constant(DataType::Float32, value.shape, real_values(value));
}

bool is_allowed(const Gap& gap, const AgreementOptions& options) {
  return gap.difference.largest <= options.tolerance.value_or(gap.in_steps ? 0 : kRounding) * gap.difference.magnitude;
}

Gap gap_between(const Tensor& a, const Tensor& b) {
  // TOSA states no scales, so there only stored numbers can meet.
  const bool lacks_scale = a.type == b.type && (a.quantization.empty() || b.quantization.empty());
  if (same_encoding(a, b) || lacks_scale)
    return {a.name, difference(a, b), is_integer(a.type) || a.type == DataType::Bool};
  return {a.name, difference(as_reals(a), as_reals(b))};
}

std::string find_mismatch(const Graph& a, const Graph& b) {
  if (a.inputs.size() != b.inputs.size())
    return fmt::format("{} against {}", counted(std::ssize(a.inputs), "input"), b.inputs.size());
  if (a.outputs().size() != b.outputs().size()) {
    return fmt::format("{} against {}", counted(std::ssize(a.outputs()), "output"), b.outputs().size());
  }
  for (std::size_t index = 0; index < a.inputs.size(); ++index) {
    const Shape& left = a[a.inputs[index]].shape;
    const Shape& right = b[b.inputs[index]].shape;
    if (left.sizes() != right.sizes())
      return fmt::format("input {} has shape {} against {}", index, left.text(), right.text());
  }
  return {};
}

/// For each tensor of `b`, its counterpart in `a`: by position if the operators are alike, else by a unique name.
std::unordered_map<TensorId, TensorId> counterparts(const Graph& a, const Graph& b) {
  std::unordered_map<TensorId, TensorId> found;
  const auto left = a.operators();
  const auto right = b.operators();
  const auto alike = [](const Operator* x, const Operator* y) {
    return x->kind == y->kind && x->outputs.size() == y->outputs.size();
  };
  if (std::ranges::equal(left, right, alike)) {
    for (std::size_t index = 0; index < left.size(); ++index) {
      for (std::size_t at = 0; at < left[index]->outputs.size(); ++at)
        found[right[index]->outputs[at]] = left[index]->outputs[at];
    }
    return found;
  }
  std::map<std::string_view, TensorId> named;
  for (const Tensor* tensor : a.tensors()) {
    if (!named.emplace(tensor->name, tensor->id).second) named[tensor->name] = TensorId::None;
  }
  for (const Tensor* tensor : b.tensors()) {
    if (const auto match = named.find(tensor->name); match != named.end()) found[tensor->id] = match->second;
  }
  for (std::size_t index = 0; index < a.outputs().size(); ++index) found[b.outputs()[index]] = a.outputs()[index];
  return found;
}

/// One graph of each model, run side by side.
class Pair {
 public:
  Pair(const Model& first, int first_graph, const Model& second, int second_graph, const AgreementOptions& options)
      : first_{first, first_graph, options.first_name},
        second_{second, second_graph, options.second_name},
        options_(options) {}

  void measure(Agreement& agreement) {
    agreement.mismatch = find_mismatch(first_.graph(), second_.graph());
    if (!agreement.mismatch.empty()) return;
    try_guesses(first_.graph(), [&](const Guess& guess) {
      const std::vector<Gap> gaps = worst_gaps(guess);
      if (!agreement.parting && !std::ranges::all_of(gaps, &Gap::is_allowed)) find_parting(guess, agreement);
      agreement.outputs.insert(agreement.outputs.end(), gaps.begin(), gaps.end());
    });
  }

 private:
  struct Side {
    const Model& model;
    int subgraph;
    const std::string& name;

    const Graph& graph() const { return model.graph(subgraph); }
    Values run(Evaluator& evaluator, Values inputs) const {
      try {
        for (std::size_t index = 0; index < inputs.size(); ++index)
          inputs[index] = fitted(inputs[index], graph()[graph().inputs[index]]);
        return evaluator.run(inputs, subgraph);
      } catch (const Unsupported& error) {
        throw Unsupported(fmt::format("{}: {}", name, error.what()));
      } catch (const Error& error) {
        fail("{}: {}", name, error.what());
      }
    }
  };

  Values inputs_of(int run, const Guess& guess) const {
    return seeded_inputs(first_.graph(), options_.seed + run, guess);
  }

  std::vector<Gap> worst_gaps(const Guess& guess) const {
    Evaluator first(first_.model);
    Evaluator second(second_.model);
    std::vector<Gap> worst(first_.graph().outputs().size());
    for (int run = 0; run < options_.runs; ++run) {
      const Values inputs = inputs_of(run, guess);
      const Values expected = first_.run(first, inputs);
      const Values actual = second_.run(second, inputs);
      for (std::size_t index = 0; index < worst.size(); ++index) {
        Gap gap = gap_between(expected[index], actual[index]);
        const Difference& before = worst[index].difference;
        gap.difference = {gap.difference.identical && before.identical,
                          std::max(gap.difference.largest, before.largest),
                          std::max(gap.difference.magnitude, before.magnitude)};
        gap.is_allowed = is_allowed(gap, options_);
        worst[index] = std::move(gap);
      }
    }
    return worst;
  }

  /// Runs again, keeping the inner tensors. Of the runs, the one that parts earliest counts.
  void find_parting(const Guess& guess, Agreement& agreement) const {
    const auto pairs = counterparts(first_.graph(), second_.graph());
    std::unordered_map<TensorId, Tensor> seen;
    const Operator* earliest = nullptr;
    const auto compare = [&](const Operator&, const Tensor& value) {
      const auto pair = pairs.find(value.id);
      const auto other = pair == pairs.end() ? seen.end() : seen.find(pair->second);
      if (other == seen.end() || other->second.shape != value.shape || bits_of(value.type) == 0) return;
      const Operator* producer = first_.graph().producer(other->first);
      if (producer == nullptr || (earliest != nullptr && !first_.graph().precedes(producer->id, earliest->id))) return;
      Gap gap = gap_between(other->second, value);
      gap.is_allowed = is_allowed(gap, options_);
      if (gap.is_allowed) return;
      earliest = producer;
      agreement.parting = std::move(gap);
      agreement.parting_operator = producer->label();
    };
    Evaluator first(first_.model, {.observer = [&](const Operator&, const Tensor& value) {
                      seen.insert_or_assign(value.id, value);
                    }});
    Evaluator second(second_.model, {.observer = compare});
    for (int run = 0; run < options_.runs; ++run) {
      const Values inputs = inputs_of(run, guess);
      first_.run(first, inputs);
      second_.run(second, inputs);
    }
  }

  Side first_;
  Side second_;
  const AgreementOptions& options_;
};

}  // namespace

bool Agreement::holds() const {
  return mismatch.empty() && std::ranges::all_of(outputs, &Gap::is_allowed);
}

Agreement measure_agreement(const Model& first, const Model& second, const AgreementOptions& options) {
  std::vector<std::pair<int, int>> graphs{{0, 0}};
  for (const Signature& signature : first.signatures) {
    const auto other = std::ranges::find(second.signatures, signature.key, &Signature::key);
    if (other != second.signatures.end()) {
      const std::pair pair(signature.subgraph, other->subgraph);
      if (std::ranges::find(graphs, pair) == graphs.end()) graphs.push_back(pair);
    } else if (signature.subgraph != 0) {
      return {.mismatch = fmt::format("{} has no signature '{}'", options.second_name, printable(signature.key))};
    }
  }
  Agreement agreement;
  for (const auto& [left, right] : graphs) {
    Pair(first, left, second, right, options).measure(agreement);
    if (!agreement.mismatch.empty()) return {.mismatch = agreement.mismatch};
  }
  return agreement;
}

}  // namespace passlens::eval
