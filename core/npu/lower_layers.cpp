// Convolutions, matrix products and pools.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "ir/views/layers.h"
#include "ir/views/movement.h"
#include "npu/lowering.h"
#include "npu/operands.h"
#include "npu/weights.h"

namespace passlens::npu {
namespace {

constexpr int kLargestStride = 3;

/// One image of a batch.
Operand image_of(const Operand& operand, std::int64_t batch) {
  return batch > 1 ? slice_of(operand, operand.part.with_height(divide_up(operand.part.h, batch))) : operand;
}

std::int64_t batch_of(const Lowering& lowering, TensorId id) {
  const Ints sizes = widened(lowering.sizes(id), 3);
  return product(std::span(sizes).first(sizes.size() - 3));
}

/// The NPU dilates by 2 at most; for more, zeros go into the kernel.
Sweep sweep_of(const Window& window) {
  constexpr std::int64_t kLargestKernel = 1 << 16;
  Sweep sweep{window.kernel[0], window.kernel[1],   window.stride[0],
              window.stride[1], window.dilation[0], window.dilation[1]};
  for (const auto& [size, dilation] : {std::pair{&sweep.h, &sweep.dilation_h}, {&sweep.w, &sweep.dilation_w}}) {
    const std::int64_t native = *dilation % 2 == 0 ? 2 : 1;
    *size = std::clamp<std::int64_t>((*size - 1) * (*dilation / native) + 1, 1, kLargestKernel);
    *dilation = native;
  }
  sweep.stride_h = std::clamp<std::int64_t>(sweep.stride_h, 1, kLargestKernel);
  sweep.stride_w = std::clamp<std::int64_t>(sweep.stride_w, 1, kLargestKernel);
  return sweep;
}

/// A stride that the NPU lacks makes one job of each output position.
void unroll_strides(Job& job, bool pads) {
  Sweep& sweep = job.sweep;
  if (std::max(sweep.stride_h, sweep.stride_w) <= kLargestStride || pads) return;
  if (job.output.part.area() > 1) {
    job.repeats *= job.output.part.area();
    job.inputs.front() =
        slice_of(job.inputs.front(), job.inputs.front().part.clipped_to({sweep.h, sweep.w, job.inputs.front().part.c}));
    job.output = slice_of(job.output, {1, 1, job.output.part.c});
  }
  sweep.stride_h = sweep.stride_w = 1;
}

/// The input of a PAD that the convolution can do by itself, or else its own input.
TensorId unpadded_input(Lowering& lowering, const Convolution& layer) {
  const Operator* pad = lowering.graph.producer(layer.input);
  if (layer.window.pads() || !lowering.on_npu(pad)) return layer.input;
  const auto padding = as_padding(lowering.graph, pad);
  const auto margins = padding ? padding->spatial() : std::nullopt;
  if (!margins || padding->fill != layer.input_zero_point ||
      !same_encoding(lowering.graph[padding->input], lowering.graph[layer.input]))
    return layer.input;
  for (const int axis : {0, 1}) {
    const Margin& margin = margins->at(static_cast<std::size_t>(axis));
    if (std::max(margin.before, margin.after) >= layer.window.extent(axis)) return layer.input;
  }
  lowering.absorb(*pad);
  return padding->input;
}

/// [batch, rows, inner] by [batch, inner, columns]. The NPU wants the right operand with its rows contiguous.
void add_matrix_product(Lowering& lowering, Operand left, Operand right, bool right_is_transposed,
                        const Operand& output) {
  const Box result = output.part;
  const std::int64_t inner = left.part.c;
  const Box columns{right.part.h, result.c, inner};
  if (!right_is_transposed) right = lowering.compute(Engine::Transpose, {right}, columns, right.bits);
  if (lowering.on_u85()) {
    lowering
        .add(Engine::MatMul, {image_of(left, left.part.h), image_of(right, right.part.h)}, image_of(output, result.h))
        .repeats = result.h;
    return;
  }
  // The other NPUs multiply and sum for one column at a time.
  const JobId first = lowering.job_count();
  const Box rows{result.h, result.w, inner};
  Job& multiply =
      lowering.add(Engine::Multiply, {left, slice_of(right, {right.part.h, 1, inner})}, lowering.temporary(rows, 32));
  // Vela charges a byte for each product.
  multiply.output.bits = 8;
  multiply.output.breaks_bricks = true;
  multiply.writes_scratch = true;
  const Operand products = multiply.output;
  lowering.add(Engine::ReduceSum, {products}, slice_of(output, result.with_depth(1), 1));
  lowering.repeat_from(first, result.c);
}

void lower_matmul(Lowering& lowering, const Operator& op) {
  Operand left = lowering.whole(op.input(0));
  if (op.attributes.flag("adj_x"))
    left = lowering.compute(Engine::Transpose, {left}, {left.part.h, left.part.c, left.part.w}, left.bits);
  add_matrix_product(lowering, left, lowering.whole(op.input(1)), op.attributes.flag("adj_y"),
                     lowering.whole(op.output()));
}

/// The rows of a batch become an image that is about square.
Box as_image(std::int64_t rows, std::int64_t depth) {
  std::int64_t height =
      std::min(static_cast<std::int64_t>(std::sqrt(ratio(rows, 1))), rows / std::max<std::int64_t>(rows / 16, 1));
  while (rows % height != 0) --height;
  return {height, rows / height, depth};
}

Weights weights_of(const Lowering& lowering, TensorId id) {
  const Tensor* stored = constant_behind(lowering.graph, id);
  return {stored != nullptr ? statistics_of(*stored) : uniform_statistics(lowering.graph[id].shape.elements())};
}

void lower_dense(Lowering& lowering, const Convolution& layer, const Operand& output) {
  const Operand input = lowering.whole(layer.input);
  const std::int64_t depth = std::max(layer.input_channels, 1);
  const std::int64_t channels = std::max(layer.output_channels, 1);
  const std::int64_t rows = divide_up(input.part.volume(), depth);
  if (!lowering.graph[layer.weights].is_constant()) {
    add_matrix_product(lowering, reshaped(input, {1, rows, depth}), lowering.whole(layer.weights), true,
                       reshaped(output, {1, rows, channels}));
    return;
  }
  Job& job = lowering.add(Engine::Convolution, {reshaped(input, as_image(rows, depth))},
                          reshaped(output, as_image(rows, channels)));
  job.weights = weights_of(lowering, layer.weights);
  job.weights->is_dense = true;
}

/// The older NPUs put zeros between the inputs. An Ethos-U85 runs one small convolution for each position within the
/// stride, writing every so many outputs; Vela prices each by the area that its outputs span.
void transpose_convolution(Lowering& lowering, Job& job) {
  const Sweep full = job.sweep;
  job.sweep.stride_h = job.sweep.stride_w = 1;
  if (full.stride_h * full.stride_w == 1) return;
  if (!lowering.on_u85()) {
    job.sweep.upscale = Sweep::Upscale::Zeros;
    return;
  }
  job.output = slice_of(job.output, job.output.part, 1);
  const Job pattern = job;
  // Along each axis, the first positions get one more cell of the kernel than the others.
  const auto phases = [](std::int64_t size, std::int64_t stride) {
    return std::array{std::pair{size / stride + 1, size % stride}, std::pair{size / stride, stride - size % stride}};
  };
  bool is_first = true;
  for (const auto& [height, down] : phases(full.h, full.stride_h)) {
    for (const auto& [width, across] : phases(full.w, full.stride_w)) {
      if (down * across == 0) continue;
      Job& phase = is_first ? job : lowering.add(pattern.engine, {}, pattern.output);
      is_first = false;
      phase = pattern;
      phase.sweep = {std::max<std::int64_t>(height, 1), std::max<std::int64_t>(width, 1)};
      phase.repeats =
          product(std::array{static_cast<int>(pattern.repeats), static_cast<int>(down), static_cast<int>(across)});
      phase.weights = {pattern.weights->statistics, ratio(phase.sweep.area(), full.area()), false, false};
    }
  }
}

/// Each of `parts` runs makes its share of the channels.
void share_channels(Job& job, std::int64_t parts) {
  job.output =
      slice_of(job.output, job.output.part.with_depth(divide_up(job.output.part.c, parts)), job.output.part.c / parts);
  job.repeats *= parts;
  job.weights->share = ratio(1, parts);
  job.weights->is_reused = false;
}

void lower_convolution(Lowering& lowering, Convolution layer, const Operand& output) {
  using Form = Convolution::Form;
  const std::int64_t batch = batch_of(lowering, layer.input);
  const Operand input = lowering.whole(layer.form == Form::Transposed ? layer.input : unpadded_input(lowering, layer));
  const std::int64_t depth = input.part.c;
  const bool one_to_one = layer.groups == depth && layer.output_channels == depth;
  const bool depthwise =
      (layer.form == Form::Depthwise && (depth > 1 || output.part.c == 1)) || (depth > 1 && one_to_one);
  // Several outputs for each channel are made one after the other, and then interleaved.
  const std::int64_t multiplier = depthwise ? divide_up(output.part.c, depth) : 1;
  const Operand planes = multiplier > 1 ? lowering.temporary_like(output) : output;

  Job& job = lowering.add(depthwise ? Engine::Depthwise : Engine::Convolution, {image_of(input, batch)},
                          image_of(planes, batch));
  job.sweep = sweep_of(layer.window);
  job.repeats = batch;
  job.weights = weights_of(lowering, layer.weights);
  if (layer.form == Form::Transposed) {
    transpose_convolution(lowering, job);
  } else if (multiplier > 1) {
    share_channels(job, multiplier);
    add_transpose(lowering, planes,
                  {static_cast<int>(multiplier), static_cast<int>(output.part.area()), static_cast<int>(depth)},
                  {1, 2, 0}, output);
  } else if (!depthwise && layer.form == Form::Plain && layer.groups > 1) {
    const std::int64_t channels = divide_up(depth, layer.groups);
    job.inputs.front() = slice_of(job.inputs.front(), job.inputs.front().part.with_depth(channels), channels);
    share_channels(job, layer.groups);
  } else if (!depthwise) {
    unroll_strides(job, layer.window.pads());
  }
}

void lower_pool(Lowering& lowering, const Pool& pool, const Operand& output) {
  const std::int64_t batch = batch_of(lowering, pool.input);
  Job& job = lowering.add(pool.form == Pool::Form::Max ? Engine::MaxPool : Engine::AveragePool,
                          {image_of(lowering.whole(pool.input), batch)}, image_of(output, batch));
  job.sweep = sweep_of(pool.window);
  job.repeats = batch;
  unroll_strides(job, pool.window.pads());
}

void lower_upscaled_convolution(Lowering& lowering, const Operator& op) {
  const Ints kernel = widened(lowering.sizes(op.input(1)), 4);
  const Ints upscale = widened(op.attributes.integers("upscale"), 2);
  const Operand output = lowering.result(op);
  lower_convolution(lowering,
                    {.form = Convolution::Form::Transposed,
                     .input = op.input(),
                     .weights = op.input(1),
                     .window = {{kernel[1], kernel[2]}, {upscale[0], upscale[1]}}},
                    output);
  lowering.finish(op, output);
}

/// A 2-D convolution for each plane of the output and of the kernel.
void lower_convolution_3d(Lowering& lowering, const Operator& op) {
  const Ints kernel = widened(lowering.sizes(op.input(1)), 5);
  const Ints stride = widened(op.attributes.integers("stride"), 3);
  const std::int64_t planes = batch_of(lowering, op.output());
  const Operand input = image_of(lowering.whole(op.input()), batch_of(lowering, op.input()));
  Job& job = lowering.add(Engine::Convolution, {input}, image_of(lowering.whole(op.output()), planes));
  job.sweep = sweep_of({{kernel[2], kernel[3]}, {stride[1], stride[2]}});
  job.repeats = planes * std::max(kernel[1], 1);
  job.weights = weights_of(lowering, op.input(1));
  job.weights->share = ratio(1, std::max(kernel[1], 1));
}

}  // namespace

bool lower_layer(Lowering& lowering, const Operator& op) {
  const Graph& graph = lowering.graph;
  switch (op.kind) {
    case Kind::BatchMatMul:
    case Kind::TosaMatMul: lower_matmul(lowering, op); return true;
    case Kind::UpscaledConv: lower_upscaled_convolution(lowering, op); return true;
    case Kind::TosaConv3D: lower_convolution_3d(lowering, op); return true;
    case Kind::UnidirectionalSequenceLstm: lower_lstm(lowering, op); return true;
    // These are part of the convolution between them.
    case Kind::SpaceToBatchNd:
    case Kind::BatchToSpaceNd: return true;
    default: break;
  }
  auto layer = as_convolution(graph, &op);
  const auto pool = layer ? std::nullopt : as_pool(graph, &op);
  if (!layer && !pool) return false;

  if (const auto triple = dilated_triple(graph, op); layer && triple) {
    lowering.absorb(*triple->split);
    lowering.absorb(*triple->merge);
    layer->input = triple->split->input();
    layer->window.dilation = {triple->dilation[0], triple->dilation[1]};
    lower_convolution(lowering, *layer, lowering.whole(triple->merge->output()));
    return true;
  }
  const Operand output = lowering.result(op);
  if (pool)
    lower_pool(lowering, *pool, output);
  else if (layer->form == Convolution::Form::Dense)
    lower_dense(lowering, *layer, output);
  else
    lower_convolution(lowering, *layer, output);
  lowering.finish(op, output);
  return true;
}

}  // namespace passlens::npu
