#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/text.h"
#include "eval/evaluator.h"
#include "eval/numbers.h"

namespace passlens::eval {
namespace {

/// SplitMix64. The standard distributions differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  float between(float low, float high) { return low + (high - low) * static_cast<float>(next() >> 40) * 0x1p-24F; }

 private:
  std::uint64_t state_;
};

/// Adds a smooth wave across all axes, since deep models ignore plain noise. It is a triangle: sin() is not the
/// same everywhere.
void add_wave(std::span<float> values, const Shape& shape, float weight, Random& random) {
  std::vector<float> phases{random.between(0, 1)};
  for (const int size : shape.sizes()) {
    const float step = random.between(0.4F, 3) / static_cast<float>(size);
    std::vector<float> finer;
    finer.reserve(phases.size() * size);
    for (const float phase : phases) {
      for (int index = 0; index < size; ++index) finer.push_back(phase + step * static_cast<float>(index));
    }
    phases = std::move(finer);
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    const float turn = phases[index] - static_cast<float>(static_cast<int>(phases[index]));
    values[index] += weight * (4 * std::abs(turn - 0.5F) - 1);
  }
}

/// Values in [-1, 1]. By seed: noise, a wave with a little noise, an even mixture, and then weaker ones.
Array<float> signal(const Shape& shape, std::uint64_t seed, Random& random, Budget& budget) {
  const Array<float> values = budget.make<float>(shape.elements());
  const float noise = std::array{1.0F, 0.1F, 0.5F}.at(seed % 3);
  for (float& value : values) value = random.between(-noise, noise);
  if (noise < 1 && !values.empty()) add_wave(values, shape, 1 - noise, random);
  if (seed >= 3) {
    const float gain = random.between(0.125F, 1);
    const float offset = (1 - gain) * random.between(-1, 1);
    for (float& value : values) value = value * gain + offset;
  }
  return values;
}

/// Spreads all 256 values over the tensor, in a shuffled order.
void plant_every_level(std::span<std::int32_t> levels, std::int32_t lowest, Random& random) {
  std::array<std::int32_t, 256> all{};
  std::iota(all.begin(), all.end(), lowest);
  const std::size_t gap = levels.size() / all.size();
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::swap(all.at(index), all.at(index + random.next() % (all.size() - index)));
    levels[index * gap + random.next() % gap] = all.at(index);
  }
}

Array<std::int32_t> integer_signal(const Tensor& input, std::uint64_t seed, Random& random, Budget& budget) {
  // Wider values would overflow the sums that they are meant for.
  const auto lowest = static_cast<std::int32_t>(std::max<std::int64_t>(range_of(input.type).lowest, -32768));
  const auto highest = static_cast<std::int32_t>(std::min<std::int64_t>(range_of(input.type).highest, lowest + 65535));
  const Array<float> values = signal(input.shape, seed, random, budget);
  const Array<std::int32_t> levels = budget.make<std::int32_t>(std::ssize(values));
  const float half = static_cast<float>(highest - lowest + 1) / 2;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    levels[index] = std::min(lowest + static_cast<std::int32_t>((values[index] + 1) * half), highest);
  }
  if (seed == 0 && bits_of(input.type) == 8 && levels.size() >= 256) plant_every_level(levels, lowest, random);
  return levels;
}

/// A lone integer is more often a count or a divisor than an index, so it starts at 1.
Array<std::int32_t> small_integers(const Tensor& input, std::uint64_t seed, Random& random, Budget& budget) {
  const Array<std::int32_t> numbers = budget.make<std::int32_t>(input.shape.elements());
  const std::uint64_t choices = input.type == DataType::Bool || numbers.size() == 1 ? 2 : 4;
  for (std::int32_t& number : numbers) number = static_cast<std::int32_t>(random.next() % choices);
  if (!numbers.empty()) numbers[0] = static_cast<std::int32_t>((seed + 1) % 2);
  return numbers;
}

}  // namespace

Tensor seeded_value(const Tensor& input, std::uint64_t seed) {
  const Options options;
  Budget budget(options);
  Random random(Random(seed).next());
  Tensor value{input.id, input.name, input.type, input.shape.frozen(), input.quantization};
  if (is_float(input.type)) {
    const Array<float> values = signal(input.shape, seed, random, budget);
    // Every third seed reaches past the clamp of RELU6.
    if (seed % 3 == 2) {
      for (float& number : values) number *= 16;
    }
    value.data = encode<float>(budget, values, input.type);
  } else if (input.is_quantized() || (is_integer(input.type) && bits_of(input.type) <= 16)) {
    value.data = encode<std::int32_t>(budget, integer_signal(input, seed, random, budget), input.type);
  } else if (is_integer(input.type) || input.type == DataType::Bool) {
    value.data = encode<std::int32_t>(budget, small_integers(input, seed, random, budget), input.type);
  } else if (input.type == DataType::Complex64) {
    Shape parts = value.shape;
    parts.append(2);
    value.data = encode<float>(budget, signal(parts, seed, random, budget), DataType::Float32);
  } else {
    throw Unsupported(fmt::format("no {} can be made up for input '{}'", name_of(input.type), printable(input.name)));
  }
  return value;
}

}  // namespace passlens::eval
