#include "rewrite/check.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "eval/evaluator.h"
#include "ir/workload.h"
#include "rewrite/arena_watch.h"
#include "rewrite/trials.h"

namespace passlens {
namespace {

using Outcome = Verdict::Outcome;
using Values = std::vector<Tensor>;

/// The forms of the inputs, with an axis fixed if either side fixes it.
std::optional<Values> common_inputs(const Graph& before, const Graph& after) {
  if (before.inputs.size() != after.inputs.size()) return std::nullopt;
  Values inputs;
  for (std::size_t i = 0; i < before.inputs.size(); ++i) {
    const Tensor& old = before[before.inputs[i]];
    const Tensor& now = after[after.inputs[i]];
    if (old.type != now.type || old.shape.rank() != now.shape.rank()) return std::nullopt;
    inputs.push_back(old.shape.is_static() ? old : now);
  }
  return inputs;
}

bool is_uniform(const Tensor& value) {
  const std::span<const std::byte> bytes = value.data.bytes();
  const auto width = static_cast<std::size_t>(std::max(bits_of(value.type) / 8, 1));
  return bytes.size() <= width || std::equal(bytes.begin() + std::ptrdiff_t(width), bytes.end(), bytes.begin());
}

/// Whether the outputs depend on the values of the inputs, and not only on their shapes.
bool reads_values(const Graph& graph) {
  return std::ranges::any_of(graph.inputs, [&](TensorId input) {
    return std::ranges::any_of(graph.uses(input), [&](const Use& use) {
      const Kind kind = graph[use.op].kind;
      return kind != Kind::Shape && kind != Kind::Rank && kind != Kind::ZerosLike;
    });
  });
}

class Comparison {
 public:
  Comparison(const Model& before, const Model& after, const CheckOptions& options)
      : before_(before),
        options_(options),
        watch_(after),
        old_(before, limits_for(options)),
        new_(after, watched(options)) {}

  /// Returns false if the old model does not accept the inputs.
  bool compare_on(const Values& inputs) {
    Values expected;
    try {
      expected = old_.run(inputs, options_.subgraph);
    } catch (const eval::Unsupported&) {
      // What is past the limits on its first inputs would only use them up again.
      if (first_.empty()) throw;
      return false;
    } catch (const Error& error) {
      if (verdict_.reason.empty()) verdict_.reason = error.what();
      return false;
    }
    if (options_.subgraph == 0) watch_.begin(inputs);
    const Values actual = new_.run(inputs, options_.subgraph);
    watch_.end();
    if (!watch_.fault().empty()) fail("{}", watch_.fault());
    if (expected.size() != actual.size()) fail("{} became {}", counted(std::ssize(expected), "output"), actual.size());
    if (first_.empty()) first_ = expected;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      varies_ = varies_ || !is_uniform(expected[i]) || expected[i].data != first_[i].data;
      compare(inputs, i, expected[i], actual[i]);
    }
    return true;
  }

  bool varies() const { return varies_; }
  const Verdict& verdict() const { return verdict_; }

 private:
  static eval::Options limits_for(const CheckOptions& options) {
    return {.work_limit = limits::kCheckWork, .byte_limit = limits::kCheckBytes, .progress = options.progress};
  }

  eval::Options watched(const CheckOptions& options) {
    eval::Options result = limits_for(options);
    result.observer = [this](const Operator& op, const Tensor& value) { watch_.computed(op, value); };
    return result;
  }

  void compare(const Values& inputs, std::size_t output, const Tensor& expected, const Tensor& actual) {
    if (expected.type != actual.type || expected.shape != actual.shape) {
      fail("'{}' was {} {} and is {} {}", printable(form_of_output(output).name), name_of(expected.type),
           expected.shape.text(), name_of(actual.type), actual.shape.text());
    }
    const eval::Difference difference = eval::difference(expected, actual);
    if (difference.identical || difference.largest == 0) return;
    if (!(difference.largest <= allowance(output, difference)) &&
        !(options_.allows_for_sensitivity && difference.largest <= drift(inputs, output))) {
      fail("'{}' differs by {:.3g}", printable(form_of_output(output).name), difference.largest);
    }
    verdict_.outcome = Outcome::Close;
    verdict_.largest_difference = std::max(verdict_.largest_difference, difference.largest);
  }

  double allowance(std::size_t output, const eval::Difference& difference) const {
    constexpr double kHalfPrecisionShare = 2e-2;
    const Tolerance& tolerance = options_.tolerance;
    const Tensor& form = form_of_output(output);
    if (is_float(form.type)) {
      return difference.magnitude *
             (bits_of(form.type) < 32 ? std::max(tolerance.share, kHalfPrecisionShare) : tolerance.share);
    }
    if (!tolerance.moves_integers) return tolerance.steps;
    return form.is_quantized() ? std::ldexp(tolerance.share, bits_of(form.type)) : difference.largest;
  }

  /// A few times what rounding alone does to an output of the old model.
  double drift(const Values& inputs, std::size_t output) const {
    constexpr double kMargin = 8;
    const auto run = [&](const Values& values) {
      return eval::Evaluator(before_, limits_for(options_)).run(values, options_.subgraph);
    };
    return kMargin * eval::difference(run(inputs).at(output), run(disturbed(inputs)).at(output)).largest;
  }

  const Tensor& form_of_output(std::size_t output) const {
    const Graph& graph = before_.graph(options_.subgraph);
    return graph[graph.outputs().at(output)];
  }

  const Model& before_;
  const CheckOptions& options_;
  ArenaWatch watch_;
  eval::Evaluator old_;
  eval::Evaluator new_;
  Values first_;
  bool varies_ = false;
  Verdict verdict_{Outcome::Identical};
};

}  // namespace

Verdict check_equivalence(const Model& before, const Model& after, const CheckOptions& options) {
  const Graph& graph = before.graph(options.subgraph);
  const std::optional<Values> inputs = common_inputs(graph, after.graph(options.subgraph));
  if (!inputs) return {Outcome::Unchecked, 0, "the inputs differ"};
  if (const Workload work = workload_of(graph);
      work.macs > limits::kCheckWork || work.weight_bytes > limits::kCheckBytes) {
    return {Outcome::Unchecked, 0, "it is too large to run"};
  }
  try {
    Comparison comparison(before, after, options);
    bool ran = false;
    for (const Trial& trial : plan_trials(graph, *inputs))
      ran = comparison.compare_on(make_inputs(*inputs, trial)) || ran;
    if (!ran) return {Outcome::Unchecked, 0, comparison.verdict().reason};
    const auto is_blind = [&] { return !comparison.varies() && reads_values(graph); };
    constexpr std::uint64_t kFirstSpareSeed = 10;
    constexpr std::uint64_t kSpareSeeds = 3;
    for (std::uint64_t spare = 0; spare < kSpareSeeds && is_blind(); ++spare) {
      comparison.compare_on(make_inputs(*inputs, {.seed = kFirstSpareSeed + spare}));
    }
    if (is_blind()) return {Outcome::Unchecked, 0, std::string(kNeverVaries)};
    return {comparison.verdict().outcome, comparison.verdict().largest_difference};
  } catch (const eval::Unsupported& error) {
    return {Outcome::Unchecked, 0, error.what()};
  } catch (const Error& error) {
    return {Outcome::Wrong, 0, error.what()};
  }
}

}  // namespace passlens
