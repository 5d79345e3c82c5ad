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

/// Clusters as far as they reach into the stretch, without their tensors.
std::vector<Cluster> clipped(std::vector<Cluster> clusters, const Stretch& stretch) {
  for (Cluster& cluster : clusters) {
    std::erase_if(cluster.blocks, [&](const Block& b) { return b.last < stretch.first || b.first > stretch.last; });
    std::int64_t low = std::numeric_limits<std::int64_t>::max();
    for (const Block& block : cluster.blocks) low = std::min(low, block.offset);
    for (Block& block : cluster.blocks) {
      block = {block.bytes, std::max(block.first, stretch.first), std::min(block.last, stretch.last),
               block.offset - low};
    }
    cluster.tensors.clear();
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.blocks.empty(); });
  return clusters;
}

std::pair<std::vector<Cluster>, Packing> best_packing(const Graph& graph, Aliasing aliasing, const Stretch& stretch,
                                                      int rounds, const Progress& progress) {
  // Offsets are stored in 32 bits.
  std::pair<std::vector<Cluster>, Packing> best{{}, {.top = std::numeric_limits<int>::max()}};
  std::size_t cluster_count = 0;
  for (const bool ties_slices : {false, true}) {
    std::vector<Cluster> clusters = form_clusters(graph, aliasing, ties_slices);
    if (stretch.last - stretch.first + 1 < graph.operator_count()) clusters = clipped(std::move(clusters), stretch);
    const std::vector<std::int64_t> live = live_bytes(clusters, graph.operator_count());
    const std::int64_t bound = std::max(*std::max_element(live.begin(), live.end()), stretch.enough);
    if (std::exchange(cluster_count, clusters.size()) == clusters.size() || bound >= best.second.top) continue;
    Packing packing = pack(clusters, bound, rounds, progress);
    if (!packing.starts.empty() && packing.top < best.second.top) best = {std::move(clusters), std::move(packing)};
  }
  return best;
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
  const auto [clusters, packing] =
      best_packing(model.main(), aliasing, {0, model.main().operator_count() - 1, 0}, rounds, progress);
  if (packing.starts.empty()) return {};
  return plan_of(model, clusters, packing);
}

std::int64_t head_for(const Graph& graph, Aliasing aliasing, const Stretch& stretch, const Progress& progress) {
  return best_packing(graph, aliasing, stretch, 2, progress).second.top;
}

}  // namespace passlens::memory
