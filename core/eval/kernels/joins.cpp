// Operators that join tensors, or part them.
#include "eval/elements.h"
#include "eval/scaling.h"
#include "ir/views/layers.h"

namespace passlens::eval {
namespace {

/// An input in the output's quantisation, by the float arithmetic of LiteRT's uint8 kernel.
Elements read_rescaled(const Call& call, std::size_t index) {
  const Tensor& input = call.input(index);
  const Tensor& output = call.output();
  const bool is_rescaled = is_scaled(input) && is_scaled(output) && bits_of(output.type) >= 8 &&
                           !input.quantization.is_per_channel() && !same_encoding(input, output);
  if (!is_rescaled) return read_elements(call, index);
  const Scaling from = scaling_of(input);
  const Scaling to = scaling_of(output);
  const float factor = from.scale * (1 / to.scale);
  const float bias = static_cast<float>(-from.zero_point) * factor;
  const Array<const float> stored = call.read<float>(index);
  const auto results = call.make<std::int32_t>(std::ssize(stored));
  for (std::size_t at = 0; at < stored.size(); ++at) results[at] = to.store(rounded(stored[at] * factor + bias));
  const Constant data = encode<std::int32_t>(call.budget(), results, output.type);
  return {{data.storage(), data.bytes().data(), data.bytes().size()},
          static_cast<std::size_t>(bits_of(output.type) / 8)};
}

void join(Call& call) {
  if (fused_activation(call.op()) != Activation::None) throw Unsupported("runtimes refuse an activation fused into it");
  const Shape& shape = call.output().shape;
  const std::int64_t rows = size_between(shape, 0, shape.resolve(call.options().integer("axis")));
  const MutableElements to = make_elements(call, shape.elements());
  std::int64_t first = 0;
  for (std::size_t index = 0; index < call.count(); ++index) {
    const std::int64_t run = call.shape(index).elements() / rows;
    const Walk walk{{rows, shape.elements() / rows}, {run, 1}};
    scatter_strided(to.at(first), read_rescaled(call, index).at(0), walk, to.width);
    first += run;
  }
  write_elements(call, to);
}

void part(Call& call, std::size_t input, int axis) {
  const Shape& shape = call.shape(input);
  const std::int64_t rows = size_between(shape, 0, shape.resolve(axis));
  const Elements from = read_elements(call, input);
  std::int64_t first = 0;
  for (std::size_t index = 0; index < call.output_count(); ++index) {
    const std::int64_t run = call.elements(index) / rows;
    write_walk(call, from, {{rows, shape.elements() / rows}, {run, 1}}, first, index);
    first += run;
  }
}

const Kernels kKernels{
    {Kind::Concatenation, join},
    {Kind::TosaConcat, join},
    {Kind::Pack, join},
    {Kind::Unpack, [](Call& call) { part(call, 0, call.options().integer("axis")); }},
    {Kind::Split, [](Call& call) { part(call, 1, call.integer(0)); }},
    {Kind::SplitV, [](Call& call) { part(call, 0, call.integer(2)); }},
};

}  // namespace
}  // namespace passlens::eval
