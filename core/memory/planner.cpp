#include "memory/planner.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "memory/packing.h"

namespace passlens::memory {

std::optional<std::string> planning_objection(const Model& model) {
  if (model.format != Format::Tflite) return "only a .tflite holds a memory plan";
  // Older runtimes apply the main graph's offsets to every subgraph, which is harmless only in one that initialises.
  for (const Operator* op : model.main().operators()) {
    if (op->declared_kind() != Kind::CallOnce && !called_subgraphs(*op).empty()) {
      return "versions of the runtime disagree on plans for models with control flow";
    }
  }
  return {};
}

std::optional<MemoryPlan> plan_memory(const Model& model, Aliasing aliasing, int rounds, const Progress& progress) {
  if (planning_objection(model) || model.main().operator_count() == 0) return {};
  const Graph& graph = model.main();
  const std::vector<Cluster> clusters = form_clusters(graph, aliasing);
  const std::vector<std::int64_t> live = live_bytes(clusters, graph.operator_count());
  const std::vector<std::int64_t> starts = pack(clusters, *std::max_element(live.begin(), live.end()), rounds, progress);
  if (starts.empty()) return {};

  MemoryPlan plan;
  for (const auto& subgraph : model.graphs) plan.offsets.emplace_back(subgraph->tensor_slots(), -1);
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    const Cluster& cluster = clusters[index];
    for (std::size_t at = 0; at < cluster.blocks.size(); ++at) {
      if (starts[index] + cluster.blocks[at].end() > std::numeric_limits<int>::max()) return {};
      if (cluster.tensors[at] == TensorId::None) continue;
      plan.offsets.front()[slot(cluster.tensors[at])] = static_cast<int>(starts[index] + cluster.blocks[at].offset);
    }
  }
  return plan;
}

}  // namespace passlens::memory
