#pragma once

#include <cstdint>

/// Input past these limits is refused at once. Each is set well above real use.
namespace passlens::limits {

constexpr int kRank = 32;
constexpr int kOperators = 2'000'000;
constexpr int kTensors = 8'000'000;
constexpr int kSubgraphs = 100'000;
constexpr int kNesting = 64;
constexpr std::int64_t kTensorElements = std::int64_t{1} << 40;

/// Multiply-accumulates, or elements touched, that one evaluation may spend.
constexpr std::int64_t kRunWork = 200'000'000'000;
/// The same for checking one rewrite, or one exported model; past it they count as unchecked.
constexpr std::int64_t kCheckWork = 10'000'000'000;
/// Bytes of tensors that one evaluation, or one check, may hold at a time.
constexpr std::int64_t kRunBytes = std::int64_t{8} << 30;
constexpr std::int64_t kCheckBytes = std::int64_t{384} << 20;

}  // namespace passlens::limits
