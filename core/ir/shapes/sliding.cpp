#include <algorithm>
#include <array>
#include <climits>

#include "base/error.h"
#include "base/rounding.h"
#include "ir/shapes/geometry.h"

namespace passlens {
namespace {

bool is_three_dimensional(Kind kind) {
  return kind == Kind::Conv3D || kind == Kind::Conv3DTranspose || kind == Kind::TosaConv3D;
}

Ints list_option(const Operands& in, std::string_view name, std::size_t length) {
  Ints values = in.options().integers(name);
  if (values.size() != length) fail("option {} has {} values, not {}", name, values.size(), length);
  return values;
}

Ints kernel_sizes(const Operands& in, int axes) {
  const Kind kind = in.kind();
  if (info_of(kind).category == Category::Pool) {
    if (in.is_tosa()) return list_option(in, "kernel", 2);
    return {in.options().integer("filter_height"), in.options().integer("filter_width")};
  }
  const bool comes_first = kind == Kind::Conv3D || kind == Kind::Conv3DTranspose || kind == Kind::TosaDepthwiseConv2D;
  const auto first = in.shape(1, axes + 2).sizes().begin() + (comes_first ? 0 : 1);
  return {first, first + axes};
}

void read_steps(const Operands& in, std::vector<SlidingAxis>& axes) {
  constexpr std::array kStrides{"stride_d", "stride_h", "stride_w"};
  constexpr std::array kDilations{"dilation_d_factor", "dilation_h_factor", "dilation_w_factor"};
  const std::size_t count = axes.size();
  for (std::size_t index = 0; index < count; ++index) {
    SlidingAxis& axis = axes[index];
    if (in.is_tosa()) {
      axis.stride = list_option(in, "stride", count)[index];
      if (in.options().find("dilation") != nullptr) axis.dilation = list_option(in, "dilation", count)[index];
    } else {
      axis.stride = in.options().integer(kStrides.at(index + 3 - count));
      axis.dilation = in.options().integer(kDilations.at(index + 3 - count), 1);
    }
    if (axis.kernel < 1) fail("the kernel size is {}", axis.kernel);
    if (axis.stride < 1) fail("the stride is {}", axis.stride);
    if (axis.dilation < 1 || axis.extent() > INT_MAX / 2) fail("the dilation is {}", axis.dilation);
  }
}

/// Returns whether the operator states its padding cell by cell.
bool read_explicit_padding(const Operands& in, std::vector<SlidingAxis>& axes) {
  if (!in.is_tosa() && in.options().symbol("padding") != "EXPLICIT") return false;
  const bool grows = in.kind() == Kind::TosaTransposeConv2D;
  const std::string_view tosa_name = grows ? "out_pad" : "pad";
  const Ints cells = list_option(in, in.is_tosa() ? tosa_name : "explicit_padding", 2 * axes.size());
  const int least = is_transposed_convolution(in.kind()) ? -INT_MAX / 2 : 0;
  for (const int amount : cells) {
    if (amount < least || amount > INT_MAX / 2) fail("the padding is {}", amount);
  }
  const int sign = grows ? -1 : 1;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    axes[index].padding = {sign * cells[2 * index], sign * cells[2 * index + 1]};
  }
  return true;
}

Margin same_margin(const SlidingAxis& axis, std::int64_t size) {
  const std::int64_t steps = divide_up(size, axis.stride);
  const auto total = static_cast<int>(std::max<std::int64_t>((steps - 1) * axis.stride + axis.extent() - size, 0));
  return {total / 2, total - total / 2};
}

Size slid(const SlidingAxis& axis) {
  const std::int64_t room = axis.input.value + axis.padding.before + axis.padding.after - axis.extent();
  if (room < 0 && !axis.input.dynamic) fail("a kernel of {} does not fit in {} cells", axis.extent(), axis.input.value);
  return {room / axis.stride + 1, axis.input.dynamic};
}

Size spread(const SlidingAxis& axis) {
  const std::int64_t full = (axis.input.value - 1) * axis.stride + axis.extent();
  return {full - axis.padding.before - axis.padding.after, axis.input.dynamic};
}

}  // namespace

bool is_transposed_convolution(Kind kind) {
  return kind == Kind::TransposeConv || kind == Kind::Conv3DTranspose || kind == Kind::TosaTransposeConv2D;
}

std::size_t data_slot(Kind kind) {
  return kind == Kind::TransposeConv || kind == Kind::Conv3DTranspose ? 2 : 0;
}

std::size_t bias_slot(Kind kind) {
  return data_slot(kind) == 2 ? 3 : 2;
}

std::vector<SlidingAxis> sliding_axes(const Operands& in) {
  const int count = is_three_dimensional(in.kind()) ? 3 : 2;
  const Shape& data = in.shape(data_slot(in.kind()), count + 2);
  const Ints kernel = kernel_sizes(in, count);
  std::vector<SlidingAxis> axes(count);
  for (int index = 0; index < count; ++index)
    axes[index] = {.kernel = kernel[index], .input = size_of(data, index + 1)};
  read_steps(in, axes);

  const bool is_explicit = read_explicit_padding(in, axes);
  const std::string_view mode = in.options().symbol("padding", "SAME");
  if (!is_explicit && mode != "SAME" && mode != "VALID") fail("the padding is neither SAME nor VALID");
  const bool is_same = !is_explicit && mode == "SAME";
  const Ints stated = data_slot(in.kind()) == 2 ? in.ints(0, count + 2) : Ints();
  for (int index = 0; index < count; ++index) {
    SlidingAxis& axis = axes[index];
    if (is_same) axis.padding = same_margin(axis, stated.empty() ? axis.input.value : stated[index + 1]);
    if (!stated.empty()) {
      axis.output = {stated[index + 1]};
    } else {
      axis.output = is_transposed_convolution(in.kind()) ? spread(axis) : slid(axis);
    }
  }
  return axes;
}

}  // namespace passlens
