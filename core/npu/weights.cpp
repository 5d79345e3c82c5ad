#include "npu/weights.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <span>
#include <tuple>

#include "npu/hardware.h"

namespace passlens::npu {
namespace {

/// Counts by code: 0, -1, 1, -2, 2 and so on, which is how the encoder numbers values that it has no palette for.
constexpr std::size_t kCodes = 512;
using Histogram = std::array<double, kCodes>;
constexpr std::size_t kPalette = 32;
constexpr int kLargestRiceShift = 5;
constexpr std::size_t kLongestUnary = 31;
constexpr std::int64_t kScaleBytes = 10;

struct Coding {
  double bits = 0;
  double bits_of_first_code = 0;
};

/// The cheapest of plain binary and the Golomb-Rice codes, after the commonest values have been given the lowest
/// numbers if they make up most of the weights. `first` is the lowest code that is in use.
Coding cheapest_coding(const Histogram& histogram, std::size_t first) {
  std::vector<std::size_t> codes;
  for (std::size_t code = first; code < kCodes; ++code)
    if (histogram.at(code) > 0) codes.push_back(code);
  if (codes.empty()) return {};
  const std::size_t palette = std::min(codes.size(), kPalette);
  std::partial_sort(codes.begin(), codes.begin() + static_cast<std::ptrdiff_t>(palette), codes.end(),
                    [&](std::size_t a, std::size_t b) { return histogram.at(a) > histogram.at(b); });
  double total = 0;
  double in_palette = 0;
  for (std::size_t rank = 0; rank < codes.size(); ++rank) {
    total += histogram.at(codes[rank]);
    if (rank < palette) in_palette += histogram.at(codes[rank]);
  }
  const std::size_t listed = 2 * in_palette > total ? palette : 0;

  std::array<double, kLargestRiceShift + 1> quotients{};
  std::size_t highest = 0;
  for (std::size_t rank = 0; rank < codes.size(); ++rank) {
    const std::size_t number = rank < listed ? rank : codes[rank] - first + listed;
    highest = std::max(highest, number);
    for (std::size_t shift = 0; shift < quotients.size(); ++shift)
      quotients.at(shift) += histogram.at(codes[rank]) * static_cast<double>(number >> shift);
  }
  const auto width = static_cast<double>(std::max<std::size_t>(std::bit_width(highest), 2));
  Coding best{total * width, width};
  for (std::size_t shift = 0; shift < quotients.size(); ++shift) {
    const auto shortest = static_cast<double>(shift + 1);
    const double bits = total * shortest + quotients.at(shift);
    if (highest >> shift <= kLongestUnary && bits < best.bits) best = {bits, shortest};
  }
  best.bits += static_cast<double>(8 * listed);
  return best;
}

WeightStatistics summarise(const Histogram& histogram) {
  const Coding all = cheapest_coding(histogram, 0);
  WeightStatistics statistics;
  statistics.count = std::accumulate(histogram.begin(), histogram.end(), 0.0);
  statistics.zeros = histogram[0];
  statistics.runner_up = *std::max_element(histogram.begin() + 1, histogram.end());
  statistics.distinct =
      static_cast<int>(std::count_if(histogram.begin(), histogram.end(), [](double n) { return n > 0; }));
  statistics.bits_with_zeros = all.bits;
  statistics.bits_per_zero = all.bits_of_first_code;
  statistics.bits_without_zeros = cheapest_coding(histogram, 1).bits;
  return statistics;
}

bool has_two_of_four(std::span<const std::byte> bytes, std::size_t row, std::byte zero) {
  for (std::size_t start = 0; start + row <= bytes.size(); start += row) {
    for (std::size_t offset = 0; offset < row; offset += 4) {
      const auto group = bytes.subspan(start + offset, std::min<std::size_t>(4, row - offset));
      if (std::ssize(group) - std::count(group.begin(), group.end(), zero) > 2) return false;
    }
  }
  return true;
}

WeightStatistics measure(const Tensor& weights, int zero_point, std::size_t row) {
  // Evenly spread runs of a large tensor give the same histogram, to within a fraction of a percent of its size.
  constexpr std::size_t kRun = 509;
  constexpr std::size_t kRuns = 128;
  const std::size_t size = weights.data.size();
  const std::size_t stride = std::max(kRun, size / kRuns);
  std::array<std::uint32_t, 256> seen{};
  std::array<std::byte, kRun> run{};
  std::size_t sampled = 0;
  for (std::size_t offset = 0; offset < size; offset += stride) {
    const auto part = std::span(run).first(std::min(kRun, size - offset));
    weights.data.read(offset, part);
    for (const std::byte byte : part) ++seen[std::to_integer<std::uint8_t>(byte)];
    sampled += part.size();
  }

  Histogram histogram{};
  const double scale =
      static_cast<double>(weights.shape.elements()) / static_cast<double>(std::max<std::size_t>(sampled, 1));
  for (int byte = 0; byte < 256; ++byte) {
    const int value = (weights.type == DataType::Int8 && byte > 127 ? byte - 256 : byte) - zero_point;
    const auto code = static_cast<std::size_t>(2 * std::abs(value) - (value < 0 ? 1 : 0));
    histogram.at(std::min(code, kCodes - 1)) += scale * seen.at(static_cast<std::size_t>(byte));
  }
  WeightStatistics statistics = summarise(histogram);
  constexpr std::size_t kCodeOfMinus128 = 255;
  const bool is_symmetric =
      std::all_of(histogram.begin() + kCodeOfMinus128, histogram.end(), [](double count) { return count == 0; });
  if (is_symmetric && statistics.zeros >= 0.3 * statistics.count)
    statistics.two_of_four = has_two_of_four(weights.data.bytes(), row, static_cast<std::byte>(zero_point));
  return statistics;
}

/// The NPU takes weights in whole units of channels and kernel positions, filled up with zeros.
double padded_count(const Job& job, const Blocking& blocking, const Target& target) {
  const bool u85 = target.series() == Series::U85;
  const bool wide = job.inputs.front().bits == 16;
  std::int64_t positions = 1;
  std::int64_t depth = u85 ? blocking.input.c : wide ? 16 : 32;
  if (job.engine == Engine::Depthwise) {
    positions = u85 ? 10 : 4;
    depth = 1;
  } else if (blocking.kernel_first) {
    positions = u85 ? (wide || blocking.sparse ? 10 : 5) : (wide ? 2 : 4);
    depth = u85 && (!wide || blocking.sparse) ? 16 : 8;
  }
  const Sweep& sweep = job.sweep;
  const double kernel = sum_over_passes(sweep, kKernelPass / sweep.dilation_h, kKernelPass / sweep.dilation_w,
                                        [&](std::int64_t area) { return ratio(round_up(area, positions), 1); });
  const std::int64_t inputs = job.engine == Engine::Depthwise ? 1 : round_up(job.inputs.front().part.c, depth);
  return kernel * ratio(inputs, 1) * ratio(round_up(job.output.part.c, blocking.micro.c), 1);
}

/// Where zeros abound, they are coded as the lengths of their runs, one run after each other value.
double compressed_bits(const WeightStatistics& statistics, double share, double padding) {
  const double zeros = share * statistics.zeros + padding;
  if (zeros <= 4 * share * statistics.runner_up)
    return share * statistics.bits_with_zeros + padding * statistics.bits_per_zero;
  const double others = share * (statistics.count - statistics.zeros);
  double runs = others + zeros;
  for (int shift = 1; shift <= 3; ++shift) {
    // The remainders of the runs cost nothing beyond their fixed bits.
    const double quotients = std::ldexp(zeros, -shift);
    runs = std::min(runs, others * (1 + shift) + quotients - 0.3 * std::min(others, quotients));
  }
  return share * statistics.bits_without_zeros + runs;
}

/// Replaces `standard` if the fast decoder of an Ethos-U85 serves the goal better.
void consider_fast_decoder(EncodedWeights& standard, double padded, int distinct, const Target& target) {
  constexpr std::int64_t kHeader = 32;
  const int bits = distinct <= 4 ? 2 : distinct <= 16 ? 4 : 8;
  const std::int64_t bytes = kHeader + round_up(std::llround(padded * bits / 8), kHeader);
  const double cycles = std::max(padded / (distinct < 16 ? 64 : 32),
                                 read_cycles(target, target.constants, Stream::FastWeights, ratio(bytes, 1)));
  if (target.optimise == Optimise::Size ? bytes < standard.weight_bytes : cycles < standard.decode_cycles)
    standard = {bytes, standard.scale_bytes, true, cycles};
}

}  // namespace

std::shared_ptr<const WeightStatistics> statistics_of(const Tensor& weights) {
  struct Entry {
    std::weak_ptr<const Constant::Storage> storage;
    std::shared_ptr<const WeightStatistics> statistics;
  };
  static std::mutex mutex;
  static std::map<std::tuple<const void*, int, DataType, std::size_t>, Entry> known;
  static std::size_t next_sweep = 1024;

  const auto zero_point = static_cast<int>(std::clamp<std::int64_t>(weights.quantization.zero_point(), -255, 255));
  const auto row = static_cast<std::size_t>(weights.shape.rank() > 0 ? std::max(weights.shape[-1], 1) : 1);
  const std::scoped_lock lock(mutex);
  if (known.size() >= next_sweep) {
    std::erase_if(known, [](const auto& item) { return item.second.storage.expired(); });
    next_sweep = 2 * known.size() + 1024;
  }
  Entry& entry = known[{weights.data.storage().get(), zero_point, weights.type, row}];
  // An expired entry belongs to data that used to be at this address.
  if (entry.storage.expired())
    entry = {weights.data.storage(), std::make_shared<const WeightStatistics>(measure(weights, zero_point, row))};
  return entry.statistics;
}

std::shared_ptr<const WeightStatistics> uniform_statistics(std::int64_t count) {
  const double n = ratio(count, 1);
  return std::make_shared<const WeightStatistics>(WeightStatistics{n, 0, n, 1, n, 2, n, false});
}

EncodedWeights encode(const Job& job, const Blocking& blocking, const Target& target) {
  if (!job.weights) return {};
  const WeightStatistics& statistics = *job.weights->statistics;
  const double share = job.weights->share;
  const bool u85 = target.series() == Series::U85;
  const int streams = u85 ? u85_core(target).weight_decoders : banked_core(target).cores;
  // Past any real layer, so that sizes stay within range whatever a file claims.
  constexpr double kMostWeights = 0x1p44;
  const double padded = std::min(padded_count(job, blocking, target), kMostWeights);
  const double padding = std::max(padded - share * statistics.count, 0.0);

  EncodedWeights encoded;
  const auto stream_bytes = std::llround(compressed_bits(statistics, share, padding) / 8 / streams);
  encoded.weight_bytes = streams * round_up(stream_bytes + kAlignment / 2, kAlignment);
  encoded.scale_bytes =
      round_up(kScaleBytes * round_up(job.output.part.c, u85 ? std::max(kBrick, blocking.micro.c) : 1), kAlignment);
  encoded.decode_cycles = read_cycles(target, target.constants, Stream::Weights, ratio(encoded.weight_bytes, 1));
  if (!u85) return encoded;

  // A decoder gives 8 weights a cycle, and up to 32 when nine in ten are zero.
  const double zeros = std::clamp((padding + share * statistics.zeros) / padded, 0.5, 0.9);
  encoded.decode_cycles = std::max(encoded.decode_cycles, padded / (streams * std::floor(8 + 60 * (zeros - 0.5))));
  if (job.engine == Engine::Convolution)
    consider_fast_decoder(encoded, padded, statistics.distinct + (statistics.zeros == 0 && padding > 0 ? 1 : 0),
                          target);
  return encoded;
}

}  // namespace passlens::npu
