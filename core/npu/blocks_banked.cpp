// Blocks on the Ethos-U55 and U65.
#include <algorithm>

#include "npu/block_search.h"
#include "npu/hardware.h"

namespace passlens::npu {
namespace {

constexpr Box kLargestBlock{32, 64, 128};
constexpr std::int64_t kBankBytes = 1024;
constexpr std::int64_t kOutputBanks = 2;
constexpr std::int64_t kTableBanks = 2;

/// Whether fewer multipliers idle with 8 channels of several kernel positions than with many channels of one.
bool kernel_first_is_fuller(const BlockQuery& query) {
  const bool narrow = query.input_bits == 8;
  const std::int64_t depth = query.input.c;
  const std::int64_t positions = query.sweep.area();
  return depth <= 8 || ratio(round_up(depth, 8), 1) * ratio(round_up(positions, narrow ? 4 : 2), positions) <=
                           ratio(round_up(depth, narrow ? 32 : 16), 1);
}

std::int64_t input_depth(const BlockQuery& query, bool kernel_first) {
  if (query.input_bits == 16) return round_up(std::min<std::int64_t>(query.input.c, 16), 4);
  return round_up(std::min<std::int64_t>(query.input.c, kernel_first ? 16 : 32), 8);
}

/// Every buffer is held twice, so that one half fills while the other is used.
std::int64_t banks_for(std::int64_t bytes, int group) {
  return round_up(2 * divide_up(bytes, kBankBytes), group);
}

/// The pooling engine has no 32-bit path, so wide values are copied as several 16-bit ones.
BlockQuery with_narrow_copy(BlockQuery query) {
  if (query.engine != Engine::Copy || query.input_bits <= 16) return query;
  query.input.c *= query.input_bits / 16;
  query.output.c *= query.input_bits / 16;
  query.input_bits = 16;
  return query;
}

}  // namespace

Blocking banked_blocking(const BlockQuery& original, const Target& target) {
  const BlockQuery query = with_narrow_copy(original);
  const BankedCore& core = banked_core(target);
  const bool elementwise = is_elementwise(query.engine);
  // A single row needs no second row of multipliers.
  const bool flat = query.output.h == 1 && query.sweep.h == 1;

  Blocking blocking;
  blocking.micro = core.micro_block;
  blocking.kernel_first = query.engine == Engine::Convolution && kernel_first_is_fuller(query);
  blocking.wide_accumulator = query.input_bits == 16 && !is_pooling(query.engine);

  const std::int64_t free_banks = core.banks - kOutputBanks - (query.uses_table || core.banks > 16 ? kTableBanks : 0);
  const int input_group = query.input_bits > 16 ? core.input_group_32_bit : core.input_group;
  const std::int64_t depth = input_depth(query, blocking.kernel_first);
  BlockSpace space;
  space.step = core.micro_block;
  space.limit = query.output.clipped_to(kLargestBlock).rounded_to(core.micro_block);
  space.depth_step = core.micro_block.c;
  space.by_volume = elementwise;
  space.input_for = [&](const Box& output) {
    return input_block(query.sweep, output, core.micro_block.with_depth(1),
                       keeps_channels_apart(query.engine) ? output.c : depth);
  };
  space.fits = [&](const Box& output, const Box& input) {
    const std::int64_t inputs = banks_for(input.area() * round_up(input.c * query.input_bits / 8, 8), input_group);
    if (elementwise) return inputs * (query.scalar && query.input_bits <= 16 ? 1 : 2) <= free_banks;
    const std::int64_t sums = (flat ? output.w : output.area()) * round_up(output.c, 8);
    return inputs + (blocking.wide_accumulator ? banks_for(sums * 5, core.wide_accumulator_group)
                                               : banks_for(sums * 4, core.accumulator_group)) <=
           free_banks;
  };
  search_blocks(query, space, blocking);

  if (flat && query.engine == Engine::Convolution && blocking.micro.h == 2 && query.output.w % 2 == 0)
    blocking.micro = {1, 4, blocking.micro.c};
  return blocking;
}

}  // namespace passlens::npu
