// Operators that group elements.
#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include "eval/elements.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

template <typename T>
T combined(Kind kind, T total, T x) {
  if (kind == Kind::UnsortedSegmentMax) return std::max(total, x);
  if (kind == Kind::UnsortedSegmentMin) return std::min(total, x);
  using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint32_t, T>;
  const auto left = static_cast<Wrapping>(total);
  return static_cast<T>(kind == Kind::UnsortedSegmentProd ? left * x : left + x);
}

template <typename T>
void fold_segments(Call& call, std::span<const std::int32_t> segments) {
  const Kind kind = call.kind();
  T start = kind == Kind::UnsortedSegmentProd ? 1 : 0;
  if (kind == Kind::UnsortedSegmentMax) start = std::numeric_limits<T>::lowest();
  if (kind == Kind::UnsortedSegmentMin) start = std::numeric_limits<T>::max();
  const Array<const T> values = call.read<T>();
  const Array<T> totals = call.make<T>(call.elements());
  std::ranges::fill(totals, start);
  const Integer run = size_between(call.output().shape, 1, call.output().shape.rank());
  for (Integer row = 0; row < std::ssize(segments); ++row) {
    if (segments[row] >= call.output().shape[0]) fail("there is no segment {}", segments[row]);
    for (Integer at = 0; at < run && segments[row] >= 0; ++at) {
      T& total = totals[segments[row] * run + at];
      total = combined(kind, total, values[row * run + at]);
    }
  }
  call.write(totals);
}

void reduce_segments(Call& call) {
  const Ints& sizes = call.shape().sizes();
  const Ints& labelled = call.shape(1).sizes();
  if (std::ranges::mismatch(labelled, sizes).in1 != labelled.end()) fail("its segment numbers do not match its values");
  const Array<const std::int32_t> segments = call.read<std::int32_t>(1);
  const Integer used = segments.empty() ? 0 : Integer{std::ranges::max(segments)} + 1;
  const Shape each(Ints(sizes.begin() + std::ssize(labelled), sizes.end()));
  call.set_shape(0, with_new_axis(each, 0, {call.kind() == Kind::SegmentSum ? used : call.integer(2)}));
  if (is_float(call.input().type)) return fold_segments<float>(call, segments);
  if (call.input().type != DataType::Int32) call.refuse_types();
  fold_segments<std::int32_t>(call, segments);
}

void unique(Call& call) {
  const int count = call.shape(0, 1)[0];
  const Elements from = read_elements(call);
  const auto places = call.make<std::int32_t>(count);
  call.budget().expect_room(128.0 * count);
  std::map<std::string_view, std::int32_t> seen;
  std::vector<Integer> firsts;
  for (int index = 0; index < count; ++index) {
    const auto [entry, is_new] =
        seen.emplace(std::string_view(reinterpret_cast<const char*>(from.at(index)), from.width), firsts.size());
    if (is_new) firsts.push_back(index);
    places[index] = entry->second;
  }
  call.set_shape(0, {static_cast<int>(firsts.size())});
  call.set_shape(1, {count});
  write_picked(call, {&firsts, 1});
  call.write(places, 1);
}

const Kernels kKernels{
    {Kind::SegmentSum, reduce_segments},          {Kind::UnsortedSegmentSum, reduce_segments},
    {Kind::UnsortedSegmentProd, reduce_segments}, {Kind::UnsortedSegmentMax, reduce_segments},
    {Kind::UnsortedSegmentMin, reduce_segments},  {Kind::Unique, unique},
};

}  // namespace
}  // namespace passlens::eval
