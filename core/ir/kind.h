#pragma once

#include <cstdint>
#include <string_view>

namespace passlens {

enum class Format : std::uint8_t { Tflite, Tosa };
/// "tflite" or "tosa".
std::string_view name_of(Format format);

/// What an operator is. operators.def lists them all.
enum class Kind : std::uint16_t {
#define PASSLENS_OPERATOR(enumerator, code, ...) enumerator = (code),
#include "ir/operators.def"
#undef PASSLENS_OPERATOR
};

enum class Family : std::uint8_t { Tflite, Tosa, Lowered, Opaque };

enum class Category : std::uint8_t {
  Convolution,
  Dense,
  Recurrent,
  Pool,
  Activation,
  Normalization,
  Arithmetic,
  Reduction,
  Shape,
  Layout,
  Movement,
  Quantization,
  Control,
  State,
  Custom,
};

/// The part of an Ethos-U that would run the operator. It does not prove that the NPU accepts it.
enum class NpuBlock : std::uint8_t { None, Convolution, Depthwise, VectorProduct, Pooling, Elementwise, ReduceSum };

using Traits = unsigned;
/// Each output element depends only on the same element of the first input, so layout does not matter, unless
/// quantisation or a TOSA RESCALE is per channel.
constexpr Traits kUnary = 1U << 0;
/// Elementwise over several inputs, which broadcast. The third input of a TOSA MUL is its shift.
constexpr Traits kBroadcasts = 1U << 1;
constexpr Traits kCommutes = 1U << 2;
/// The bytes stay as they are and only the shape changes.
constexpr Traits kMemoryOnly = 1U << 3;
/// Output elements are copies of input elements, or padding.
constexpr Traits kMovesData = 1U << 4;
/// It may do more than compute its outputs, so it is never removed, repeated or reordered with its like.
constexpr Traits kHasEffects = 1U << 5;
/// Its result depends on more than its inputs.
constexpr Traits kReadsState = 1U << 6;

struct KindInfo {
  Kind kind;
  std::string_view name;
  Category category;
  NpuBlock block;
  Traits traits;
};

const KindInfo& info_of(Kind kind);
Family family_of(Kind kind);
/// Whether the kind has any of the traits.
bool has_trait(Kind kind, Traits traits);
std::string_view name_of(Category category);
std::string_view name_of(NpuBlock block);

/// The kind with that code in a file, or Kind::Unknown.
Kind kind_from_code(Format format, std::int64_t code);
int code_of(Kind kind);

}  // namespace passlens
