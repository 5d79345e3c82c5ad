// Lowered kinds that stand for several ordinary operators, or for a part of one.
#include <algorithm>
#include <cmath>
#include <vector>

#include "eval/elements.h"
#include "ir/fused.h"
#include "ir/shape_inference.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

/// Runs an ordinary operator whose one result has the type and quantisation of `form`.
Tensor run_inner(Call& call, Operator op, std::initializer_list<const Tensor*> operands, const Tensor& form) {
  Graph graph;
  op.outputs = {graph.add(Tensor{.type = form.type, .quantization = form.quantization})};
  return Call(graph, op, operands, call.budget(), nullptr).execute().at(0);
}

void add_mul_add(Call& call) {
  const auto inner_form = [&](std::size_t index) {
    Tensor form{.type = call.output().type};
    if (const Attribute* scales = call.options().find("inner_scales")) {
      form.quantization =
          Quantization::uniform(static_cast<float>(std::get<std::vector<double>>(scales->value).at(index)),
                                call.options().integers("inner_zero_points").at(index));
    }
    return form;
  };
  const Tensor sum = run_inner(call, {.kind = Kind::Add}, {&call.input(0), &call.input(1)}, inner_form(0));
  const Tensor product = run_inner(call, {.kind = Kind::Mul}, {&sum, &call.input(2)}, inner_form(1));
  const Operator last{.kind = Kind::Add, .attributes = call.options()};
  call.forward(run_inner(call, last, {&product, &call.input(3)}, call.output()));
  if (call.output_count() > 1) call.forward(sum, 1);
}

void quantize_dequantize(Call& call) {
  const auto low = static_cast<float>(call.options().real("min"));
  const auto high = static_cast<float>(call.options().real("max"));
  const auto scale = static_cast<float>(call.options().real("scale"));
  call.map<float>([=](float x) { return std::round((std::min(std::max(x, low), high) - low) / scale) * scale + low; });
}

/// The first input with real zeros between its rows and between its columns.
Tensor upscaled_input(Call& call) {
  const Ints upscale = call.options().integers("upscale");
  Tensor spread = call.input();
  for (const int axis : {1, 2})
    spread.shape = spread.shape.with(axis, (spread.shape[axis] - 1) * upscale.at(axis - 1) + 1);
  const std::vector<std::int64_t> strides = strides_of(spread.shape);
  Walk walk;
  for (int axis = 0; axis < 4; ++axis) {
    walk.push_back({call.shape()[axis], strides[axis] * (axis == 1 || axis == 2 ? upscale[axis - 1] : 1)});
  }
  const Array<float> cells = call.make<float>(spread.shape.elements());
  std::fill(cells.begin(), cells.end(),
            spread.is_quantized() ? static_cast<float>(spread.quantization.zero_point()) : 0);
  scatter_strided(cells.data(), call.read<float>().data(), walk, sizeof(float));
  spread.data = make_constant(spread.type, spread.shape, std::span<const float>(cells)).data;
  return spread;
}

void upscaled_convolution(Call& call) {
  Operator plain{.kind = Kind::Conv2D, .attributes = call.options()};
  plain.attributes.set({"padding", Symbol{"EXPLICIT"}});
  plain.attributes.set({"stride_h", 1});
  plain.attributes.set({"stride_w", 1});
  const Tensor input = upscaled_input(call);
  call.forward(run_inner(call, plain, {&input, &call.input(1), call.find(2)}, call.output()));
}

void copy(Call& call) {
  const Elements part = read_elements(call);
  const MutableElements whole = filled_elements(call, call.elements(), zero_element(call));
  if (call.find(1)) copy_elements(whole, 0, read_elements(call, 1), 0, call.elements());
  if (!call.options().find("offset")) {
    copy_elements(whole, 0, part, 0, call.elements());
  } else if (call.shape().elements() > 0) {
    const Ints offset = call.options().integers("offset");
    const std::vector<std::int64_t> strides = strides_of(call.output().shape);
    Walk walk;
    std::int64_t first = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      walk.push_back({call.shape().sizes()[axis], strides[axis]});
      first += offset[axis] * strides[axis];
    }
    scatter_strided(whole.at(first), part.at(0), walk, whole.width);
  }
  write_elements(call, whole);
}

void fused(Call& call) {
  const Graph& graph = body_of(call.op())->main();
  std::vector<Tensor> values(graph.tensor_slots());
  for (std::size_t index = 0; index < graph.inputs.size(); ++index)
    values[slot(graph.inputs[index])] = call.input(index);
  for (const Operator* op : graph.operators()) {
    std::vector<const Tensor*> operands = operands_of(graph, *op);
    for (const Tensor*& operand : operands) {
      if (operand && !operand->is_constant()) operand = &values[slot(operand->id)];
    }
    for (Tensor& result : Call(graph, *op, operands, call.budget(), nullptr).execute()) {
      const TensorId id = result.id;
      values[slot(id)] = std::move(result);
    }
  }
  for (std::size_t index = 0; index < call.output_count(); ++index)
    call.forward(values[slot(graph.outputs()[index])], index);
}

const Kernels kKernels{
    {Kind::AddMulAdd, add_mul_add},
    {Kind::QuantizeDequantize, quantize_dequantize},
    {Kind::UpscaledConv, upscaled_convolution},
    {Kind::Copy, copy},
    {Kind::Fused, fused},
};

}  // namespace
}  // namespace passlens::eval
