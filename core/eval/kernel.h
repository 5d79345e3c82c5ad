#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "eval/numbers.h"
#include "ir/shapes/operands.h"

namespace passlens::eval {

/// What kernels with effects need of the evaluator.
class Runtime {
 public:
  virtual ~Runtime() = default;
  virtual std::vector<Tensor> run_subgraph(int index, std::span<const Tensor> inputs) = 0;
  /// Gives a variable tensor of the running graph new data.
  virtual void update_variable(TensorId id, Constant data) = 0;
  /// Values by name that last from run to run.
  std::map<std::string, Tensor> resources;
  /// The subgraphs that CALL_ONCE has run.
  std::set<int> initialized;
};

/// One execution of one operator. The inputs are dense and static, and have passed the operator's shape rule.
class Call : public Operands {
 public:
  /// `runtime` is null outside an Evaluator.
  Call(const Graph& graph, const Operator& op, std::span<const Tensor* const> inputs, Budget& budget, Runtime* runtime);

  const Graph& graph() const { return graph_; }
  Budget& budget() const { return budget_; }
  Runtime& runtime() const;
  /// Throws Unsupported, naming the types of the operands.
  [[noreturn]] void refuse_types() const;

  /// The stored numbers of an input, less `offset`, as float, double, int32 or int64.
  template <typename T>
  Array<const T> read(std::size_t index = 0, std::int32_t offset = 0) const {
    return decode<T>(budget_, input(index), offset);
  }
  /// The same, repeated to the shape of the first output.
  template <typename T>
  Array<const T> read_broadcast(std::size_t index, std::int32_t offset = 0) const {
    const Array<const T> numbers = read<T>(index, offset);
    if (numbers.size() == static_cast<std::size_t>(elements())) return numbers;
    const Array<T> repeated = make<T>(elements());
    repeat(repeated.data(), numbers.data(), shape(index), sizeof(T));
    return repeated;
  }
  /// What the elements of an input stand for, through any quantisation.
  Array<const float> read_real(std::size_t index = 0) const;

  /// An output's type, quantisation and inferred shape. A kind without a shape rule has its stored shape.
  const Tensor& output(std::size_t index = 0) const;
  std::size_t output_count() const { return outputs_.size(); }
  std::int64_t elements(std::size_t index = 0) const { return output(index).shape.elements(); }
  void set_shape(std::size_t index, Shape shape);

  template <typename T>
  Array<T> make(std::int64_t count) const {
    return budget_.make<T>(count);
  }
  /// Sets an output from stored numbers, converting them to its type.
  template <typename T>
  void write(const Array<T>& numbers, std::size_t index = 0) {
    write(encode<std::remove_const_t<T>>(budget_, numbers, output(index).type), index);
  }
  void write(Constant data, std::size_t index = 0);
  /// Gives an output the shape and data of a value of its type.
  void forward(const Tensor& value, std::size_t index = 0);

  /// Writes `function` of each element of the first input.
  template <typename T, typename Function>
  void map(Function function) {
    const Array<const T> from = read<T>();
    const auto to = make<decltype(function(T()))>(std::ssize(from));
    for (std::size_t index = 0; index < to.size(); ++index) to[index] = function(from[index]);
    write(to);
  }
  /// Writes `function` of each pair of elements of the first two inputs, which broadcast.
  template <typename T, typename Function>
  void zip(Function function) {
    const Array<const T> left = read_broadcast<T>(0);
    const Array<const T> right = read_broadcast<T>(1);
    const auto to = make<decltype(function(T(), T()))>(elements());
    for (std::size_t index = 0; index < to.size(); ++index) to[index] = function(left[index], right[index]);
    write(to);
  }

  /// Infers the shapes, runs the kernel and hands over the outputs.
  std::vector<Tensor> execute();

 private:
  void repeat(void* to, const void* from, const Shape& shape, std::size_t width) const;

  const Graph& graph_;
  std::span<const Tensor* const> inputs_;
  Budget& budget_;
  Runtime* runtime_;
  std::vector<Tensor> outputs_;
};

using Kernel = void (*)(Call& call);

/// Throws Unsupported if there is none.
Kernel kernel_for(const Operator& op);

/// Makes kernels known. A file of kernels holds one of these at namespace scope.
class Kernels {
 public:
  Kernels(std::initializer_list<std::pair<Kind, Kernel>> kernels);
  /// For a custom operator.
  Kernels(std::string_view name, Kernel kernel);
};

}  // namespace passlens::eval
