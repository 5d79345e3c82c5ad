// Means, sums, extremes and softmax.
#include <algorithm>

#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "npu/blocks.h"
#include "npu/lowering.h"
#include "npu/operands.h"
#include "npu/softmax_recipe.h"
#include "npu/weights.h"

namespace passlens::npu {
namespace {

/// The extreme along the width of `view`.
void add_extreme(Lowering& lowering, Engine engine, const Operand& input, const Box& view, const Operand& output) {
  Job& job = lowering.add(engine, {reshaped(input, view)}, reshaped(output, {view.h, 1, view.c}));
  job.sweep = {1, view.w};
  if (view.h <= kLongestAxis) return;
  // More rows than a command can count make several commands; for a pool, one for each block.
  const std::int64_t rows = engine == Engine::Reduce
                                ? divide_up(view.h, divide_up(view.h, kLongestAxis))
                                : choose_blocking(job, kLongestAxis, false, lowering.target).output.h;
  job.inputs.front() = slice_of(job.inputs.front(), view.with_height(rows));
  job.output = slice_of(job.output, job.output.part.with_height(rows));
  job.repeats = divide_up(view.h, rows);
}

/// The largest value of each row. An Ethos-U85 turns many rows into channels first, to work on them side by side.
void add_row_maximum(Lowering& lowering, const Operand& input, const Operand& output) {
  const Box& box = input.part;
  if (!lowering.on_u85() || input.bits > 8 || (box.w > 1 ? box.w : box.h) < kBrick) {
    add_extreme(lowering, Engine::MaxPool, input, {box.area(), box.c, 1}, output);
    return;
  }
  const Box turned = box.w > 1 ? Box{box.c, box.h, box.w} : Box{box.c, 1, box.h};
  const Operand columns = lowering.compute(Engine::Transpose, {input}, turned, input.bits);
  lowering.add(Engine::MaxPool, {columns}, reshaped(output, turned.with_height(1))).sweep = {box.c, 1};
}

Engine engine_of(Kind kind) {
  if (kind == Kind::NpuAdd || kind == Kind::NpuSub) return Engine::Add;
  if (kind == Kind::NpuReduceSum) return Engine::ReduceSum;
  return kind == Kind::NpuMul ? Engine::Multiply : Engine::Elementwise;
}

void lower_softmax(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  const std::vector<SoftmaxStep> steps = softmax_recipe(lowering.graph[op.input()].type);
  std::vector<Operand> results;
  for (const SoftmaxStep& step : steps) {
    std::vector<Operand> operands;
    for (const int index : {step.left, step.right}) {
      if (index == SoftmaxStep::kAbsent) continue;
      operands.push_back(index == SoftmaxStep::kInput      ? input
                         : index == SoftmaxStep::kConstant ? lowering.scalar(32)
                                                           : results[static_cast<std::size_t>(index)]);
    }
    const Box box = step.per_row ? input.part.with_depth(1) : input.part;
    // On the older NPUs, Vela puts an addition of zeros before the last step.
    if (&step == &steps.back() && !lowering.on_u85())
      operands.front() = lowering.compute(Engine::Add, {lowering.constant(box, 32), operands.front()}, box, 32);
    const Operand result = &step == &steps.back() ? reshaped(lowering.whole(op.output()), box)
                                                  : lowering.temporary(box, bits_of(step.type));
    if (step.kind == Kind::NpuReduceMax)
      add_row_maximum(lowering, input, result);
    else if (step.table == SoftmaxStep::Table::None)
      lowering.add(engine_of(step.kind), operands, result);
    else
      give_table(
          lowering.add(Engine::Table, {lowering.compute(engine_of(step.kind), operands, box, input.bits)}, result));
    results.push_back(result);
  }
}

/// Depthwise convolutions with weights of one, each over at most 64 rows and 4,096 cells, then a multiplication.
void lower_mean(Lowering& lowering, const Reduction& mean) {
  constexpr std::int64_t kMostRows = 64;
  constexpr std::int64_t kMostCells = 4096;
  const Ints own = lowering.sizes(mean.input);
  Box box = box_of(own);
  Box kernel;
  for (const int axis : mean.axes) {
    const auto from_end = std::ssize(own) - axis;
    (from_end == 1   ? kernel.c
     : from_end == 2 ? kernel.w
                     : kernel.h) *= std::max(own.at(static_cast<std::size_t>(axis)), 1);
  }
  if (kernel.c > 1) {
    // The channels take the place of the axis that is 1.
    kernel = {box.w == 1 ? kernel.h : kernel.w, kernel.c, 1};
    box = {box.area(), box.c, 1};
  }
  const Box result = box.counted_in(kernel);
  if (kernel.h > kMostRows && kernel.w > 1 && kernel.area() <= kMostCells) {
    box = {1, box.area(), box.c};
    kernel = {1, kernel.area(), 1};
  }

  const Operand input = reshaped(lowering.whole(mean.input), box);
  const std::int64_t rows = std::max<std::int64_t>(std::min({kernel.h, kMostCells / kernel.w, kMostRows}), 1);
  const std::int64_t parts = divide_up(kernel.h, rows);
  Job& job = lowering.add(Engine::Depthwise, {parts > 1 ? slice_of(input, box.with_height(rows)) : input},
                          lowering.temporary(result, 32));
  job.sweep = {divide_up(kernel.h, parts), kernel.w};
  job.weights = {uniform_statistics(job.sweep.area() * box.c)};
  job.repeats = parts;
  Operand sum = job.output;
  if (parts > 1) {
    sum = lowering.compute(Engine::Add, {sum, sum}, result, 32);
    lowering.repeat_from(lowering.job_count() - 1, parts - 1);
  }
  lowering.add(Engine::Multiply, {sum, lowering.scalar(32)}, reshaped(lowering.whole(mean.output), result));
}

/// One axis at a time. The NPU sums along the depth, and finds extremes along the width.
void lower_other_reduction(Lowering& lowering, const Reduction& reduction) {
  Ints sizes = lowering.sizes(reduction.input);
  Operand value = lowering.whole(reduction.input);
  if (reduction.axes.empty()) lowering.alias(reduction.input, reduction.output);
  for (const int axis : reduction.axes) {
    const Box view = box_around(sizes, static_cast<std::size_t>(axis));
    sizes.at(static_cast<std::size_t>(axis)) = 1;
    const Operand result = axis == reduction.axes.back() ? lowering.whole(reduction.output)
                                                         : lowering.temporary(box_of(sizes), value.bits);
    if (reduction.form == Reduction::Form::Min && !lowering.on_u85()) {
      // There is only a maximum, so the values are negated before and after it.
      const Operand largest = lowering.temporary_like(result);
      const Operand negated =
          lowering.compute(Engine::Add, {lowering.scalar(value.bits), value}, value.part, value.bits);
      add_extreme(lowering, Engine::MaxPool, negated, view, largest);
      lowering.add(Engine::Add, {lowering.scalar(value.bits), largest}, result);
    } else if (reduction.form != Reduction::Form::Sum) {
      add_extreme(lowering, lowering.on_u85() ? Engine::Reduce : Engine::MaxPool, value, view, result);
    } else {
      if (view.c > 1)
        value = lowering.compute(Engine::Transpose, {reshaped(value, view)}, {view.h, view.c, view.w}, value.bits);
      lowering.add(Engine::ReduceSum, {value}, reshaped(result, value.part.with_depth(1)));
    }
    value = result;
  }
}

void lower_arg_max(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  const Operand output = lowering.whole(op.output());
  if (lowering.on_u85()) {
    const Ints sizes = lowering.sizes(op.input());
    const Ints named = constant_ints(lowering.graph, op.input(1)).value_or(Ints{});
    const std::int64_t axis = named.empty() ? op.attributes.integer("axis") : named.front();
    add_extreme(lowering, Engine::Reduce, input,
                box_around(sizes, static_cast<std::size_t>(axis < 0 ? axis + std::ssize(sizes) : axis)), output);
    return;
  }
  // Each value gets its index in its low bits. A table takes the index out of the maximum, and it is then widened.
  const Box& box = input.part;
  Job& tagging = lowering.add(Engine::Depthwise, {input}, lowering.temporary(box, 16));
  tagging.weights = {uniform_statistics(box.c)};
  const Operand tagged = tagging.output;
  const Operand largest = lowering.temporary(box.with_depth(1), 16);
  add_extreme(lowering, Engine::MaxPool, tagged, {box.area(), box.c, 1}, largest);
  const Operand index = lowering.temporary_like(largest);
  give_table(lowering.add(Engine::Table, {largest}, index));
  Operand wide = index;
  if (output.bits > 32) {
    wide = lowering.compute(Engine::Add, {index, lowering.scalar(16)}, index.part, 32);
    wide.breaks_bricks = true;
  }
  lowering.add(Engine::Add, {wide, lowering.scalar(wide.bits)}, reshaped(output, index.part));
}

}  // namespace

bool lower_reduction(Lowering& lowering, const Operator& op) {
  if (op.kind == Kind::Softmax) {
    lower_softmax(lowering, op);
  } else if (op.kind == Kind::ArgMax || op.kind == Kind::TosaArgMax) {
    lower_arg_max(lowering, op);
  } else if (op.kind == Kind::NpuReduceMax) {
    add_row_maximum(lowering, lowering.whole(op.input()), lowering.whole(op.output()));
  } else if (op.kind == Kind::NpuReduceSum) {
    lowering.add(Engine::ReduceSum, {lowering.whole(op.input())}, lowering.whole(op.output()));
  } else if (const auto reduction = as_reduction(lowering.graph, &op)) {
    if (reduction->form == Reduction::Form::Mean)
      lower_mean(lowering, *reduction);
    else
      lower_other_reduction(lowering, *reduction);
  } else {
    return false;
  }
  return true;
}

}  // namespace passlens::npu
