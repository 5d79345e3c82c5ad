#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include "ir/graph.h"

// Graphs to draw. They are not verified, so any operator may read any tensor.
namespace passlens::test {

class Sketch {
 public:
  TensorId input(std::string name = "input") {
    graph.inputs.push_back(graph.add(Tensor{.name = std::move(name), .shape = {1, 8, 8, 4}}));
    return graph.inputs.back();
  }

  TensorId weights() {
    const Shape shape{4, 1, 1, 4};
    return graph.add(Tensor{.name = "weights", .shape = shape, .data = Constant(Bytes(4 * shape.elements()))});
  }

  TensorIds add(Kind kind, TensorIds inputs, int results) {
    Operator op{.kind = kind, .inputs = std::move(inputs), .file_index = graph.operator_count(), .group = group};
    for (int result = 0; result < results; ++result) {
      const std::string name = scope + "t" + std::to_string(graph.tensor_slots());
      op.outputs.push_back(graph.add(Tensor{.name = name, .shape = {1, 8, 8, kind == Kind::SplitV ? result + 1 : 4}}));
    }
    return graph[graph.add(std::move(op))].outputs;
  }

  TensorId add(Kind kind, TensorIds inputs) { return add(kind, std::move(inputs), 1).front(); }
  TensorId convolve(TensorId x) { return add(Kind::Conv2D, {x, weights()}); }

  std::shared_ptr<const Graph> finish(TensorIds outputs) {
    graph.set_outputs(std::move(outputs));
    return std::make_shared<const Graph>(graph);
  }

  Graph graph;
  /// For the operators added from now on.
  std::string scope;
  std::string group;
};

/// Blocks of `depth` convolutions, an ADD with the block's input, and a RELU.
inline std::shared_ptr<const Graph> residual_graph(int blocks, int depth = 2) {
  Sketch sketch;
  TensorId x = sketch.input();
  for (int block = 0; block < blocks; ++block) {
    sketch.scope = "net/block_" + std::to_string(block) + "/";
    TensorId branch = x;
    for (int layer = 0; layer < depth; ++layer) branch = sketch.convolve(branch);
    x = sketch.add(Kind::Relu, {sketch.add(Kind::Add, {x, branch})});
  }
  return sketch.finish({x});
}

/// Parallel chains between a split and a concatenation, each a group.
inline std::shared_ptr<const Graph> wide_graph(int branches, int depth) {
  Sketch sketch;
  TensorIds ends = sketch.add(Kind::Split, {sketch.input()}, branches);
  for (int branch = 0; branch < branches; ++branch) {
    sketch.group = "strip " + std::to_string(branch);
    for (int layer = 0; layer < depth; ++layer) {
      ends[branch] = layer % 2 == 0 ? sketch.convolve(ends[branch]) : sketch.add(Kind::Tanh, {ends[branch]});
    }
  }
  sketch.group.clear();
  return sketch.finish({sketch.add(Kind::Concatenation, ends)});
}

/// Time steps that each read their own frame and one shared mask, and whose results are all collected at the end.
inline std::shared_ptr<const Graph> unrolled_graph(int steps) {
  Sketch sketch;
  TensorId state = sketch.input("state");
  const TensorId mask = sketch.input("mask");
  TensorIds results;
  for (const TensorId frame : sketch.add(Kind::Split, {sketch.input("frames")}, steps)) {
    const TensorIds gates =
        sketch.add(Kind::Split, {sketch.convolve(sketch.add(Kind::Concatenation, {frame, state}))}, 2);
    state = sketch.add(Kind::Mul, {sketch.add(Kind::Logistic, {gates[0]}), sketch.add(Kind::Mul, {gates[1], mask})});
    results.push_back(state);
  }
  return sketch.finish({sketch.add(Kind::Concatenation, results)});
}

/// Each operator reads one to three of the last `reach` tensors.
inline std::shared_ptr<const Graph> tangled_graph(int operators, int reach, unsigned seed) {
  constexpr std::array kKinds{Kind::Tanh, Kind::Add, Kind::Concatenation, Kind::SplitV, Kind::Conv2D};
  std::mt19937 random(seed);
  Sketch sketch;
  TensorIds pool{sketch.input("a"), sketch.input("a second input with a long name")};
  const auto pick = [&] { return pool[pool.size() - 1 - random() % std::min<std::size_t>(reach, pool.size())]; };
  for (int count = 0; count < operators; ++count) {
    const Kind kind = kKinds.at(random() % kKinds.size());
    TensorIds inputs{pick()};
    if (kind == Kind::Conv2D) inputs.push_back(sketch.weights());
    if (kind == Kind::Add || kind == Kind::Concatenation) inputs.push_back(pick());
    if (kind == Kind::Concatenation) inputs.push_back(pick());
    for (const TensorId result : sketch.add(kind, inputs, kind == Kind::SplitV ? 3 : 1)) pool.push_back(result);
  }
  return sketch.finish({pool.back(), pool[pool.size() / 2]});
}

/// The graph without one operator, whose readers get its first operand instead.
inline std::shared_ptr<const Graph> without(const Graph& original, OperatorId id) {
  auto graph = std::make_shared<Graph>(original);
  const Operator& gone = original[id];
  for (const Operator* reader : original.consumers(gone.output())) {
    auto edited = std::make_shared<Operator>(*reader);
    std::ranges::replace(edited->inputs, gone.output(), gone.input());
    graph->put(std::shared_ptr<const Operator>(edited));
  }
  graph->erase(id);
  return graph;
}

}  // namespace passlens::test
