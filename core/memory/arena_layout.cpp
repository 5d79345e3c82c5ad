#include "memory/arena_layout.h"

#include <algorithm>
#include <utility>

#include "memory/first_fit.h"
#include "memory/kernel_memory.h"
#include "memory/lifetimes.h"

namespace passlens::memory {
namespace {

/// The runtime's clock. It ticks for each operator and each call, and moment 0 is for tensors that nothing touches.
class Timeline {
 public:
  explicit Timeline(const Model& model) : model_(model), graphs_(model.graphs.size()) {
    for (int index = 0; index < model.graph_count(); ++index) {
      graphs_[index].tensors.resize(model.graph(index).tensor_slots());
    }
    walk(0);
    // A subgraph that is called again keeps its memory until then. Callers come before their callees here.
    for (auto index = finished_.rbegin(); index != finished_.rend(); ++index) {
      for (const int callee : graphs_[*index].callees) {
        graphs_[callee].called_again = std::max(graphs_[callee].called_again, graphs_[*index].called_again);
      }
    }
  }

  Block block_of(int subgraph, const Tensor& tensor) const {
    Block block = graphs_[subgraph].tensors[slot(tensor.id)];
    if (tensor.is_variable) block = {.first = 0, .last = now_};
    if (block.first > 0) block.last = std::max(block.last, graphs_[subgraph].called_again);
    block.bytes = aligned(tensor.bytes());
    return block;
  }

  Block scratch_of(int subgraph, const Operator& op, std::int64_t bytes) const {
    const Subgraph& graph = graphs_[subgraph];
    const int moment = graph.moments.empty() ? 0 : graph.moments[slot(op.id)];
    return {aligned(bytes), moment, std::max(moment, graph.called_again)};
  }

 private:
  struct Subgraph {
    std::vector<Block> tensors;
    Ints moments;
    Ints callees;
    bool visited = false;
    int called_again = 0;
  };

  void touch(Subgraph& subgraph, const TensorIds& ids) const {
    for (const TensorId id : ids) {
      if (id == TensorId::None) continue;
      Block& block = subgraph.tensors[slot(id)];
      if (block.first == 0) block.first = now_;
      block.last = now_;
    }
  }

  void walk(int index) {
    ++now_;
    Subgraph& subgraph = graphs_[index];
    if (std::exchange(subgraph.visited, true)) {
      subgraph.called_again = now_;
      return;
    }
    const Graph& graph = model_.graph(index);
    subgraph.moments.resize(graph.operator_slots());
    touch(subgraph, graph.inputs);
    for (const Operator* op : graph.operators()) {
      subgraph.moments[slot(op->id)] = ++now_;
      touch(subgraph, op->outputs);
      for (const int callee : called_subgraphs(*op)) {
        subgraph.callees.push_back(callee);
        walk(callee);
      }
      touch(subgraph, op->inputs);
      touch(subgraph, op->outputs);
    }
    touch(subgraph, graph.outputs());
    finished_.push_back(index);
  }

  const Model& model_;
  std::vector<Subgraph> graphs_;
  Ints finished_;
  int now_ = 0;
};

}  // namespace

ArenaLayout arena_layout(const Model& model) {
  const Timeline timeline(model);
  ArenaLayout layout;
  layout.offsets.resize(model.graphs.size());
  std::vector<Block> blocks;
  std::vector<std::int64_t*> results;
  for (int index = 0; index < model.graph_count(); ++index) {
    layout.offsets[index].assign(model.graph(index).tensor_slots(), -1);
    for (const Tensor* tensor : model.graph(index).tensors()) {
      const std::int64_t offset = planned_offset(model, index, tensor->id);
      if (tensor->bytes() == 0 || (tensor->is_variable ? offset < 0 : tensor->data.size() > 0)) continue;
      blocks.push_back(timeline.block_of(index, *tensor));
      blocks.back().offset = offset;
      results.push_back(&layout.offsets[index][slot(tensor->id)]);
    }
  }
  for (int index = 0; index < model.graph_count(); ++index) {
    for (const Operator* op : model.graph(index).operators()) {
      for (const std::int64_t bytes : scratch_requests(model.graph(index), *op)) {
        ++layout.scratch_buffers;
        if (bytes > 0) blocks.push_back(timeline.scratch_of(index, *op, bytes));
      }
    }
  }
  layout.head_bytes = place_first_fit(blocks);
  layout.buffers = static_cast<std::int64_t>(blocks.size());
  for (std::size_t index = 0; index < results.size(); ++index) *results[index] = blocks[index].offset;
  return layout;
}

}  // namespace passlens::memory
