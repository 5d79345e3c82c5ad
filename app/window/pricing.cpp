#include "app/window/pricing.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "memory/lifetimes.h"
#include "memory/micro_estimate.h"
#include "npu/estimate.h"

namespace passlens::app {
namespace {

using views::Cost;
using views::GraphCost;
using views::Place;

/// For each operator of `priced`, by slot(), the one of `shown` that does its work.
OperatorIds heirs_of(const Graph& priced, const Graph& shown) {
  std::unordered_map<int, OperatorId> by_origin;
  if (&priced != &shown) {
    for (const Operator* op : shown.operators()) {
      for (const int origin : op->origins) by_origin.emplace(origin, op->id);
    }
  }
  OperatorIds heirs(priced.operator_slots(), OperatorId::None);
  for (const Operator* op : priced.operators()) {
    if (shown.has(op->id) && std::ranges::includes(shown[op->id].origins, op->origins)) {
      heirs[slot(op->id)] = op->id;
    } else if (!op->origins.empty() && by_origin.contains(op->origins.front())) {
      heirs[slot(op->id)] = by_origin.at(op->origins.front());
    }
  }
  return heirs;
}

GraphCost workload_costs(const Graph& graph, Place place) {
  GraphCost cost;
  cost.operators.resize(graph.operator_slots());
  for (const Operator* op : graph.operators())
    cost.operators[slot(op->id)] = {.work = workload_of(graph, *op), .place = place};
  return cost;
}

Notes npu_facts(const npu::OperatorEstimate& estimate, const Graph& graph, const npu::Target& target,
                std::int64_t all_cycles) {
  if (!estimate.placement.on_npu()) return {};
  Notes facts;
  if (graph.has(estimate.fused_into)) facts.emplace_back("Runs within", graph[estimate.fused_into].label());
  if (estimate.cycles > 0) {
    const double share = 100.0 * static_cast<double>(estimate.cycles) / static_cast<double>(all_cycles);
    facts.emplace_back("NPU cycles", fmt::format("{}, {:.1f}% of all", with_commas(estimate.cycles), share));
    facts.emplace_back("Limited by", npu::limit_name(estimate.limit, target));
  }
  if (estimate.utilisation > 0) facts.emplace_back("MAC use", fmt::format("{:.0f}%", 100 * estimate.utilisation));
  if (estimate.rounding_bytes > 0)
    facts.emplace_back("Rounding", short_bytes(estimate.rounding_bytes) + " lost to bricks of 16 channels");
  if (estimate.flash_bytes > 0) facts.emplace_back("Flash", short_bytes(estimate.flash_bytes));
  if (estimate.cascade > 0) facts.emplace_back("Cascade", std::to_string(estimate.cascade));
  return facts;
}

void add_npu_graph(Cost& cost, const std::shared_ptr<const npu::Estimate>& whole, const Model& priced, int subgraph,
                   const npu::Target& target) {
  const auto index = static_cast<std::size_t>(subgraph);
  const std::shared_ptr<const Graph>& graph = priced.graphs[index];
  const npu::GraphEstimate& estimate = whole->graphs.at(index);
  const OperatorIds heirs = heirs_of(*graph, cost.model->graph(subgraph));
  GraphCost& result = cost.graphs[index];
  OperatorIds dearest(result.operators.size(), OperatorId::None);
  for (const Operator* op : graph->operators()) {
    const OperatorId heir = heirs[slot(op->id)];
    const npu::OperatorEstimate& own = estimate[op->id];
    const bool fatal = own.placement.unit == npu::Unit::Unsupported;
    if (!own.placement.on_npu())
      cost.problems.push_back(
          {subgraph, heir, op->label(), own.placement.reason(), std::string(own.placement.fix), fatal});
    if (heir == OperatorId::None) continue;
    views::OperatorCost& total = result.operators[slot(heir)];
    if (own.cycles >= total.cycles) dearest[slot(heir)] = op->id;
    total.cycles += own.cycles;
    total.memory_bytes = std::max(total.memory_bytes, own.sram_bytes);
    if (!own.placement.on_npu()) total.place = fatal ? Place::Unsupported : Place::Cpu;
  }
  for (const npu::Step& step : estimate.timeline) {
    result.timeline.push_back({graph->has(step.op) ? heirs[slot(step.op)] : OperatorId::None, step.sram_bytes});
  }
  result.live_at = [whole, index, graph](int moment) {
    std::vector<views::Resident> residents;
    for (const npu::Resident& live : whole->graphs[index].live_at(moment)) {
      residents.push_back({npu::label_of(live, *graph), live.tensor, live.op, live.bytes});
    }
    return residents;
  };
  result.facts = [whole, index, graph, target, dearest](OperatorId id) {
    const OperatorId source = dearest.at(slot(id));
    return source == OperatorId::None ? Notes()
                                      : npu_facts(whole->graphs[index][source], *graph, target, whole->cycles);
  };
}

Notes npu_totals(const npu::Estimate& estimate, const npu::Target& target) {
  if (estimate.compiled) return {{"Commands", short_bytes(estimate.compiled->command_bytes)}};
  Notes facts{
      {"NPU time", fmt::format("{:.3g} ms, {} cycles", estimate.milliseconds, with_commas(estimate.cycles))},
      {"Operators",
       fmt::format("{} on the NPU, {} not", with_commas(estimate.npu_operators), with_commas(estimate.cpu_operators))},
      {"SRAM traffic", short_bytes(estimate.sram_traffic)},
      {target.external.name == "Dram" ? "DRAM traffic" : "Flash traffic", short_bytes(estimate.external_traffic)}};
  if (estimate.dram_arena_bytes > 0) facts.emplace_back("Arena in DRAM", short_bytes(estimate.dram_arena_bytes));
  return facts;
}

void add_npu(Cost& cost, const Model& priced, const npu::Target& target) {
  cost.target = npu::describe(target);
  const auto estimate = std::make_shared<const npu::Estimate>(npu::estimate(priced, target));
  if (estimate->compiled) cost.target = npu::describe(*estimate->compiled);
  cost.has_cycles = !estimate->compiled;
  cost.cycles = estimate->cycles;
  cost.milliseconds = estimate->milliseconds;
  cost.memory_bytes = estimate->sram_bytes;
  cost.flash_bytes = estimate->flash_bytes;
  cost.cpu_macs = estimate->cpu_macs;
  cost.hand_overs = estimate->hand_overs;
  cost.facts = npu_totals(*estimate, target);
  for (int subgraph = 0; subgraph < std::min(priced.graph_count(), cost.model->graph_count()); ++subgraph) {
    add_npu_graph(cost, estimate, priced, subgraph, target);
  }
}

std::string label_of(const Tensor& tensor) {
  return (tensor.name.empty() ? fmt::format("tensor {}", slot(tensor.id)) : tensor.name) + ", " + tensor.shape.text();
}

void add_micro_graph(Cost& cost, const Model& priced, int subgraph,
                     const std::vector<memory::UnsupportedOperator>& unsupported) {
  const std::shared_ptr<const Graph>& graph = priced.graphs[static_cast<std::size_t>(subgraph)];
  const OperatorIds heirs = heirs_of(*graph, cost.model->graph(subgraph));
  const auto live = std::make_shared<const memory::LiveMemory>(priced, subgraph);
  GraphCost& result = cost.graphs[static_cast<std::size_t>(subgraph)];
  for (const Operator* op : graph->operators()) {
    const views::Moment moment{heirs[slot(op->id)], live->bytes().at(result.timeline.size())};
    result.timeline.push_back(moment);
    if (moment.op != OperatorId::None) result.operators[slot(moment.op)].memory_bytes = moment.bytes;
  }
  for (const memory::UnsupportedOperator& refused :
       std::ranges::equal_range(unsupported, subgraph, {}, &memory::UnsupportedOperator::subgraph)) {
    const OperatorId heir = heirs[slot(refused.op)];
    cost.problems.push_back({subgraph, heir, (*graph)[refused.op].label(), refused.reason, {}, true});
    if (heir != OperatorId::None) result.operators[slot(heir)].place = Place::Unsupported;
  }
  result.live_at = [live, graph](int moment) {
    std::vector<views::Resident> residents;
    for (const memory::Lifetime& life : live->tensors_at(moment)) {
      residents.push_back({label_of((*graph)[life.tensor]), life.tensor, OperatorId::None, life.bytes});
    }
    return residents;
  };
}

void add_micro(Cost& cost, const Model& priced) {
  cost.target = "TFLite Micro, reference kernels, 64-bit host";
  const memory::MicroEstimate estimate = memory::estimate_micro(priced);
  cost.memory_bytes = estimate.host.needed();
  cost.reserved_bytes = estimate.host.tail;
  cost.flash_bytes = cost.work.weight_bytes;
  cost.facts = {{"Arena head", short_bytes(estimate.host.head)},
                {"Arena tail", short_bytes(estimate.host.tail)},
                {"On 32 bits", short_bytes(estimate.target.needed()) + " in all"},
                {"Faulty plan", estimate.plan_fault.value_or("")}};
  cost.code = joined(memory::resolver_lines(priced), "\n");
  for (int subgraph = 0; subgraph < std::min(priced.graph_count(), cost.model->graph_count()); ++subgraph) {
    add_micro_graph(cost, priced, subgraph, estimate.unsupported);
  }
}

}  // namespace

views::CostPointer price(const Snapshot& shown, const std::function<Snapshot()>& exported, const PassRequest& request) {
  auto cost = std::make_shared<Cost>();
  cost->model = shown;
  cost->on_npu = !targets_micro(request);
  cost->work = workload_of(*shown);
  for (const auto& graph : shown->graphs)
    cost->graphs.push_back(workload_costs(*graph, cost->on_npu ? Place::Npu : Place::Cpu));
  try {
    const Snapshot priced = exported();
    if (priced != shown) cost->work = workload_of(*priced);
    if (cost->on_npu) {
      add_npu(*cost, *priced, npu::make_target(request.target));
    } else {
      add_micro(*cost, *priced);
    }
  } catch (const Error& error) {
    cost->failure = error.what();
  }
  return cost;
}

}  // namespace passlens::app
