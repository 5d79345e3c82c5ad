#include "ir/kind.h"

#include <array>

namespace passlens {
namespace {

/// Each family has a block of codes of this size.
constexpr int kFamilyCodes = 1000;

constexpr KindInfo kKinds[] = {
#define PASSLENS_OPERATOR(enumerator, code, name, category, block, traits) \
  {Kind::enumerator, name, Category::category, NpuBlock::block, traits},
#include "ir/operators.def"
#undef PASSLENS_OPERATOR
};

/// For each code, one more than its row in the table; 0 if there is none.
constexpr auto kRows = [] {
  std::array<std::uint16_t, static_cast<std::size_t>(Kind::Doubtful) + 1> rows{};
  std::uint16_t row = 0;
  for (const KindInfo& info : kKinds) rows.at(static_cast<std::size_t>(info.kind)) = ++row;
  return rows;
}();

}  // namespace

std::string_view name_of(Format format) {
  return format == Format::Tflite ? "tflite" : "tosa";
}

const KindInfo& info_of(Kind kind) {
  return kKinds[kRows.at(static_cast<std::size_t>(kind)) - 1];
}

Family family_of(Kind kind) {
  return static_cast<Family>(static_cast<int>(kind) / kFamilyCodes);
}

bool has_trait(Kind kind, Traits traits) {
  return (info_of(kind).traits & traits) != 0;
}

std::string_view name_of(Category category) {
  constexpr std::array kNames{"convolution",   "dense",        "recurrent", "pool",  "activation",
                              "normalisation", "arithmetic",   "reduction", "shape", "layout",
                              "movement",      "quantisation", "control",   "state", "custom"};
  return kNames.at(static_cast<std::size_t>(category));
}

std::string_view name_of(NpuBlock block) {
  constexpr std::array kNames{"none",    "convolution", "depthwise", "vector product",
                              "pooling", "elementwise", "reduce sum"};
  return kNames.at(static_cast<std::size_t>(block));
}

Kind kind_from_code(Format format, std::int64_t code) {
  if (code < 0 || code >= kFamilyCodes) return Kind::Unknown;
  const auto value = static_cast<std::size_t>(code + (format == Format::Tosa ? kFamilyCodes : 0));
  return kRows.at(value) == 0 ? Kind::Unknown : static_cast<Kind>(value);
}

int code_of(Kind kind) {
  return static_cast<int>(kind) % kFamilyCodes;
}

}  // namespace passlens
