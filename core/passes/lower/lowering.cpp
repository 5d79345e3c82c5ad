#include "passes/lower/lowering.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "ir/fused.h"

namespace passlens::passes {
namespace {

/// Bodies nest, so a long chain is cut into pieces of this many operators.
constexpr int kMostFused = 8;

int fused_count(const Operator& op) {
  return op.kind == Kind::Fused ? op.attributes.integer("operators") : 1;
}

/// Copies a producer and its reader into a body, and lists the tensors at its boundary as the result's operands.
Operator fused(const Rewriter& rewriter, const Operator& producer, const Operator& reader) {
  const Graph& graph = rewriter.graph();
  Operator result{.kind = Kind::Fused, .outputs = producer.outputs};
  std::replace(result.outputs.begin(), result.outputs.end(), reader.input(), reader.output());

  Graph inner;
  TensorIds constants;
  std::map<TensorId, TensorId> copies{{TensorId::None, TensorId::None}};
  for (Operator op : {producer, reader}) {
    for (TensorId& id : op.inputs) {
      if (!copies.contains(id)) {
        copies[id] = inner.add(graph[id]);
        (graph[id].is_constant() ? constants : result.inputs).push_back(id);
        if (!graph[id].is_constant()) inner.inputs.push_back(copies[id]);
      }
      id = copies[id];
    }
    for (TensorId& id : op.outputs) id = copies[id] = inner.add(graph[id]);
    inner.add(std::move(op));
  }
  result.inputs.insert(result.inputs.end(), constants.begin(), constants.end());
  TensorIds outputs = result.outputs;
  for (TensorId& id : outputs) id = copies[id];
  inner.set_outputs(std::move(outputs));

  auto body = std::make_shared<FusedBody>();
  body->model = {.format = rewriter.format(), .graphs = {std::make_shared<const Graph>(std::move(inner))}};
  result.details = std::move(body);
  result.custom_name = fmt::format("{}+{}", producer.title(), reader.title());
  // The producer's options stay in sight; only the body is run.
  result.attributes = producer.attributes;
  result.attributes.set({"operators", std::int64_t{fused_count(producer) + 1}});
  if (!producer.attributes.find("written_as") && graph[reader.input()].shape != graph[reader.output()].shape) {
    result.attributes.set({"written_as", graph[reader.input()].shape.sizes()});
  }
  return result;
}

bool can_be_enclosed(const Graph& graph, const Operator& op) {
  const auto is_plain = [&](TensorId id) {
    return id == TensorId::None ||
           (graph[id].shape.is_static() && !graph[id].quantization.blocks && !graph[id].sparsity);
  };
  return is_pure(graph, op) && op.intermediates.empty() && std::all_of(op.inputs.begin(), op.inputs.end(), is_plain) &&
         std::all_of(op.outputs.begin(), op.outputs.end(), is_plain);
}

/// Made-up int32 values are small, and would all scale down to one result. So the check starts from narrow tensors.
void rely_on_wide_sources(Edit& edit, const Operator& op, int depth) {
  for (const TensorId id : op.inputs) {
    const Operator* source = edit.graph().producer(id);
    if (depth == 0 || !source || edit.graph()[id].type != DataType::Int32) continue;
    if (source->kind != Kind::TosaRescale) continue;
    edit.rely_on(*source);
    rely_on_wide_sources(edit, *source, depth - 1);
  }
}

}  // namespace

const npu::Target& npu_target(const Rewriter& rewriter) {
  static const npu::Target kDefault = npu::make_target();
  return rewriter.context().npu ? *rewriter.context().npu : kDefault;
}

npu::Placement placement_of(const Rewriter& rewriter, const Operator& op) {
  const bool is_for_npu =
      family_of(op.kind) == Family::Lowered && op.kind != Kind::AddMulAdd && op.kind != Kind::QuantizeDequantize;
  return is_for_npu ? npu::Placement() : npu::place(rewriter.graph(), op, npu_target(rewriter));
}

bool runs_on_npu(const Rewriter& rewriter, const Operator& op) {
  return placement_of(rewriter, op).on_npu();
}

bool set_note(Notes& notes, const std::string& label, const std::string& text) {
  const auto found = std::find_if(notes.begin(), notes.end(), [&](const auto& note) { return note.first == label; });
  if (found != notes.end()) return std::exchange(found->second, text) != text;
  notes.emplace_back(label, text);
  return true;
}

void annotate(Rewriter& rewriter, const Operator& op, const Notes& notes) {
  Operator noted = op;
  for (const auto& [label, text] : notes) set_note(noted.notes, label, text);
  if (noted.notes == op.notes) return;
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    edit.update(std::move(noted));
    edit.proved_by_structure();
  });
}

bool fuse_into_producer(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const Operator* producer = graph.producer(op.input());
  if (!rewriter.require(producer && runs_on_npu(rewriter, *producer), op, "no NPU operator writes its input") ||
      !rewriter.require_private(op.input(), op) ||
      !rewriter.require(can_be_enclosed(graph, *producer) && can_be_enclosed(graph, op), op,
                        "state, packed weights or a dynamic shape is involved") ||
      !rewriter.require(fused_count(*producer) < kMostFused, op, "its producer holds too many operators already")) {
    return false;
  }
  return rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    const Operator whole = fused(rewriter, *producer, op);
    rely_on_wide_sources(edit, *producer, 3);
    edit.remove(op);
    edit.replace(*producer, whole);
    Operator replaced = graph[producer->id];
    replaced.details = whole.details;
    edit.update(std::move(replaced));
  });
}

}  // namespace passlens::passes
