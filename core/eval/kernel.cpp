#include "eval/kernel.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "eval/strided.h"
#include "ir/shape_inference.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

struct KernelTable {
  std::unordered_map<Kind, Kernel> builtin;
  std::unordered_map<std::string_view, Kernel> custom;
};

KernelTable& kernel_table() {
  static KernelTable table;
  return table;
}

/// Weights with a scale, and perhaps a zero point, for each run of elements along the last axis.
Array<const float> dequantize_blocks(const Call& call, const Tensor& weights) {
  const Quantization::Blocks& blocks = *weights.quantization.blocks;
  const Array<const float> stored = decode<float>(call.budget(), weights);
  const Array<const float> scales = decode<float>(call.budget(), call.graph()[blocks.scales]);
  Array<const float> zero_points;
  if (blocks.zero_points != TensorId::None)
    zero_points = decode<float>(call.budget(), call.graph()[blocks.zero_points]);
  if (blocks.size < 1 || scales.size() * blocks.size != stored.size() ||
      (!zero_points.empty() && zero_points.size() != scales.size())) {
    fail("{} scales for blocks of {} do not cover {}", scales.size(), blocks.size, weights.shape.text());
  }
  const Array<float> reals = call.make<float>(std::ssize(stored));
  for (std::size_t block = 0, index = 0; block < scales.size(); ++block) {
    const float zero_point = zero_points.empty() ? 0 : zero_points[block];
    for (int step = 0; step < blocks.size; ++step, ++index) reals[index] = (stored[index] - zero_point) * scales[block];
  }
  return reals;
}

}  // namespace

Kernel kernel_for(const Operator& op) {
  const auto& [builtin, custom] = kernel_table();
  if (const auto found = builtin.find(op.declared_kind()); found != builtin.end()) return found->second;
  const auto found = custom.find(op.custom_name);
  if (op.declared_kind() == Kind::Custom && found != custom.end()) return found->second;
  throw Unsupported(fmt::format("there is no kernel for {}", op.label()));
}

Kernels::Kernels(std::initializer_list<std::pair<Kind, Kernel>> kernels) {
  kernel_table().builtin.insert(kernels.begin(), kernels.end());
}

Kernels::Kernels(std::string_view name, Kernel kernel) {
  kernel_table().custom.emplace(name, kernel);
}

Call::Call(const Graph& graph, const Operator& op, std::span<const Tensor* const> inputs, Budget& budget,
           Runtime* runtime)
    : Operands(op, inputs), graph_(graph), inputs_(inputs), budget_(budget), runtime_(runtime) {}

Runtime& Call::runtime() const {
  if (runtime_ == nullptr) throw Unsupported("it cannot run apart from its model");
  return *runtime_;
}

void Call::refuse_types() const {
  std::vector<std::string> types;
  for (const Tensor* value : inputs_.first(std::min<std::size_t>(count(), 3))) {
    if (value != nullptr) types.emplace_back(name_of(value->type));
  }
  throw Unsupported(fmt::format("there is no kernel from {} to {}", joined(types), name_of(output().type)));
}

Array<const float> Call::read_real(std::size_t index) const {
  const Tensor& value = input(index);
  if (!value.is_quantized() || value.shape.elements() == 0) return read<float>(index);
  if (value.quantization.blocks) return dequantize_blocks(*this, value);
  const Array<const float> stored = read<float>(index);
  const Array<float> reals = make<float>(std::ssize(stored));
  std::size_t channels = 1;
  std::size_t run = stored.size();
  if (value.quantization.is_per_channel()) {
    channels = value.shape[channel_axis(value)];
    run = strides_of(value.shape)[channel_axis(value)];
  }
  for (std::size_t start = 0, channel = 0; start < stored.size(); start += run) {
    const float scale = value.quantization.scale(channel);
    const auto zero_point = static_cast<float>(value.quantization.zero_point(channel));
    for (std::size_t at = start; at < start + run; ++at) reals[at] = (stored[at] - zero_point) * scale;
    if (++channel == channels) channel = 0;
  }
  return reals;
}

const Tensor& Call::output(std::size_t index) const {
  if (index >= outputs_.size()) fail("output {} is missing", index);
  return outputs_[index];
}

void Call::set_shape(std::size_t index, Shape shape) {
  output(index);
  budget_.spend(static_cast<double>(shape.elements()) * Budget::kElementWork);
  outputs_[index].shape = std::move(shape);
}

void Call::write(Constant data, std::size_t index) {
  if (std::cmp_less(data.size(), output(index).bytes())) fail("the result does not fill output {}", index);
  outputs_[index].data = std::move(data);
}

void Call::forward(const Tensor& value, std::size_t index) {
  if (value.type != output(index).type) {
    fail("output {} is {}, not {}", index, name_of(output(index).type), name_of(value.type));
  }
  outputs_[index].shape = value.shape;
  outputs_[index].data = value.data;
}

void Call::repeat(void* to, const void* from, const Shape& shape, std::size_t width) const {
  gather_strided(to, from, broadcast_walk(shape, output().shape), width);
}

std::vector<Tensor> Call::execute() {
  const Kernel kernel = kernel_for(op());
  outputs_.reserve(op().outputs.size());
  for (const TensorId id : op().outputs) {
    const Tensor& form = graph_[id];
    outputs_.push_back({id, form.name, form.type, form.shape.frozen(), form.quantization});
  }
  if (std::optional<std::vector<Shape>> shapes = infer_shapes(op(), inputs_)) {
    if (shapes->size() != outputs_.size()) fail("it has {} outputs, not {}", outputs_.size(), shapes->size());
    for (std::size_t index = 0; index < outputs_.size(); ++index) set_shape(index, std::move((*shapes)[index]));
    // Kernels may then assume that no axis of their output is empty.
    const bool is_empty =
        std::ranges::all_of(outputs_, [](const Tensor& value) { return value.shape.elements() == 0; });
    if (is_empty) {
      for (Tensor& value : outputs_) value.data = Constant(Bytes());
      return std::move(outputs_);
    }
  }
  kernel(*this);
  for (const Tensor& value : outputs_) {
    if (!value.data) fail("it does not compute its output '{}'", printable(value.name));
  }
  return std::move(outputs_);
}

}  // namespace passlens::eval
