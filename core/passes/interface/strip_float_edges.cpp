// float input -> QUANTIZE -> ... -> DEQUANTIZE -> float output   becomes   int8 input -> ... -> int8 output

#include "base/text.h"
#include "ir/describe.h"
#include "passes/interface/ports.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool has_one_scale(const Tensor& tensor) {
  return tensor.is_quantized() && tensor.quantization.scales.size() == 1;
}

bool quantize_alike(const Graph& graph, const Operator& a, const Operator& b) {
  return a.kind == Kind::Quantize && b.kind == Kind::Quantize && has_one_scale(graph[a.output()]) &&
         same_form(graph[a.output()], graph[b.output()]);
}

Claim claim_for(std::string_view side, const Tensor& integers) {
  return {.exactness = Exactness::Interface,
          .gain = fmt::format("the {} would be {}, and the CPU would not convert it", side, name_of(integers.type))};
}

void strip_input(Rewriter& rewriter, TensorId id) {
  const Tensor& input = rewriter.graph()[id];
  const Operator* quantize = is_float(input.type) ? common_reader(rewriter, id, quantize_alike) : nullptr;
  if (quantize == nullptr) return;
  const Tensor& integers = rewriter.graph()[quantize->output()];
  rewriter.rewrite(*quantize, claim_for("input", integers), [&](Edit& edit) {
    leave_readers_to_caller(edit, id);
    const IntegerRange range = range_of(integers.type);
    edit.tell_user(fmt::format("Input '{}' is now {} with {}: feed round(x / scale) + zero point, clamped to {}..{}.",
                               printable(input.name), name_of(integers.type), quantization_text(integers), range.lowest,
                               range.highest));
  });
}

void strip_output(Rewriter& rewriter, TensorId id) {
  const Graph& graph = rewriter.graph();
  const Operator* dequantize = graph.has(id) ? graph.producer(id) : nullptr;
  if (dequantize == nullptr || dequantize->kind != Kind::Dequantize || !has_one_scale(graph[dequantize->input()]))
    return;
  const Tensor& output = graph[id];
  const Tensor& integers = graph[dequantize->input()];
  if (!rewriter.require(graph.uses(id).empty(), *dequantize, "other operators read the float output") ||
      !rewriter.require(graph.producer(integers.id) != nullptr && !rewriter.is_visible(integers.id), *dequantize,
                        "the integers are already a constant, an input or an output")) {
    return;
  }
  rewriter.rewrite(*dequantize, claim_for("output", integers), [&](Edit& edit) {
    replace_port(edit, id, integers.id);
    edit.tell_user(fmt::format("Output '{}' is now {} with {}: its real value is (q - zero point) * scale.",
                               printable(output.name), name_of(integers.type), quantization_text(integers)));
  });
}

void strip_float_edges(Rewriter& rewriter) {
  if (!is_entry_point(rewriter)) return;
  for (const TensorId input : TensorIds(rewriter.graph().inputs)) strip_input(rewriter, input);
  for (const TensorId output : TensorIds(rewriter.graph().outputs())) strip_output(rewriter, output);
}

const Registration kPass({"strip-float-edges", "Take and give integers in place of float inputs and outputs",
                          strip_float_edges, Exactness::Interface});

}  // namespace
}  // namespace passlens::passes
