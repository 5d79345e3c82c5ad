#include "npu/blocks.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <unordered_map>

#include "npu/block_search.h"

namespace passlens::npu {
namespace {

struct QueryHash {
  std::size_t operator()(const BlockQuery& query) const {
    auto hash = static_cast<std::size_t>(query.engine);
    for (const std::int64_t part : {query.input.c, query.output.h, query.output.w, query.output.c, query.sweep.h})
      hash = hash * 1000003 + static_cast<std::size_t>(part);
    return hash;
  }
};

/// Elements read per output element: each block reads its input and, once more, the weights. Many blocks fetch
/// equally much, and Vela's choice among them falls to single-precision rounding, so this rounds as it does.
float fetches_per_output(const BlockQuery& query, const Box& output, const Box& input) {
  const auto real = [](std::int64_t count) { return static_cast<float>(count); };
  const Box blocks = query.output.counted_in(output);
  const float across = real(query.output.w) / real(output.w);
  const float down = real(query.output.h) / real(output.h);
  const float passes =
      real(divide_up(query.sweep.span_h(), kKernelPass) * divide_up(query.sweep.span_w(), kKernelPass));
  float inputs = real(input.area() * query.input.c) * passes;
  inputs = query.series == Series::U85 ? inputs * (across * down) : inputs * across * down;
  if (!keeps_channels_apart(query.engine)) inputs *= real(blocks.c);

  float weights = real(query.sweep.area()) * real(query.input.c) * real(blocks.area());
  if (query.engine == Engine::Convolution)
    weights *= real(query.output.c) / real(output.c) * real(output.c);
  else if (query.engine != Engine::Depthwise)
    weights = 0;
  return (inputs + weights) / real(query.output.volume());
}

BlockQuery make_query(const Job& job, std::int64_t rows, bool sparse, const Target& target) {
  const Operand* largest = &job.inputs.front();
  BlockQuery query;
  query.engine = job.engine;
  query.output = job.output.part.with_height(rows);
  for (const Operand& operand : job.inputs) {
    if (operand.part.volume() > largest->part.volume()) largest = &operand;
    if (!is_elementwise(job.engine)) continue;
    query.scalar |= operand.part.volume() == 1;
    query.repeats_in_depth |= operand.part.c < job.output.part.c;
    query.repeats_in_height |= operand.part.h < job.output.part.h;
  }
  query.input = largest->part;
  if (rows < job.output.part.h) query.input.h = std::min(query.input.h, job.sweep.rows_for(rows));
  if (job.engine == Engine::Transpose) query.output = query.input;
  query.sweep = job.sweep;
  query.input_bits = job.inputs.front().bits;
  query.output_bits = job.output.bits;
  query.uses_table = job.engine == Engine::Table || job.activation == Engine::Table;
  query.sparse = sparse;
  query.series = target.series();
  query.macs = target.accelerator.macs;
  return query;
}

}  // namespace

Box input_block(const Sweep& sweep, const Box& output, const Box& unit, std::int64_t depth) {
  const Box needed{sweep.input_size(output.h, sweep.stride_h, std::min(sweep.span_h(), kKernelPass)),
                   sweep.input_size(output.w, sweep.stride_w, std::min(sweep.span_w(), kKernelPass)), depth};
  return needed.rounded_to(unit);
}

bool search_blocks(const BlockQuery& query, const BlockSpace& space, Blocking& blocking) {
  // Only the last slice of the depth may be thinner than a brick.
  const auto whole_bricks = [&](std::int64_t depth) {
    return depth < query.output.c ? round_up(depth, kBrick) : depth;
  };
  const std::int64_t first_depth = whole_bricks(std::max(space.depth_step, std::min(space.limit.c, kBrick)));
  blocking.output = space.step.with_depth(first_depth);
  blocking.input = space.input_for(blocking.output);

  constexpr float kNone = std::numeric_limits<float>::infinity();
  float best = kNone;
  std::int64_t most_seen = 0;
  for (std::int64_t c = first_depth; c <= space.limit.c; c = whole_bricks(c + space.depth_step)) {
    for (std::int64_t h = space.step.h; h <= space.limit.h; h += space.step.h) {
      for (std::int64_t w = space.step.w; w <= space.limit.w; w += space.step.w) {
        const Box output{h, w, c};
        const Box input = space.input_for(output);
        if (!space.fits(output, input)) break;
        float cost = space.by_volume ? static_cast<float>(ratio(query.output.volume(), output.volume()))
                                     : fetches_per_output(query, output, input);
        // An input that fits in the two halves of the buffer need not be fetched again.
        if (query.input.volume() < 2 * input.volume()) cost /= 2;
        // Of equals, a small block is better, and of those the one that sees more of the input.
        const std::int64_t seen = query.input.clipped_to(input).area();
        if (cost < best || (cost == best && h <= 4 && w <= 4 && seen >= most_seen)) {
          most_seen = cost < best ? 0 : seen;
          best = cost;
          blocking.output = output;
          blocking.input = input;
        }
      }
    }
  }
  return best != kNone;
}

Blocking choose_blocking(const Job& job, std::int64_t rows, bool sparse, const Target& target) {
  // The DMA engine works without blocks.
  if (job.engine == Engine::Gather) return {};
  // Passes estimate nearly the same model again and again, and this search is most of the work.
  constexpr std::size_t kMostRemembered = 1 << 14;
  thread_local std::unordered_map<BlockQuery, Blocking, QueryHash> known;
  if (known.size() > kMostRemembered) known.clear();

  const BlockQuery query = make_query(job, rows, sparse, target);
  const auto [entry, is_new] = known.try_emplace(query);
  if (is_new)
    entry->second = query.series == Series::U85 ? u85_blocking(query, target) : banked_blocking(query, target);
  return entry->second;
}

}  // namespace passlens::npu
