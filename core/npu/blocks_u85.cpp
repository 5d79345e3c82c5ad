// Blocks on the Ethos-U85.
#include <algorithm>
#include <cmath>
#include <limits>

#include "npu/block_search.h"
#include "npu/hardware.h"

namespace passlens::npu {
namespace {

constexpr Box kLargestBlock{128, 128, 1024};
constexpr std::int64_t kChainingSlots = 6;

/// Whether fewer multipliers idle with 16 channels of five kernel positions than with 64 channels of one.
bool kernel_first_is_fuller(const BlockQuery& query) {
  const std::int64_t factor = query.sparse ? 2 : 1;
  const std::int64_t positions = query.sweep.area();
  const std::int64_t steps = round_down(positions, 5 * factor) + std::max(positions % (5 * factor), 2 * factor);
  return ratio(round_up(query.input.c, 16), 1) * ratio(steps, positions) <=
         ratio(round_up(query.input.c, 64 * factor), 1);
}

bool serves(MicroBlock::Use use, const BlockQuery& query, bool kernel_first) {
  using enum MicroBlock::Use;
  if (is_elementwise(query.engine) || use == Any) return true;
  if (use == Matrix) return query.engine == Engine::Convolution || query.engine == Engine::MatMul;
  if (use == NoMatrix) return query.engine != Engine::MatMul;
  if (query.engine == Engine::Resize) return true;
  // 32-bit data is moved as if it were 8-bit.
  const bool as_8_bit = query.input_bits == 8 || (query.input_bits >= 32 && query.engine != Engine::Reduce);
  if (as_8_bit && (query.engine == Engine::Depthwise || is_pooling(query.engine) || query.engine == Engine::Transpose))
    return use == PerChannel;
  return use == Dense ||
         (query.engine == Engine::Convolution && query.input_bits == 16 && query.sweep.area() == 1 && !kernel_first);
}

const MicroBlock& least_wasteful(const U85Core& core, const BlockQuery& query, bool kernel_first) {
  const auto covered = [&](const MicroBlock& block) {
    return serves(block.use, query, kernel_first) ? query.output.rounded_to(block.shape).volume()
                                                  : std::numeric_limits<std::int64_t>::max();
  };
  return *std::min_element(core.micro_blocks.begin(), core.micro_blocks.end(),
                           [&](const MicroBlock& a, const MicroBlock& b) { return covered(a) < covered(b); });
}

/// The largest tile up to `most` that leaves the fullest last tile of `size`.
std::int64_t even_tile(std::int64_t size, std::int64_t most, std::int64_t unit) {
  if (size % most == 0) return most;
  return std::max(round_up(size / (size / most + 1), unit), unit);
}

class Chooser {
 public:
  Chooser(const BlockQuery& query, const U85Core& core)
      : query_(query),
        core_(core),
        kernel_first_(query.engine == Engine::Convolution && kernel_first_is_fuller(query)),
        micro_(least_wasteful(core, query, kernel_first_)),
        unit_(micro_.shape.with_depth(kBrick)),
        wide_((query.input_bits == 16 && !is_pooling(query.engine) && query.engine != Engine::ReduceSum) ||
              std::max(query.input_bits, query.output_bits) > 32) {}

  Blocking choose() const {
    Blocking blocking{{}, {}, micro_.shape, kernel_first_, wide_, query_.sparse};
    if (is_elementwise(query_.engine)) {
      blocking.input = blocking.output = streamed_block();
    } else if (query_.engine == Engine::Convolution || query_.engine == Engine::MatMul ||
               query_.engine == Engine::Copy || query_.engine == Engine::Resize) {
      if (!search_blocks(query_, space(2), blocking)) search_blocks(query_, space(1), blocking);
      if (!keeps_channels_apart(query_.engine)) blocking.input.c = summed_depth();
    } else {
      blocking.output = windowed_block();
      blocking.input = input_for(blocking.output);
    }
    return blocking;
  }

 private:
  std::int64_t input_capacity() const { return core_.input_bytes * 8 / query_.input_bits; }
  std::int64_t accumulators() const { return core_.accumulator_bytes / (wide_ ? 8 : 4); }
  std::int64_t chained_bricks() const {
    return std::max<std::int64_t>(core_.chaining_bytes / kChainingSlots / (2 * query_.input_bits), 1);
  }

  /// The input channels that one pass sums over.
  std::int64_t summed_depth() const {
    if (kernel_first_) return 16;
    if (query_.input_bits == 32 || (micro_.use == MicroBlock::Use::PerChannel && !query_.sparse)) return 32;
    return query_.sparse && query_.input_bits == 8 ? 128 : 64;
  }

  Box input_for(const Box& output) const {
    const bool own_depth = keeps_channels_apart(query_.engine) || query_.engine == Engine::Transpose;
    const std::int64_t depth = own_depth ? output.c : summed_depth();
    const std::int64_t bytes = depth * query_.input_bits / 8;
    const Box& unit = micro_.input_unit[static_cast<int>(bytes > 16) + static_cast<int>(bytes > 32)];
    return input_block(query_.sweep, output, unit.with_depth(unit.c * 8 / query_.input_bits), depth);
  }

