#include "ir/describe.h"

#include <fmt/core.h>

#include "base/text.h"
#include "ir/fused.h"
#include "ir/values.h"

namespace passlens {
namespace {

/// The roles of an operator's inputs, with commas between them.
std::string_view roles_of(Kind kind) {
  using enum Kind;
  switch (kind) {
    case Conv2D:
    case DepthwiseConv2D:
    case FullyConnected:
    case Conv3D:
    case UpscaledConv: return "input,weights,bias";
    case TosaConv2D:
    case TosaConv3D:
    case TosaDepthwiseConv2D:
    case TosaTransposeConv2D: return "input,weights,bias,input zero point,weight zero point";
    case TransposeConv:
    case Conv3DTranspose: return "output shape,weights,input,bias";
    case Reshape:
    case TosaReshape:
    case BroadcastTo: return "input,shape";
    case Transpose: return "input,permutation";
    case Pad:
    case PadV2:
    case MirrorPad:
    case TosaPad: return "input,padding,value";
    case Slice:
    case TosaSlice: return "input,begin,size";
    case StridedSlice: return "input,begin,end,strides";
    case Mean:
    case Sum:
    case ReduceProd:
    case ReduceMax:
    case ReduceMin:
    case ReduceAny:
    case ReduceAll:
    case ReverseV2: return "input,axes";
    case ArgMax:
    case ArgMin:
    case ExpandDims:
    case Cumsum: return "input,axis";
    case Split: return "axis,input";
    case SplitV: return "input,sizes,axis";
    case ResizeBilinear:
    case ResizeNearestNeighbor: return "input,size";
    case TosaResize: return "input,scale,offset,border";
    case Gather:
    case GatherNd:
    case TosaGather: return "values,indices";
    case EmbeddingLookup: return "indices,values";
    case Prelu: return "input,alpha";
    case Tile:
    case TosaTile: return "input,multiples";
    case SpaceToBatchNd: return "input,block,padding";
    case BatchToSpaceNd: return "input,block,crops";
    case Select:
    case SelectV2:
    case TosaSelect: return "condition,if true,if false";
    case Fill: return "shape,value";
    case Range: return "start,limit,step";
    case TopKV2: return "input,k";
    case OneHot: return "indices,depth,on,off";
    case DynamicUpdateSlice: return "input,update,begin";
    case AssignVariable: return "variable,value";
    case ReadVariable: return "variable";
    case Svdf: return "input,feature weights,time weights,bias,state";
    case Rnn:
    case UnidirectionalSequenceRnn: return "input,weights,recurrent weights,bias,state";
    case Lstm:
    case UnidirectionalSequenceLstm:
      return "input,input to input,input to forget,input to cell,input to output,recurrent to input,recurrent to "
             "forget,"
             "recurrent to cell,recurrent to output,cell to input,cell to forget,cell to output,input bias,forget bias,"
             "cell bias,output bias,projection,projection bias,output state,cell state,input norm,forget norm,cell "
             "norm,output norm";
    case TosaRescale: return "input,multiplier,shift,input zero point,output zero point";
    case TosaAvgPool2D:
    case TosaNegate: return "input,input zero point,output zero point";
    case TosaMatMul: return "a,b,a zero point,b zero point";
    case TosaMul: return ",,shift";
    case TosaTable:
    case LookUp: return "input,table";
    default: return "";
  }
}

void append_notes(std::string& text, const Notes& notes) {
  for (const auto& [label, remark] : notes) text += fmt::format("        {}: {}\n", label, printable(remark));
}

void append_tensor(std::string& text, const Graph& graph, std::string_view role, TensorId id) {
  if (id == TensorId::None) return;
  constexpr int kValuesShown = 8;
  const Tensor& tensor = graph[id];
  text += fmt::format("    {} %{} '{}' {}", role, slot(id), printable(tensor.name), form_text(tensor));
  if (const std::string quantization = quantization_text(tensor); !quantization.empty()) text += ", " + quantization;
  if (tensor.is_variable) text += ", variable";
  if (tensor.is_constant()) {
    const bool short_list = tensor.shape.elements() <= kValuesShown &&
                            std::cmp_equal(tensor.bytes(), tensor.data.size()) && !tensor.sparsity;
    const auto values = short_list ? constant_ints(graph, id) : std::nullopt;
    text += values ? fmt::format(" = [{}]", joined(*values)) : fmt::format(", constant {:016x}", tensor.data.hash());
  }
  text += '\n';
}

void append_operator(std::string& text, const Graph& graph, const Operator& op) {
  text += fmt::format("  {}\n", op.label());
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const std::string_view role = input_role(op, i);
    append_tensor(text, graph, role.empty() ? "input" : role, op.inputs[i]);
  }
  for (const TensorId output : op.outputs) {
    append_tensor(text, graph, "output", output);
    if (output != TensorId::None) append_notes(text, graph[output].notes);
  }
  for (const Attribute& option : op.attributes) text += fmt::format("    {} = {}\n", option.name, option.text());
  if (op.doubt) text += fmt::format("    left alone, because {}\n", op.doubt->reason);
  for (const auto& [label, remark] : op.notes) text += fmt::format("    {}: {}\n", label, printable(remark));
}

/// The role that a fused operator's operand has for its first reader in the body.
std::string_view role_in_body(const Graph& body, std::size_t input) {
  TensorIds operands = body.inputs;
  for (const Tensor* tensor : body.tensors()) {
    if (tensor->is_constant()) operands.push_back(tensor->id);
  }
  if (input >= operands.size()) return "";
  const Use& use = body.uses(operands[input]).front();
  return input_role(body[use.op], static_cast<std::size_t>(use.input));
}

}  // namespace

std::string form_text(const Tensor& tensor) {
  return fmt::format("{} {}", name_of(tensor.type), tensor.shape.text());
}

std::string quantization_text(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.blocks) return fmt::format("a scale for each block of {}", quantization.blocks->size);
  if (quantization.is_per_channel())
    return fmt::format("{} scales along axis {}", quantization.scales.size(), quantization.axis);
  if (quantization.empty()) return "";
  return fmt::format("scale {}, zero point {}", quantization.scale(), quantization.zero_point());
}

std::string_view input_role(const Operator& op, std::size_t input) {
  if (const Model* body = body_of(op)) return role_in_body(body->main(), input);
  std::string_view roles = roles_of(op.declared_kind());
  for (; input > 0; --input) {
    const std::size_t comma = roles.find(',');
    if (comma == std::string_view::npos) return "";
    roles.remove_prefix(comma + 1);
  }
  return roles.substr(0, roles.find(','));
}

std::string listing(const Model& model) {
  std::string text;
  for (int index = 0; index < model.graph_count(); ++index) {
    const Graph& graph = model.graph(index);
    text += fmt::format("subgraph {} '{}'\n", index, printable(graph.name));
    for (const TensorId input : graph.inputs) {
      append_tensor(text, graph, "takes", input);
      append_notes(text, graph[input].notes);
    }
    for (const TensorId output : graph.outputs()) append_tensor(text, graph, "gives", output);
    for (const Operator* op : graph.operators()) append_operator(text, graph, *op);
  }
  return text;
}

}  // namespace passlens
