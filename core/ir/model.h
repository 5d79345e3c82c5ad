#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace passlens {

/// A named way to call a subgraph.
struct Signature {
  struct Port {
    std::string name;
    TensorId tensor = TensorId::None;
    bool operator==(const Port&) const = default;
  };

  std::string key;
  int subgraph = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  bool operator==(const Signature&) const = default;
};

struct Metadata {
  std::string name;
  Constant data;
};

/// TFLite Micro's OfflineMemoryAllocation.
struct MemoryPlan {
  /// For each subgraph, each tensor's offset in the arena by slot(); -1, or none, leaves it to the runtime.
  std::vector<Ints> offsets;
  bool operator==(const MemoryPlan&) const = default;
};

/// Copying one is cheap, since it shares its graphs.
struct Model {
  Format format = Format::Tflite;
  std::string description;
  /// The first is the main graph; there is at least one. For TOSA, every basic block of every region.
  std::vector<std::shared_ptr<const Graph>> graphs;
  std::vector<Signature> signatures;
  std::vector<Metadata> metadata;
  /// While this is set, the writer stores it in the entry OfflineMemoryAllocation; otherwise it omits the entry.
  /// The rewriter drops it when tensors or their order change.
  std::optional<MemoryPlan> memory_plan;
  /// The zip of attached files that follows a .tflite.
  Constant attachments;
  /// Inputs or outputs are no longer those that the file's TFLITE_METADATA describes.
  bool interface_changed = false;
  std::shared_ptr<const FileDetails> details;

  const Graph& main() const { return *graphs.front(); }
  /// Throws Error if there is no such subgraph.
  const Graph& graph(int index) const;
  int graph_count() const { return static_cast<int>(graphs.size()); }
  int operator_count() const;
  /// Whether Vela or the Edge TPU compiler made it. Its command stream fixes everything, so no pass may touch it.
  bool is_compiled() const;
};

/// One immutable state of a model.
using Snapshot = std::shared_ptr<const Model>;

}  // namespace passlens
