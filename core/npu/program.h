// What the NPU is really asked to do: a graph after the compiler's expansion and fusion, as jobs and buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "ir/records.h"
#include "npu/box.h"
#include "npu/target.h"

namespace passlens::npu {

/// The kinds of work that cost differently.
enum class Engine : std::uint8_t {
  Cpu,
  Convolution,
  Depthwise,
  MatMul,
  ReduceSum,
  Transpose,
  Resize,
  /// Rows moved by the DMA engine.
  Gather,
  // The pooling engine.
  MaxPool,
  AveragePool,
  /// Minimum, maximum or its index along the width.
  Reduce,
  Copy,
  Clamp,
  Table,
  // The elementwise engine.
  Add,
  Multiply,
  Divide,
  Elementwise,
};

constexpr bool is_pooling(Engine engine) {
  return engine >= Engine::MaxPool && engine <= Engine::Table;
}
constexpr bool is_elementwise(Engine engine) {
  return engine >= Engine::Add;
}
constexpr bool is_activation(Engine engine) {
  return engine == Engine::Clamp || engine == Engine::Table;
}
/// Whether each output element comes from the input elements at the same place.
constexpr bool is_pointwise(Engine engine) {
  return engine >= Engine::Copy;
}
/// Whether each output channel depends on one input channel.
constexpr bool keeps_channels_apart(Engine engine) {
  return engine == Engine::Depthwise || engine >= Engine::Resize;
}

/// The NPU takes a larger kernel in several passes of this height and width.
inline constexpr std::int64_t kKernelPass = 8;
/// Buffers start and end at multiples of this many bytes.
inline constexpr std::int64_t kAlignment = 16;

/// How a kernel moves over the input.
struct Sweep {
  /// The NPU can double the size of its input as it reads it.
  enum class Upscale : std::uint8_t { None, Repeat, Zeros };
  std::int64_t h = 1;
  std::int64_t w = 1;
  std::int64_t stride_h = 1;
  std::int64_t stride_w = 1;
  std::int64_t dilation_h = 1;
  std::int64_t dilation_w = 1;
  Upscale upscale = Upscale::None;

  std::int64_t area() const { return h * w; }
  std::int64_t span_h() const { return (h - 1) * dilation_h + 1; }
  std::int64_t span_w() const { return (w - 1) * dilation_w + 1; }
  std::int64_t scale() const { return upscale == Upscale::None ? 1 : 2; }
  std::int64_t input_size(std::int64_t outputs, std::int64_t stride, std::int64_t span) const {
    return divide_up((outputs - 1) * stride + span + (upscale == Upscale::Repeat ? 1 : 0), scale());
  }
  /// The rows of input that so many rows of output need.
  std::int64_t rows_for(std::int64_t rows) const { return input_size(rows, stride_h, span_h()); }

  bool operator==(const Sweep&) const = default;
};

/// Adds up `cost(kernel positions)` over the passes of at most `rows` by `columns` that cover a kernel.
template <typename Cost>
double sum_over_passes(const Sweep& sweep, std::int64_t rows, std::int64_t columns, Cost cost) {
  double sum = 0;
  for (const auto& [height, down] : {std::pair{rows, sweep.h / rows}, {sweep.h % rows, 1}}) {
    for (const auto& [width, across] : {std::pair{columns, sweep.w / columns}, {sweep.w % columns, 1}})
      if (height * width * down * across > 0) sum += ratio(down * across, 1) * cost(height * width);
  }
  return sum;
}

using BufferId = std::size_t;
using JobId = std::size_t;

struct Buffer {
  /// Any batch is folded into the height.
  Box shape;
  int bits = 8;
  bool is_unsigned = false;
  /// None for a value inside an expansion.
  TensorId tensor = TensorId::None;
  Bus bus = Bus::Sram;
  bool is_constant = false;
  bool is_input = false;
  bool is_output = false;
  /// It keeps its value between inferences.
  bool is_state = false;
  /// Another buffer that is the same memory: the value of some state before or after it is written.
  std::optional<BufferId> shares{};
  /// Plain NHWC rather than bricks of 16 channels.
  bool is_linear = false;
  std::vector<JobId> writers{};
  /// Once for each operand.
  std::vector<JobId> readers{};

