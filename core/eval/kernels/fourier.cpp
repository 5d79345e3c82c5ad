#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>

#include "eval/kernel.h"

namespace passlens::eval {
namespace {

using Complex = std::complex<double>;

/// An in-place radix-2 transform of the cells that are `step` apart.
void transform(Complex* cells, std::size_t count, std::size_t step, std::span<const Complex> roots) {
  for (std::size_t index = 1, mirrored = 0; index < count; ++index) {
    std::size_t bit = count / 2;
    for (; (mirrored & bit) != 0; bit /= 2) mirrored ^= bit;
    mirrored ^= bit;
    if (index < mirrored) std::swap(cells[index * step], cells[mirrored * step]);
  }
  for (std::size_t half = 1; half < count; half *= 2) {
    for (std::size_t start = 0; start < count; start += 2 * half) {
      for (std::size_t offset = 0; offset < half; ++offset) {
        Complex& even = cells[(start + offset) * step];
        Complex& odd = cells[(start + offset + half) * step];
        const Complex turned = odd * roots[offset * (roots.size() / half)];
        odd = even - turned;
        even += turned;
      }
    }
  }
}

/// Planes of [height, width], which start as the input cropped or padded to that size.
class Planes {
 public:
  Planes(const Call& call, std::size_t height, std::size_t width) : call_(call), height_(height), width_(width) {
    if (!std::has_single_bit(height) || !std::has_single_bit(width)) fail("its lengths are not powers of two");
    const Shape& output = call.output().shape;
    cells_ = call.make<Complex>(output.elements() / output[-1] * static_cast<std::int64_t>(width));
    call.budget().spend(static_cast<double>(cells_.size() * std::bit_width(height * width)) * Budget::kElementWork);
    std::ranges::fill(cells_, Complex());
    add(0, 1);
  }

  void add(std::size_t input, Complex unit) {
    const Array<const float> values = call_.read<float>(input);
    const std::size_t rows = call_.shape()[-2];
    const std::size_t columns = call_.shape()[-1];
    for (std::size_t row = 0; row * columns < values.size(); ++row) {
      if (row % rows >= height_) continue;
      Complex* to = &cells_[(row / rows * height_ + row % rows) * width_];
      for (std::size_t column = 0; column < std::min(columns, width_); ++column)
        to[column] += unit * double{values[row * columns + column]};
    }
  }

  void transform_all(bool inverse) {
    const auto roots = call_.make<Complex>(static_cast<std::int64_t>(std::max(height_, width_) / 2));
    const double angle = (inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(roots.size());
    for (std::size_t index = 0; index < roots.size(); ++index)
      roots[index] = std::polar(1.0, angle * static_cast<double>(index));
    for (std::size_t start = 0; start < cells_.size(); start += width_) transform(&cells_[start], width_, 1, roots);
    for (std::size_t start = 0; start < cells_.size(); start += height_ * width_) {
      for (std::size_t column = 0; column < width_; ++column)
        transform(&cells_[start + column], height_, width_, roots);
    }
  }

  /// The cell for an element of the output, whose rows may be shorter.
  Complex at(std::size_t element) const {
    const std::size_t columns = call_.output().shape[-1];
    return cells_[element / columns * width_ + element % columns];
  }

 private:
  const Call& call_;
  std::size_t height_;
  std::size_t width_;
  Array<Complex> cells_;
};

void real_transform(Call& call) {
  if (call.output().type != DataType::Complex64) call.refuse_types();
  const Ints lengths = call.ints(1);
  Planes planes(call, lengths[0], lengths[1]);
  planes.transform_all(false);
  const auto results = call.make<std::complex<float>>(call.elements());
  for (std::size_t index = 0; index < results.size(); ++index) results[index] = std::complex<float>(planes.at(index));
  call.write(Constant(results.owner(), std::as_bytes(std::span(results))));
}

void tosa_transform(Call& call) {
  Planes planes(call, call.shape()[-2], call.shape()[-1]);
  if (call.kind() == Kind::TosaFft2D) planes.add(1, {0, 1});
  planes.transform_all(call.options().flag("inverse"));
  for (const std::size_t output : {0, 1}) {
    const auto parts = call.make<double>(call.elements());
    for (std::size_t index = 0; index < parts.size(); ++index)
      parts[index] = output == 0 ? planes.at(index).real() : planes.at(index).imag();
    call.write(parts, output);
  }
}

const Kernels kKernels{
    {Kind::Rfft2D, real_transform}, {Kind::TosaRfft2D, tosa_transform}, {Kind::TosaFft2D, tosa_transform}};

}  // namespace
}  // namespace passlens::eval
