#include "memory/planner.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "memory/packing.h"

namespace passlens::memory {
namespace {

MemoryPlan plan_of(const Model& model, const std::vector<Cluster>& clusters, const Packing& packing) {
  MemoryPlan plan = open_plan(model);
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    const Cluster& cluster = clusters[index];
    for (std::size_t at = 0; at < cluster.blocks.size(); ++at) {
      if (cluster.tensors[at] == TensorId::None) continue;
      const std::int64_t offset = packing.starts[index] + cluster.blocks[at].offset;
      plan.offsets.front()[slot(cluster.tensors[at])] = static_cast<int>(offset);
    }
  }
  return plan;
}

}  // namespace

MemoryPlan open_plan(const Model& model) {
  MemoryPlan plan;
  for (const auto& graph : model.graphs) plan.offsets.emplace_back(graph->tensor_slots(), -1);
  return plan;
}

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
  std::optional<MemoryPlan> plan;
  std::int64_t best = std::numeric_limits<int>::max();
  std::size_t cluster_count = 0;
  for (const bool ties_slices : {false, true}) {
    const std::vector<Cluster> clusters = form_clusters(graph, aliasing, ties_slices);
    const std::vector<std::int64_t> live = live_bytes(clusters, graph.operator_count());
    const std::int64_t bound = *std::max_element(live.begin(), live.end());
    if (std::exchange(cluster_count, clusters.size()) == clusters.size() || bound >= best) continue;
    const Packing packing = pack(clusters, bound, rounds, progress);
    if (packing.starts.empty() || packing.top >= best) continue;
    best = packing.top;
    plan = plan_of(model, clusters, packing);
  }
  return plan;
}

}  // namespace passlens::memory