  std::int64_t plain_bytes() const { return round_up(divide_up(shape.volume() * bits, 8), kAlignment); }
  std::int64_t bytes() const {
    return is_linear ? plain_bytes() : divide_up(shape.with_depth(round_up(shape.c, kBrick)).volume() * bits, 8);
  }
  /// Whether something outside the NPU's own sequence of jobs depends on its content.
  bool is_visible() const { return is_input || is_output || is_state || is_constant; }
};

/// How a job sees a buffer.
struct Operand {
  BufferId buffer = 0;
  Box whole;
  /// The part that one run of the job reads or writes.
  Box part;
  int bits = 8;
  bool is_slice = false;
  /// The part starts inside a brick, skips columns, or runs backwards, so it needs a linear buffer.
  bool breaks_bricks = false;
};

struct WeightStatistics;

struct Weights {
  std::shared_ptr<const WeightStatistics> statistics;
  /// The part of those weights that one run of the job uses.
  double share = 1;
  /// A fully connected layer, which never runs in strips.
  bool is_dense = false;
  /// Its repeats follow one another directly, so the weights can stay in SRAM between them.
  bool is_reused = true;
};

struct Job {
  Engine engine = Engine::Copy;
  OperatorId source = OperatorId::None;
  std::vector<Operand> inputs{};
  Operand output{};
  /// The other results of a CPU operator.
  std::vector<BufferId> more_outputs{};
  Sweep sweep{};
  std::optional<Weights> weights{};
  std::int64_t table_bytes = 0;
  /// How often it runs: once for each batch, group or step of a sequence.
  std::int64_t repeats = 1;
  /// A copy or clamp that changes the scale, and so cannot simply be left out or fused.
  bool rescales = false;
  /// A TOSA RESCALE, which the job before or after it may take over.
  bool is_tosa_rescale = false;
  /// It has to run even if nothing reads its result.
  bool has_effects = false;
  /// Its result is working memory, which stays in the arena even if there is a cache.
  bool writes_scratch = false;

  /// What its output unit does as well: Clamp, Table, or Copy for nothing.
  Engine activation = Engine::Copy;
  /// Bits of its result before that.
  int result_bits = 8;
  /// The shape of the result, if an Ethos-U85 transposes it while writing it.
  std::optional<Box> transposed{};
  /// The output's width and depth trade places, or its height and width, which halves an Ethos-U85's output rate.
  bool turns_rows = false;
  /// Elementwise jobs that an Ethos-U85 runs on this one's result without going through memory.
  std::vector<Job> chain{};

  bool on_npu() const { return engine != Engine::Cpu; }
  /// The last of the chain.
  const Job& tail() const { return chain.empty() ? *this : chain.back(); }
  Job& tail() { return chain.empty() ? *this : chain.back(); }
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Job> jobs;
  /// The graph's outputs, in order.
  std::vector<BufferId> outputs;
  /// By slot(OperatorId): the operator whose job does this one's work, or None.
  OperatorIds fused_into;

  const Buffer& operator[](const Operand& operand) const { return buffers[operand.buffer]; }
  Buffer& operator[](const Operand& operand) { return buffers[operand.buffer]; }
  /// The operand that has the output's shape and is not a constant, if there is one.
  const Operand& main_input(const Job& job) const;
  /// What the job and its chain read from memory.
  std::vector<const Operand*> reads(const Job& job) const;
  /// Rebuilds every buffer's writers and readers.
  void link();
};

/// Whether `operand`, an input of `job.chain[index]`, comes straight from the job before it.
bool is_chained(const Job& job, std::size_t index, const Operand& operand);

}  // namespace passlens::npu
