#pragma once

#include <array>
#include <optional>
#include <span>

#include "ir/records.h"

// The kind that stands for each form of a view, in the order of the view's enumeration.
namespace passlens {

/// Kind::Unknown where a format has none.
struct Spelling {
  Kind tflite;
  Kind tosa;

  Kind in(Format format) const { return format == Format::Tflite ? tflite : tosa; }
};

inline constexpr std::array<Spelling, 4> kConvolutionKinds{{{Kind::Conv2D, Kind::TosaConv2D},
                                                            {Kind::DepthwiseConv2D, Kind::TosaDepthwiseConv2D},
                                                            {Kind::TransposeConv, Kind::TosaTransposeConv2D},
                                                            {Kind::FullyConnected, Kind::Unknown}}};

inline constexpr std::array<Spelling, 3> kPoolKinds{{{Kind::MaxPool2D, Kind::TosaMaxPool2D},
                                                     {Kind::AveragePool2D, Kind::TosaAvgPool2D},
                                                     {Kind::L2Pool2D, Kind::Unknown}}};

inline constexpr std::array<Spelling, 7> kArithmeticKinds{{{Kind::Add, Kind::TosaAdd},
                                                           {Kind::Sub, Kind::TosaSub},
                                                           {Kind::Mul, Kind::TosaMul},
                                                           {Kind::Div, Kind::Unknown},
                                                           {Kind::Maximum, Kind::TosaMaximum},
                                                           {Kind::Minimum, Kind::TosaMinimum},
                                                           {Kind::Pow, Kind::TosaPow}}};

inline constexpr std::array<Spelling, 7> kReductionKinds{{{Kind::Mean, Kind::Unknown},
                                                          {Kind::Sum, Kind::TosaReduceSum},
                                                          {Kind::ReduceProd, Kind::TosaReduceProduct},
                                                          {Kind::ReduceMax, Kind::TosaReduceMax},
                                                          {Kind::ReduceMin, Kind::TosaReduceMin},
                                                          {Kind::ReduceAny, Kind::TosaReduceAny},
                                                          {Kind::ReduceAll, Kind::TosaReduceAll}}};

/// The form that an operator spells, if any.
template <typename Form>
std::optional<Form> form_of(const Operator* op, std::span<const Spelling> spellings) {
  if (op == nullptr || op->kind == Kind::Unknown) return std::nullopt;
  for (std::size_t form = 0; form < spellings.size(); ++form) {
    if (op->kind == spellings[form].tflite || op->kind == spellings[form].tosa) return static_cast<Form>(form);
  }
  return std::nullopt;
}

}  // namespace passlens
