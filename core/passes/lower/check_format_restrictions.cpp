//   tensor between NPU operators   =>   the same, noted "NHCWB16", or "NHWC" and why

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>
#include "ir/fused.h"
#include "ir/values.h"
#include "passes/lower/lowering.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kBrick = 16;

/// Whether parts laid side by side along the channels each start on a brick.
bool start_on_bricks(const Graph& graph, const TensorIds& parts, const Tensor& whole) {
  return whole.shape.rank() == 0 || std::all_of(parts.begin(), parts.end() - 1, [&](TensorId id) {
           const Shape& part = graph[id].shape;
           return part.rank() == 0 || part[-1] == whole.shape[-1] || part[-1] % kBrick == 0;
         });
}

bool is_dma(const Operator& op) {
  return leading_kind(op) == Kind::Copy && !op.attributes.find("offset");
}

bool writes_inside_brick(const Graph& graph, const Operator& op, const Tensor& tensor) {
  if (op.kind == Kind::Copy) return op.attributes.integers("offset").back() % kBrick != 0;
  const bool joins = op.kind == Kind::Pack || as_concatenation(graph, &op);
  if (op.kind == Kind::Pack && tensor.shape.resolve(op.attributes.integer("axis")) == tensor.shape.rank() - 1)
    return true;
  return joins && !start_on_bricks(graph, op.inputs, tensor);
}

bool reads_inside_brick(const Graph& graph, const Operator& op, const Tensor& tensor) {
  if (const auto slice = as_slice(graph, &op)) return !slice->begin.empty() && slice->begin.back() % kBrick != 0;
  return (op.kind == Kind::Split || op.kind == Kind::SplitV) && !start_on_bricks(graph, op.outputs, tensor);
}

/// Empty if the writer can produce bricks.
std::string_view objection_of_writer(const Graph& graph, const Operator& op, const Tensor& tensor) {
  if (is_dma(op)) return "is a DMA copy";
  if (has_trait(op.kind, kMemoryOnly) || op.attributes.find("written_as")) return "writes it in another shape";
  if (writes_inside_brick(graph, op, tensor)) return "writes at a channel that is not a multiple of 16";
  if (op.kind == Kind::ResizeBilinear && op.attributes.flag("half_pixel_centers")) return "writes it with strides";
  return {};
}

std::string_view objection_of_reader(const Rewriter& rewriter, const Operator& op, const Tensor& tensor) {
  const Graph& graph = rewriter.graph();
  if (is_dma(op)) return "is a DMA copy";
  if (has_trait(op.kind, kMemoryOnly)) return "reads it in another shape";
  if (op.kind == Kind::AssignVariable) return "stores it in a variable";
  if (reads_inside_brick(graph, op, tensor)) return "reads from a channel that is not a multiple of 16";
  const bool sums_linearly = tensor.type == DataType::Int32 || npu_target(rewriter).name() == "ethos-u65-512";
  if (info_of(leading_kind(op)).block == NpuBlock::ReduceSum && sums_linearly) return "sums only linear data here";
  return {};
}

/// `on_npu` is indexed by slot().
std::string format_of(const Rewriter& rewriter, const Tensor& tensor, const std::vector<bool>& on_npu) {
  const Graph& graph = rewriter.graph();
  const Operator* writer = graph.producer(tensor.id);
  if (tensor.is_variable) return "NHWC: it is a variable";
  if (!writer || rewriter.is_visible(tensor.id)) return "NHWC: it is a model input or output";
  const auto blame = [](const Operator& op, std::string_view why) {
    return fmt::format("NHWC: {} {}", op.label(), why);
  };
  if (!on_npu[slot(writer->id)]) return blame(*writer, "writes it off the NPU");
  if (const auto why = objection_of_writer(graph, *writer, tensor); !why.empty()) return blame(*writer, why);
  for (const Operator* reader : graph.consumers(tensor.id)) {
    if (!on_npu[slot(reader->id)]) return blame(*reader, "reads it off the NPU");
    if (const auto why = objection_of_reader(rewriter, *reader, tensor); !why.empty()) return blame(*reader, why);
  }
  return "NHCWB16";
}

void run(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::vector<bool> on_npu(graph.operator_slots());
  std::vector<bool> touches_npu(graph.tensor_slots());
  for (const Operator* op : graph.operators()) {
    if (!runs_on_npu(rewriter, *op)) continue;
    on_npu[slot(op->id)] = true;
    for (const TensorIds* ids : {&op->inputs, &op->outputs}) {
      for (const TensorId id : *ids) {
        if (id != TensorId::None && !stored_constant(graph, id)) touches_npu[slot(id)] = true;
      }
    }
  }
  rewriter.rewrite(nullptr, kLowering, [&](Edit& edit) {
    for (const Tensor* tensor : graph.tensors()) {
      if (!touches_npu[slot(tensor->id)]) continue;
      Tensor noted = *tensor;
      if (set_note(noted.notes, "NPU format", format_of(rewriter, *tensor, on_npu))) edit.update(std::move(noted));
    }
    edit.proved_by_structure();
  });
}

const Registration kPass({"check-format-restrictions",
                          "Note which tensors the NPU may keep in 16-channel bricks, and why not the others", run,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
