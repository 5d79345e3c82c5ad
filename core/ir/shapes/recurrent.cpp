#include "base/error.h"
#include "ir/shapes/rules.h"

namespace passlens::shapes {
namespace {

/// The number of sequences that run side by side.
Size batch_of(const Operands& in) {
  const Shape& input = in.shape();
  if (input.rank() != 2 && input.rank() != 3) fail("the input has rank {}, not 2 or 3", input.rank());
  return size_of(input, input.rank() == 3 && in.options().flag("time_major") ? 1 : 0);
}

void expect_if_present(const Operands& in, std::size_t first, std::size_t last, std::int64_t elements) {
  for (std::size_t index = first; index <= last; ++index) {
    if (in.find(index) != nullptr) in.expect_elements(index, elements);
  }
}

void expect_state(const Operands& in, std::size_t index, std::int64_t each) {
  const Size batch = batch_of(in);
  in.input(index);
  if (!batch.dynamic) in.expect_elements(index, Shape{static_cast<int>(batch.value), shape_of({{each}})[0]}.elements());
}

Shapes lstm(const Operands& in) {
  // The basic kernel, and files from before state became an input, have other operands.
  if (in.count() < 20) throw UnknownValue();
  const std::int64_t cells = in.shape(4, 2)[0];
  const std::int64_t inputs = in.shape(4)[1];
  const bool is_diagonal = in.options().flag("diagonal_recurrent_tensors");
  const int outputs = in.shape(8)[-1];
  if (cells == 0 || inputs == 0 || outputs == 0) fail("the weights are empty");
  matched(size_of(in.shape(), -1), {inputs}, "the input's last size and the weights' columns");
  for (const std::size_t required : {2, 3, 6, 7}) in.input(required);
  if (in.find(1) != nullptr) in.input(5);
  if (in.find(16) == nullptr || is_diagonal) matched({cells}, {outputs}, "the numbers of cells and outputs");
  expect_if_present(in, 1, 4, cells * inputs);
  expect_if_present(in, 5, 8, is_diagonal ? cells : cells * outputs);
  expect_if_present(in, 9, 15, cells);
  expect_if_present(in, 16, 16, cells * outputs);
  expect_if_present(in, 17, 17, outputs);
  expect_if_present(in, 20, 23, cells);
  expect_state(in, 18, outputs);
  expect_state(in, 19, cells);
  return {in.shape().with(-1, outputs)};
}

Shapes rnn(const Operands& in) {
  const int units = in.shape(1, 2)[0];
  if (in.shape(1).elements() == 0) fail("the weights are empty");
  matched(size_of(in.shape(), -1), size_of(in.shape(1), 1), "the input's last size and the weights' columns");
  in.expect_elements(2, std::int64_t{units} * units);
  in.expect_elements(3, units);
  expect_state(in, 4, units);
  return {in.shape().with(-1, units)};
}

Shapes svdf(const Operands& in) {
  const int rank = in.options().integer("rank");
  const int filters = in.shape(1, 2)[0];
  if (in.shape(1).elements() == 0 || in.shape(2).elements() == 0) fail("the weights are empty");
  if (rank < 1 || filters % rank != 0) fail("{} filters do not divide by the rank {}", filters, rank);
  matched(size_of(in.shape(0, 2), 1), size_of(in.shape(1), 1), "the input's last size and the weights' columns");
  matched(size_of(in.shape(2, 2), 0), {filters}, "the numbers of filters");
  expect_if_present(in, 3, 3, filters / rank);
  expect_state(in, 4, in.shape(2).elements());
  return {in.shape().with(1, filters / rank)};
}

const Rules kRules{
    {Kind::Lstm, lstm}, {Kind::UnidirectionalSequenceLstm, lstm},
    {Kind::Rnn, rnn},   {Kind::UnidirectionalSequenceRnn, rnn},
    {Kind::Svdf, svdf},
};

}  // namespace
}  // namespace passlens::shapes
