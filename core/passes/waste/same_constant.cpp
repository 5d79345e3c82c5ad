#include "passes/waste/same_constant.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace passlens::passes {

bool is_plain_constant(const Tensor& tensor) {
  return tensor.is_constant() && !tensor.sparsity && !tensor.quantization.blocks;
}

bool is_same_constant(const Tensor& a, const Tensor& b) {
  return is_plain_constant(a) && is_plain_constant(b) && same_form(a, b) && a.data == b.data;
}

std::uint64_t fingerprint(const Tensor& constant) {
  constexpr std::uint64_t kSampleWords = 8;
  const std::uint64_t size = constant.data.size();
  const std::uint64_t length = std::min(size, kSampleWords * sizeof(std::uint64_t));
  std::uint64_t hash = mixed(size, std::bit_cast<std::uint32_t>(constant.quantization.scale()));
  for (const int extent : constant.shape.sizes()) hash = mixed(hash, static_cast<std::uint64_t>(extent));
  for (const std::uint64_t offset : {std::uint64_t{0}, (size - length) / 2, size - length}) {
    std::array<std::uint64_t, kSampleWords> words{};
    constant.data.read(offset, std::as_writable_bytes(std::span(words)).first(length));
    for (const std::uint64_t word : words) hash = mixed(hash, word);
  }
  return hash;
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  constexpr int kTurn = 27;
  return std::rotl((hash ^ value) * kOdd, kTurn);
}

}  // namespace passlens::passes
