#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/progress.h"
#include "ir/model.h"

// A value is a Tensor with dense data and a static shape, so ir/values.h reads and makes them.
namespace passlens::eval {

/// There is no kernel for an operator, or the work is past the limit. Any other Error blames the model or its inputs.
class Unsupported : public Error {
 public:
  using Error::Error;
};

struct Options {
  std::int64_t work_limit = limits::kRunWork;
  std::int64_t byte_limit = limits::kRunBytes;
  Progress progress{};
  /// Sees each result of each operator of the graph being run, as soon as it is computed.
  std::function<void(const Operator& op, const Tensor& value)> observer{};
};

/// Runs the graphs of one model, which must outlive it. Variables keep their values from call to call.
class Evaluator {
 public:
  explicit Evaluator(const Model& model, Options options = {});
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// Takes a value for each input and returns one for each output. Only the shape and data of an input are read.
  /// Shapes are inferred as it goes, so dynamic axes may have any size.
  std::vector<Tensor> run(std::span<const Tensor> inputs, int subgraph = 0);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The results of one pure operator of a graph, given a value for each input, null where it is absent.
std::vector<Tensor> evaluate(const Graph& graph, const Operator& op, std::span<const Tensor* const> inputs,
                             const Options& options = {});

/// A made-up value for an input, at its stored shape: the same for the same seed and form, on every platform.
/// Signals vary in contrast and smoothness with the seed. Under seed 0, an 8-bit tensor of 256 or more elements holds
/// every value. Indices are small and valid where that can be guessed.
Tensor seeded_value(const Tensor& input, std::uint64_t seed);

/// How far two values are apart, as stored numbers. NaN equals NaN. Differing types or shapes are infinitely far.
struct Difference {
  bool identical = true;
  double largest = 0;
  /// The largest finite magnitude in the first value.
  double magnitude = 0;
};
Difference difference(const Tensor& expected, const Tensor& actual);

}  // namespace passlens::eval
