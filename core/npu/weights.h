// The size of weights once Vela has compressed them, predicted from their histogram.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/records.h"
#include "npu/blocks.h"
#include "npu/program.h"

namespace passlens::npu {

struct WeightStatistics {
  double count = 0;
  double zeros = 0;
  /// How often the commonest value other than zero occurs.
  double runner_up = 0;
  int distinct = 0;
  /// Bits to code every weight, and what one more zero then adds.
  double bits_with_zeros = 0;
  double bits_per_zero = 0;
  /// Bits to code the weights other than zero.
  double bits_without_zeros = 0;
  /// Every four neighbours along the last axis hold at least two zeros.
  bool two_of_four = false;
};

/// Of 8-bit constant weights. The result is remembered for as long as their data lives.
std::shared_ptr<const WeightStatistics> statistics_of(const Tensor& weights);
/// Of weights that the compiler makes up, which are all the same number.
std::shared_ptr<const WeightStatistics> uniform_statistics(std::int64_t count);

/// A job's weights as the NPU reads them.
struct EncodedWeights {
  std::int64_t weight_bytes = 0;
  /// The bias, multiplier and shift of each channel.
  std::int64_t scale_bytes = 0;
  /// An Ethos-U85 also has a decoder that is faster but hardly compresses.
  bool fast = false;
  /// To fetch and decode them once.
  double decode_cycles = 0;

  std::int64_t bytes() const { return weight_bytes + scale_bytes; }
};

EncodedWeights encode(const Job& job, const Blocking& blocking, const Target& target);

}  // namespace passlens::npu