  /// Elementwise work streams rows through the output buffer, or through a chaining buffer if it broadcasts.
  Box streamed_block() const {
    const Box whole = query_.output.rounded_to(unit_);
    const Box limit = whole.clipped_to(kLargestBlock);
    const std::int64_t output_bricks = core_.output_bytes * 8 / query_.input_bits / kBrick;
    const std::int64_t width = even_tile(whole.w, std::min(output_bricks, limit.w), unit_.w);
    const bool broadcasts = !query_.scalar && (query_.repeats_in_depth || query_.repeats_in_height);
    const std::int64_t bricks = broadcasts ? divide_up(chained_bricks(), unit_.h) : output_bricks;
    Box block{even_tile(whole.h, limit.h, unit_.h), bricks, even_tile(whole.c, limit.c, kBrick)};
    if (!broadcasts || !query_.repeats_in_depth) {
      const std::int64_t deep = std::max<std::int64_t>(std::min(bricks / width, limit.c / kBrick), 1);
      block = {block.h, bricks / deep, deep * kBrick};
    }
    return block.rounded_to(unit_);
  }

  BlockSpace space(std::int64_t copies) const {
    BlockSpace space;
    space.step = unit_;
    space.depth_step = micro_.shape.c;
    space.limit = query_.output.clipped_to(kLargestBlock).rounded_to(micro_.shape);
    space.limit.c = std::max(space.limit.c, kBrick);
    space.by_volume = query_.engine == Engine::MatMul || query_.engine == Engine::Resize ||
                      (query_.engine == Engine::Convolution && query_.output.area() == 1 &&
                       query_.sweep.span_h() == query_.input.h && query_.sweep.span_w() == query_.input.w);
    if (query_.engine == Engine::Resize) {
      // One row at a time, as wide as the input in a chaining buffer allows.
      const std::int64_t widest = (chained_bricks() - 2) * divide_up(query_.output.w, query_.input.w) + 1;
      space.step.h = 1;
      space.limit = {1, std::clamp(widest, unit_.w, kLargestBlock.w), kBrick};
    }
    space.input_for = [this](const Box& output) { return input_for(output); };
    space.fits = [this, copies](const Box& output, const Box& input) {
      const std::int64_t depth =
          keeps_channels_apart(query_.engine) ? input.c : std::min(input.c, round_up(query_.input.c, 64));
      return query_.engine == Engine::Resize || (copies * input.area() * depth <= input_capacity() &&
                                                 copies * output.area() * round_up(output.c, kBrick) <= accumulators());
    };
    return space;
  }

  /// The largest block of this depth with about the proportions of the output.
  Box proportioned(const Box& whole, std::int64_t depth) const {
    const Box limit = whole.clipped_to(kLargestBlock);
    for (std::int64_t area = accumulators() / depth;; area = area * 15 / 16) {
      const auto ideal = static_cast<std::int64_t>(std::sqrt(ratio(area, 1) * ratio(whole.w, whole.h)));
      std::int64_t w = std::clamp(round_down(std::min(ideal, area / unit_.h), unit_.w), unit_.w, limit.w);
      w = std::min(w, round_up(divide_up(whole.w, divide_up(whole.w, w)), unit_.w));
      const Box block{std::clamp(round_down(area / w, unit_.h), unit_.h, limit.h), w, depth};
      const Box input = input_for(block);
      const std::int64_t held = std::min(input.volume(), query_.input.rounded_to(unit_).volume());
      if (held <= input_capacity() || area <= unit_.area()) return block;
    }
  }

  /// Depthwise convolution and pooling share no input between channels, so they take the widest view of the image
  /// (of a row, if the kernel is one element) and spend what is left on depth.
  Box windowed_block() const {
    const Box whole = query_.output.rounded_to(unit_);
    const std::int64_t deepest = std::min({whole.c, kLargestBlock.c, accumulators() / unit_.area()});
    const bool pointwise = query_.sweep.area() == 1;
    Box best = unit_;
    double fewest = std::numeric_limits<double>::infinity();
    for (std::int64_t depth = kBrick; depth <= deepest; depth += kBrick) {
      const Box block = proportioned(whole, depth);
      if (depth > kBrick && input_for(block).clipped_to(query_.input.rounded_to(unit_)).volume() > input_capacity())
        break;
      const double views = pointwise ? ratio(whole.w * whole.c, block.w * depth) : ratio(whole.area(), block.area());
      const double pieces = views * (1 + (ratio(whole.c, depth) - 1) / 10);
      if (pieces < fewest) {
        fewest = pieces;
        best = block;
      }
    }
    return best == whole ? best : with_room_for_next_row(best, whole);
  }

  /// The input of the next block starts to arrive before this one is done.
  Box with_room_for_next_row(Box block, const Box& whole) const {
    while (input_for(block).volume() + input_for(block.with_height(unit_.h)).volume() > input_capacity()) {
      const bool can_lower = block.h > unit_.h;
      const bool can_thin = block.c > kBrick;
      if (can_lower && (block.h != whole.h || (!can_thin && block.w == whole.w)))
        block.h -= unit_.h;
      else if (can_thin && (block.c > block.w || block.w == whole.w))
        block.c -= kBrick;
      else if (block.w > unit_.w)
        block.w -= unit_.w;
      else
        break;
    }
    return block;
  }

  const BlockQuery& query_;
  const U85Core& core_;
  bool kernel_first_;
  const MicroBlock& micro_;
  Box unit_;
  bool wide_;
};

}  // namespace

Blocking u85_blocking(const BlockQuery& query, const Target& target) {
  return Chooser(query, u85_core(target)).choose();
}

}  // namespace passlens::npu
