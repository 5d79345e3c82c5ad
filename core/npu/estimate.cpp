#include "npu/estimate.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

#include "ir/workload.h"
#include "npu/arrange.h"
#include "npu/inlining.h"
#include "npu/lowering.h"
#include "npu/occupancy.h"
#include "npu/pricing.h"

namespace passlens::npu {
namespace {

/// Adds without overflow, whatever sizes a file claims.
void accumulate(std::int64_t& total, double amount) {
  constexpr double kMost = 0x1p62;
  total = std::llround(std::min(static_cast<double>(total) + amount, kMost));
}

/// The estimate of one graph, which also adds to the totals of its model.
class GraphEstimator {
 public:
  GraphEstimator(const Graph& graph, const Target& target, Estimate& totals)
      : graph_(graph), target_(target), totals_(totals), operators_(graph.operators()) {
    result_.operators.resize(graph.operator_slots());
  }

  GraphEstimate run() && {
    const std::vector<bool> on_npu = place_operators();
    if (!totals_.compiled) {
      program_ = Lowering(graph_, target_, on_npu).run();
      bypass_copies(program_, target_);
      order_jobs(program_);
      fuse_jobs(program_, target_);
      group_cpu_jobs(program_);
      choose_layouts(program_, target_);
      schedule_ = schedule(program_, target_);
      const Occupancy sram(program_, schedule_, Bus::Sram);
      record_jobs(sram);
      record_timeline(sram);
      record_fusions();
    }
    return std::move(result_);
  }

 private:
  OperatorEstimate& entry(OperatorId id) { return result_.operators[slot(id)]; }

  std::vector<bool> place_operators() {
    std::vector<bool> on_npu(graph_.operator_slots());
    for (const Operator* op : operators_) {
      entry(op->id).placement = place(graph_, *op, target_);
      entry(op->id).macs = macs_of(graph_, *op);
      on_npu[slot(op->id)] = entry(op->id).placement.on_npu();
    }
    return on_npu;
  }

  /// The bytes of the job's constants that no earlier job has brought into flash.
  std::int64_t new_constants(const Job& job, const Plan& plan) {
    std::int64_t bytes = 0;
    const bool has_table = job.table_bytes > 0 || job.activation == Engine::Table;
    if (has_table) bytes += std::max<std::int64_t>(job.table_bytes, 32 * job.output.bits);
    if (job.weights && stored_weights_.insert(job.weights->statistics.get()).second)
      accumulate(bytes, ratio(plan.weights.bytes(), 1) / job.weights->share);
    for (const Operand* operand : program_.reads(job)) {
      const Buffer& buffer = program_[*operand];
      const bool in_command = job.on_npu() && buffer.shape.volume() == 1;
      if (buffer.is_constant && !in_command && stored_buffers_.insert(operand->buffer).second)
        bytes += buffer.plain_bytes();
    }
    return bytes;
  }

  void record_jobs(const Occupancy& sram) {
    std::vector<double> longest(graph_.operator_slots());
    int cascades = 0;
    for (JobId id = 0; id < program_.jobs.size(); ++id) {
      const Job& job = program_.jobs[id];
      const Plan& plan = schedule_[id];
      OperatorEstimate& op = entry(job.source);
      const std::int64_t constants = new_constants(job, plan);
      op.flash_bytes += constants;
      totals_.flash_bytes += constants;
      op.sram_bytes = std::max(op.sram_bytes, sram.during(id));
      program_.fused_into[slot(job.source)] = job.source;
      if (!job.on_npu()) continue;

      if (id == 0 || !program_.jobs[id - 1].on_npu()) ++totals_.hand_overs;
      if (plan.cascade == id) ++cascades;
      if (plan.cascade) op.cascade = cascades;
      const Buffer& result = program_[job.tail().output];
      if (result.writers.front() == id) op.rounding_bytes += result.bytes() - result.plain_bytes();

      const Price cost = price(program_, schedule_, id, target_);
      accumulate(op.cycles, cost.cycles);
      op.utilisation = std::min(ratio(op.macs, std::max<std::int64_t>(op.cycles, 1)) / target_.accelerator.macs, 1.0);
      accumulate(totals_.cycles, cost.cycles);
      accumulate(totals_.sram_traffic, cost.sram_traffic);
      accumulate(totals_.external_traffic, cost.external_traffic);
      if (cost.cycles > longest[slot(job.source)]) {
        longest[slot(job.source)] = cost.cycles;
        op.limit = cost.limit;
      }
    }
  }

  Resident resident_of(const Lease& lease) const {
    Resident resident{Resident::Content::Weights, TensorId::None, program_.jobs[lease.job].source, lease.bytes};
    resident.first = static_cast<int>(lease.first / 2);
    resident.last = static_cast<int>(std::min(lease.last / 2, result_.timeline.size() - 1));
    if (lease.buffers.empty()) return resident;
    const Buffer& buffer = program_.buffers[lease.buffers.front()];
    resident.tensor = buffer.tensor;
    resident.op = buffer.writers.empty() ? OperatorId::None : program_.jobs[buffer.writers.front()].source;
    resident.content = buffer.tensor == TensorId::None ? Resident::Content::Temporary
                       : lease.is_rolling              ? Resident::Content::Rows
                                                       : Resident::Content::Tensor;
    return resident;
  }

