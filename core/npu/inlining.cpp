#include "npu/inlining.h"

#include <algorithm>
#include <vector>

#include "ir/fused.h"

namespace passlens::npu {
namespace {

void inline_body(Inlined& inlined, const Operator& fused, const Graph& body) {
  Graph& graph = inlined.graph;
  const OperatorId owner = inlined.owners[slot(fused.id)];
  const OperatorId before = graph.next(fused.id);
  TensorIds outer(body.tensor_slots(), TensorId::None);
  for (std::size_t index = 0; index < body.inputs.size(); ++index) outer[slot(body.inputs[index])] = fused.input(index);
  for (std::size_t index = 0; index < body.outputs().size(); ++index)
    outer[slot(body.outputs()[index])] = fused.output(index);
  graph.erase(fused.id);

  for (const Operator* inner : body.operators()) {
    Operator op = *inner;
    for (TensorIds* ids : {&op.inputs, &op.outputs, &op.intermediates}) {
      for (TensorId& id : *ids) {
        if (id == TensorId::None) continue;
        if (outer[slot(id)] == TensorId::None) outer[slot(id)] = graph.add(body[id]);
        id = outer[slot(id)];
      }
    }
    graph.add(std::move(op), before);
    inlined.owners.resize(graph.operator_slots(), owner);
  }
}

void add_part(OperatorEstimate& whole, const OperatorEstimate& part) {
  if (whole.placement.on_npu()) whole.placement = part.placement;
  if (part.cycles > whole.cycles) {
    whole.limit = part.limit;
    whole.utilisation = part.utilisation;
    whole.cascade = part.cascade;
  }
  whole.cycles += part.cycles;
  whole.macs += part.macs;
  whole.rounding_bytes += part.rounding_bytes;
  whole.flash_bytes += part.flash_bytes;
  whole.sram_bytes = std::max(whole.sram_bytes, part.sram_bytes);
}

}  // namespace

std::optional<Inlined> inline_fused(const Graph& graph) {
  const std::vector<const Operator*> operators = graph.operators();
  if (std::none_of(operators.begin(), operators.end(), [](const Operator* op) { return body_of(*op) != nullptr; }))
    return std::nullopt;

  Inlined inlined{graph, {}};
  for (std::size_t index = 0; index < graph.operator_slots(); ++index)
    inlined.owners.push_back(static_cast<OperatorId>(index));
  // New operators get higher ids, so bodies within bodies are reached too.
  for (std::size_t index = 0; index < inlined.owners.size(); ++index) {
    const auto id = static_cast<OperatorId>(index);
    if (!inlined.graph.has(id)) continue;
    const auto fused = inlined.graph.record(id);
    if (const Model* body = body_of(*fused)) inline_body(inlined, *fused, body->main());
  }
  return inlined;
}

void charge_owners(GraphEstimate& estimate, const Inlined& inlined, const Graph& original) {
  const auto to_owner = [&](OperatorId& id) { id = id == OperatorId::None ? id : inlined.owners[slot(id)]; };
  for (std::size_t index = original.operator_slots(); index < estimate.operators.size(); ++index)
    add_part(estimate.operators[slot(inlined.owners[index])], estimate.operators[index]);
  estimate.operators.resize(original.operator_slots());
  for (OperatorEstimate& op : estimate.operators) to_owner(op.fused_into);
  for (Step& step : estimate.timeline) to_owner(step.op);
  for (Resident& resident : estimate.residents) {
    to_owner(resident.op);
    if (resident.tensor == TensorId::None || original.has(resident.tensor)) continue;
    resident.tensor = TensorId::None;
    resident.content = Resident::Content::Temporary;
  }
}

}  // namespace passlens::npu
