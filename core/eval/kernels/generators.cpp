// Operators that make tensors from shapes and scalars.
#include <algorithm>
#include <utility>

#include "eval/elements.h"

namespace passlens::eval {
namespace {

void write_list(Call& call, const Ints& values) {
  const auto list = call.make<std::int32_t>(std::ssize(values));
  std::ranges::copy(values, list.begin());
  call.write(list);
}

void broadcast_lists(Call& call) {
  write_list(call, broadcast(Shape(call.ints(0)), Shape(call.ints(1))).sizes());
}

void fill(Call& call) {
  write_elements(call, filled_elements(call, call.elements(),
                                       call.kind() == Kind::Fill ? read_elements(call, 1) : zero_element(call)));
}

template <typename T>
void count_up(Call& call, T value, T step) {
  const Array<T> values = call.make<T>(call.elements());
  for (T& slot : values) slot = std::exchange(value, value + step);
  call.write(values);
}

void range(Call& call) {
  if (is_float(call.input().type)) return count_up(call, call.read<float>(0)[0], call.read<float>(2)[0]);
  count_up<std::int64_t>(call, call.integer(0), call.integer(2));
}

const Kernels kKernels{
    {Kind::Shape, [](Call& call) { write_list(call, call.shape().sizes()); }},
    {Kind::Rank, [](Call& call) { write_list(call, {call.shape().rank()}); }},
    {Kind::BroadcastArgs, broadcast_lists},
    {Kind::Fill, fill},
    {Kind::ZerosLike, fill},
    {Kind::Range, range},
};

}  // namespace
}  // namespace passlens::eval