  /// Each step shows the fuller of its two moments.
  void record_timeline(const Occupancy& sram) {
    const std::vector<std::int64_t>& usage = sram.usage();
    std::vector<std::size_t> shown;
    for (JobId id = 0; id < program_.jobs.size(); ++id) {
      const std::size_t moment = sram.moment_of(id);
      if (moment / 2 < shown.size()) continue;
      shown.push_back(usage[moment + 1] > usage[moment] ? moment + 1 : moment);
      result_.timeline.push_back({program_.jobs[id].source, usage[shown.back()]});
    }
    if (shown.empty()) return;
    for (const Lease& lease : sram.leases()) {
      Resident resident = resident_of(lease);
      if (lease.first > shown[static_cast<std::size_t>(resident.first)]) ++resident.first;
      if (lease.last < shown[static_cast<std::size_t>(resident.last)]) --resident.last;
      if (resident.bytes > 0 && resident.first <= resident.last) result_.residents.push_back(resident);
    }
    const auto peak = std::max_element(result_.timeline.begin(), result_.timeline.end(),
                                       [](const Step& a, const Step& b) { return a.sram_bytes < b.sram_bytes; });
    result_.peak = static_cast<int>(peak - result_.timeline.begin());
    totals_.sram_bytes = std::max(totals_.sram_bytes, peak->sram_bytes);
    if (target_.dedicated_sram())
      totals_.dram_arena_bytes =
          std::max(totals_.dram_arena_bytes, Occupancy(program_, schedule_, Bus::External).peak());
  }

  /// Follows each fused operator to the one that has a job, which by now points to itself.
  void record_fusions() {
    constexpr int kLongestPath = 16;
    for (const Operator* op : operators_) {
      OperatorId bearer = op->id;
      for (int hops = 0; hops < kLongestPath && bearer != OperatorId::None; ++hops) {
        const OperatorId next = program_.fused_into[slot(bearer)];
        if (next == bearer) break;
        bearer = next;
      }
      OperatorEstimate& own = entry(op->id);
      // Vela drops what no output needs, so such an operator is no fallback.
      if (bearer == OperatorId::None && own.placement.unit == Unit::Cpu) own.placement = {};
      if (bearer == OperatorId::None || bearer == op->id) continue;
      own.fused_into = bearer;
      own.sram_bytes = entry(bearer).sram_bytes;
      own.cascade = entry(bearer).cascade;
    }
  }

  const Graph& graph_;
  const Target& target_;
  Estimate& totals_;
  std::vector<const Operator*> operators_;
  Program program_;
  Schedule schedule_;
  GraphEstimate result_;
  std::set<const WeightStatistics*> stored_weights_;
  std::set<BufferId> stored_buffers_;
};

void count_operators(Estimate& totals, const Graph& graph, const GraphEstimate& estimate) {
  for (const Operator* op : graph.operators()) {
    const OperatorEstimate& own = estimate[op->id];
    const bool on_npu = own.placement.on_npu();
    ++(on_npu ? totals.npu_operators : totals.cpu_operators);
    accumulate(on_npu ? totals.macs : totals.cpu_macs, ratio(own.macs, 1));
    if (own.placement.unit == Unit::Unsupported) ++totals.unsupported_operators;
  }
}

void add_graph(Estimate& totals, const Graph& graph, const Target& target) {
  const std::optional<Inlined> inlined = inline_fused(graph);
  GraphEstimate& estimate =
      totals.graphs.emplace_back(GraphEstimator(inlined ? inlined->graph : graph, target, totals).run());
  if (inlined) charge_owners(estimate, *inlined, graph);
  count_operators(totals, graph, estimate);
  totals.milliseconds = 1000 * ratio(totals.cycles, 1) / target.clock_hz;
}

}  // namespace

std::string_view limit_name(Limit limit, const Target& target) {
  switch (limit) {
    case Limit::Macs: return "MACs";
    case Limit::Output: return "output";
    case Limit::Sram: return "SRAM";
    case Limit::External: return target.external.name == "Dram" ? "DRAM" : "flash";
    case Limit::None: break;
  }
  return {};
}

std::vector<Resident> GraphEstimate::live_at(int step) const {
  std::vector<Resident> live;
  std::copy_if(residents.begin(), residents.end(), std::back_inserter(live),
               [&](const Resident& resident) { return resident.first <= step && step <= resident.last; });
  std::stable_sort(live.begin(), live.end(), [](const Resident& a, const Resident& b) { return a.bytes > b.bytes; });
  return live;
}

Estimate estimate(const Model& model, const Target& target) {
  Estimate totals;
  totals.compiled = read_compiled(model);
  for (const auto& graph : model.graphs) add_graph(totals, *graph, target);
  if (const auto& compiled = totals.compiled) {
    totals.sram_bytes = compiled->sram_bytes();
    totals.dram_arena_bytes = compiled->cache_bytes > 0 ? compiled->arena_bytes : 0;
    totals.flash_bytes = compiled->flash_bytes;
    totals.hand_overs = compiled->hand_overs;
  }
  return totals;
}

Estimate estimate(const Graph& graph, const Target& target) {
  Estimate totals;
  add_graph(totals, graph, target);
  return totals;
}

std::string label_of(const Resident& resident, const Graph& graph) {
  const std::string owner = resident.op == OperatorId::None ? "an input" : graph[resident.op].label();
  if (resident.content == Resident::Content::Weights) return "weights of " + owner;
  if (resident.content == Resident::Content::Temporary) return "temporary of " + owner;
  const std::string& name = graph[resident.tensor].name;
  return (resident.content == Resident::Content::Rows ? "rows of " : "") + (!name.empty() ? name
                                                                            : resident.op == OperatorId::None
                                                                                ? owner
                                                                                : "result of " + owner);
}

}  // namespace passlens::npu
