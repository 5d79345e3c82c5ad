#include "npu/placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/fused.h"
#include "npu/compiled.h"
#include "npu/operands.h"
#include "npu/rules.h"

namespace passlens::npu {
namespace {

bool contains(const std::vector<Kind>& kinds, Kind kind) {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

bool is_state_access(Kind kind) {
  return kind == Kind::VarHandle || kind == Kind::ReadVariable || kind == Kind::AssignVariable ||
         kind == Kind::CallOnce;
}

bool feeds(const Graph& graph, const Operator& op, Kind kind) {
  if (op.outputs.empty()) return false;
  const auto uses = graph.uses(op.output());
  return std::any_of(uses.begin(), uses.end(), [&](const Use& use) { return graph[use.op].kind == kind; });
}

bool gives_a_new_shape(const Graph& graph, const Operator& op) {
  return feeds(graph, op, Kind::Reshape) && graph.uses(op.output()).front().input == 1;
}

/// A pass that removes the operator altogether, whatever rule it breaks.
std::string_view removing_pass(const Graph& graph, const Operator& op) {
  const Operator* producer = graph.producer(op.input());
  const auto follows = [&](Kind kind) { return producer != nullptr && producer->kind == kind; };
  if (is_state_access(op.kind)) return "make-state-explicit";
  switch (op.kind) {
    case Kind::Quantize:
      if (follows(Kind::Cast)) return "remove-cast-before-quantize";
      if (follows(Kind::ReadVariable)) return "store-state-as-integers";
      return producer == nullptr && op.input() != TensorId::None && is_float(graph[op.input()].type)
                 ? "strip-float-edges"
                 : "";
    case Kind::Dequantize:
      if (feeds(graph, op, Kind::AssignVariable)) return "store-state-as-integers";
      return !op.outputs.empty() && graph.is_output(op.output()) ? "strip-float-edges" : "";
    case Kind::Cast: return feeds(graph, op, Kind::Quantize) ? "remove-cast-before-quantize" : "";
    case Kind::Gather:
      return op.input(1) != TensorId::None && graph[op.input(1)].is_constant() && follows(Kind::Reshape)
                 ? "fold-channel-shuffle"
                 : "";
    case Kind::Shape: return "freeze-shapes";
    case Kind::Fill: return follows(Kind::Pack) || follows(Kind::Shape) ? "freeze-shapes" : "";
    case Kind::Pack: return feeds(graph, op, Kind::Fill) || gives_a_new_shape(graph, op) ? "freeze-shapes" : "";
    default: return follows(Kind::Shape) ? "freeze-shapes" : "";
  }
}

Placement check_rules(const Graph& graph, const Operator& op, const Target& target) {
  const bool on_u85 = target.series() == Series::U85;
  const bool is_tosa = family_of(op.declared_kind()) == Family::Tosa;
  const Unit otherwise = is_tosa ? Unit::Unsupported : Unit::Cpu;
  if (op.doubt) return {otherwise, "an operator must agree with its operands", op.doubt->reason};
  if (!has_kernel(op.kind, on_u85)) {
    return {otherwise, "the NPU must have the operator",
            fmt::format(fmt::runtime(has_kernel(op.kind, true) ? "only an Ethos-U85 has {}" : "no Ethos-U has {}"),
                        op.title())};
  }

  Subject subject{graph, op, {}, on_u85};
  const TensorIds inputs = data_inputs(op);
  for (const TensorId id : inputs) subject.data.push_back(&graph[id]);
  for (const TensorId id : op.outputs) subject.data.push_back(&graph[id]);
  if ((inputs.empty() || op.outputs.empty()) && !(is_state_access(op.kind) && !subject.data.empty()))
    return {otherwise, "an operator must have an input and an output", "one is missing"};

  if (family_of(op.kind) == Family::Lowered) {
    std::string offence = checks::type_where(subject, is_float);
    return offence.empty() ? Placement{} : Placement{otherwise, "tensors must be integers", std::move(offence)};
  }
  for (const Rule& rule : is_tosa ? tosa_rules() : tflite_rules()) {
    if (rule.npus == (on_u85 ? Npus::U55 : Npus::U85)) continue;
    if (rule.kinds.empty() ? contains(rule.except, op.kind) : !contains(rule.kinds, op.kind)) continue;
    if (std::string offence = rule.offence(subject); !offence.empty())
      return {rule.stops_vela ? Unit::Unsupported : otherwise, rule.text, std::move(offence), rule.fix};
  }
  return {};
}

/// A variable moves to the NPU only with all its reads and writes.
Placement place_state(const Graph& graph, const Operator& op, const Target& target) {
  const Operator* handle = op.kind == Kind::VarHandle ? &op : graph.producer(op.input());
  if (handle == nullptr || handle->kind != Kind::VarHandle || handle->outputs.empty())
    return {Unit::Cpu, "a variable must come from VAR_HANDLE", "it comes from elsewhere"};
  for (const Use& use : graph.uses(handle->output())) {
    if (Placement placement = check_rules(graph, graph[use.op], target); !placement.on_npu()) return placement;
  }
  return {};
}

}  // namespace

std::string_view unit_name(Unit unit) {
  return unit == Unit::Npu ? "npu" : unit == Unit::Cpu ? "cpu" : "unsupported";
}

std::string Placement::reason() const {
  return on_npu() ? "" : fmt::format("{}, but {}", rule, value);
}

Placement place(const Graph& graph, const Operator& op, const Target& target) {
  if (is_command_stream(op)) return {};
  if (const Model* body = body_of(op)) {
    for (const Operator* inner : body->main().operators())
      if (Placement placement = place(body->main(), *inner, target); !placement.on_npu()) return placement;
    return {};
  }
  if (op.kind == Kind::SpaceToBatchNd || op.kind == Kind::BatchToSpaceNd) {
    const auto triple = dilated_triple(graph, op);
    if (triple && check_rules(graph, *triple->convolution, target).on_npu()) return {};
  }
  const bool is_variable = target.series() == Series::U85 && is_state_access(op.kind) && op.kind != Kind::CallOnce;
  Placement placement = is_variable ? place_state(graph, op, target) : check_rules(graph, op, target);
  if (placement.on_npu()) return placement;
  if (const std::string_view pass = removing_pass(graph, op); !pass.empty()) placement.fix = pass;
  return placement;
}

}  // namespace passlens::npu
