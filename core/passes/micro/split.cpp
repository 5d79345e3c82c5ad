#include "passes/micro/split.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

#include "ir/values.h"
#include "memory/block.h"
#include "memory/micro_support.h"

namespace passlens::passes {
namespace {

class Emitter {
 public:
  Emitter(Builder& builder, const Split& split, IndexConstants& constants)
      : builder_(builder), split_(split), region_(*split.region), constants_(constants), turns_(split.count()) {}

  void emit() {
    // Cut first, an input is freed part by part; were it read again later, all of it would stay.
    for (turn_ = 0; turn_ < split_.count(); ++turn_) {
      if (!region_.trace(split_.rows(turn_), turn().part)) fail("a part of the region would be empty");
      turn().pieces.resize(region_.values().size());
      for (int value = 0; value < std::ssize(region_.values()); ++value) take_input(value);
    }
    for (turn_ = 0; turn_ < split_.count(); ++turn_) {
      for (int stage = static_cast<int>(region_.stages().size()) - 1; stage >= 0; --stage) emit_stage(stage);
    }
    for (int value = static_cast<int>(region_.values().size()) - 1; value >= 0; --value) {
      if (region_.values()[value].is_result()) join(value);
    }
  }

 private:
  struct Piece {
    Range rows;
    TensorId tensor;
  };
  struct Turn {
    Region::Part part;
    /// For each value, the pieces at hand. The first holds all the others.
    std::vector<std::vector<Piece>> pieces;
  };

  Turn& turn() { return turns_[turn_]; }
  const Graph& graph() const { return builder_.graph(); }

  /// Short, since there are many and the file holds them all.
  std::string new_name() const {
    return fmt::format("{}{}", region_.cuts_channels() ? "group" : "strip", graph().tensor_slots());
  }

  TensorId add_activation(TensorId like, int axis, int rows) {
    const Tensor& whole = graph()[like];
    Quantization quantization{whole.quantization.scales, whole.quantization.zero_points};
    return builder_.add(Tensor{
        .name = new_name(), .type = whole.type, .shape = whole.shape.with(axis, rows), .quantization = quantization});
  }

  TensorId indices(const Ints& values, const Shape& shape) {
    TensorId& id = constants_.try_emplace({shape.sizes(), values}, TensorId::None).first->second;
    Tensor constant = reshaped(make_ints(values), shape);
    // One that an abandoned rewrite added is gone again.
    if (!graph().has(id) || graph()[id].shape != shape || !(graph()[id].data == constant.data)) {
      constant.name = new_name();
      id = builder_.add(std::move(constant));
    }
    return id;
  }
  TensorId indices(const Ints& values) { return indices(values, {static_cast<int>(values.size())}); }

  void add_to_group(Operator op) {
    const Operator& first = *region_.stages().back().op;
    op.group = fmt::format("{} {} of {} from {}", region_.cuts_channels() ? "channel group" : "strip",
                           split_.backward ? split_.count() - turn_ : turn_ + 1, split_.count(), first.label());
    builder_.add(std::move(op));
  }

  Piece cut(Piece from, int axis, Range rows) {
    const TensorId output = add_activation(from.tensor, axis, rows.size());
    const Ints size = graph()[output].shape.sizes();
    Ints begin(size.size(), 0);
    begin[axis] = rows.begin - from.rows.begin;
    add_to_group({.kind = Kind::Slice, .inputs = {from.tensor, indices(begin), indices(size)}, .outputs = {output}});
    return {rows, output};
  }

  void take_input(int index) {
    const Region::Value& value = region_.values()[index];
    if (value.producer >= 0) return;
    Piece piece{{0, value.rows}, value.tensor};
    const Range rows{aligned_start(value, turn().part.needed[index]), turn().part.needed[index].end};
    if (value.is_freed_in_parts() && rows != piece.rows) piece = cut(piece, value.axis, rows);
    turn().pieces[index].push_back(piece);
  }

  TensorId piece_of(int value, Range rows) {
    std::vector<Piece>& pieces = turn().pieces[value];
    const auto found = std::find_if(pieces.begin(), pieces.end(), [&](Piece piece) { return piece.rows == rows; });
    if (found != pieces.end()) return found->tensor;
    pieces.push_back(cut(pieces.front(), region_.values()[value].axis, rows));
    return pieces.back().tensor;
  }

  TensorId piece_of_constant(TensorId id, int axis, Range rows) {
    Ints chosen(rows.size());
    std::iota(chosen.begin(), chosen.end(), rows.begin);
    Tensor piece = gathered(graph()[id], axis, chosen);
    piece.name = new_name();
    return builder_.add(std::move(piece));
  }

  /// Mends the operands and options that state sizes.
  Operator resized(Operator op, const Region::Stage& stage, SplitRule::Reach reach) {
    const int axis = region_.values()[stage.output].axis;
    const Shape shape = graph()[op.output()].shape;
    if (auto padding = as_padding(graph(), stage.op.get())) {
      padding->margins[axis] = {reach.input.begin + stage.rule.before - reach.output.begin,
                                reach.output.end - reach.input.end - stage.rule.before};
      Ints amounts;
      for (const Margin margin : padding->margins) amounts.insert(amounts.end(), {margin.before, margin.after});
      op.inputs[1] = indices(amounts, {shape.rank(), 2});
    } else if (auto slice = as_slice(graph(), stage.op.get())) {
      slice->begin[axis] = 0;
      return operator_for(builder_, Slice{op.input(), op.output(), slice->begin, shape.sizes(), slice->stride});
    } else if (has_trait(op.kind, kMemoryOnly)) {
      return {.kind = Kind::Reshape, .inputs = {op.input(), indices(shape.sizes())}, .outputs = op.outputs};
    } else if (op.kind == Kind::ResizeNearestNeighbor) {
      op.inputs[1] = indices({shape[1], shape[2]});
    } else if (op.kind == Kind::DepthwiseConv2D) {
      op.attributes.set({"depth_multiplier", std::int64_t{shape[3] / graph()[op.input()].shape[3]}});
    }
    return op;
  }

  void emit_stage(int index) {
    const Region::Stage& stage = region_.stages()[index];
    const Region::Part& part = turn().part;
    Operator op = *stage.op;
    op.file_index = -1;
    for (int input = 0; input < std::ssize(op.inputs); ++input) {
      const int axis = stage.rule.axes[input];
      if (axis == SplitRule::kWhole) continue;
      const Range rows = part.rows_read(index, input);
      op.inputs[input] = stage.inputs[input] >= 0 ? piece_of(stage.inputs[input], rows)
                                                  : piece_of_constant(op.inputs[input], axis, rows);
    }
    const Region::Value& value = region_.values()[stage.output];
    const SplitRule::Reach reach = part.reaches[index];
    op.outputs = {add_activation(value.tensor, value.axis, reach.output.size())};
    turn().pieces[stage.output].push_back({reach.output, op.output()});
    Operator copy = resized(std::move(op), stage, reach);
    copy.origins = stage.op->origins;
    add_to_group(std::move(copy));
    if (value.is_result()) piece_of(stage.output, part.kept[stage.output]);
  }

  void concatenate(TensorIds inputs, int axis, TensorId output) {
    builder_.add(operator_for(builder_, Concatenation{std::move(inputs), output, axis}));
  }

  void join(int index) {
    const Region::Value& value = region_.values()[index];
    TensorIds pieces;
    for (turn_ = 0; turn_ < split_.count(); ++turn_) pieces.push_back(piece_of(index, turn().part.kept[index]));
    if (split_.backward) std::reverse(pieces.begin(), pieces.end());
    while (std::ssize(pieces) > memory::kMostJoined) {
      const TensorIds some(pieces.begin(), pieces.begin() + memory::kMostJoined);
      int rows = 0;
      for (const TensorId piece : some) rows += graph()[piece].shape[value.axis];
      pieces.erase(pieces.begin() + 1, pieces.begin() + memory::kMostJoined);
      pieces.front() = add_activation(value.tensor, value.axis, rows);
      concatenate(some, value.axis, pieces.front());
    }
    concatenate(pieces, value.axis, value.tensor);
  }

  Builder& builder_;
  const Split& split_;
  const Region& region_;
  IndexConstants& constants_;
  std::vector<Turn> turns_;
  int turn_ = 0;
};

}  // namespace

int aligned_rows(const Region::Value& value) {
  return static_cast<int>(memory::kAlignment / std::gcd(memory::kAlignment, value.row_bytes));
}

int aligned_start(const Region::Value& value, Range rows) {
  return rows.begin - rows.begin % aligned_rows(value);
}

std::optional<Split> even_strips(const Graph& graph, const Operator& first, const Operator& last, int count) {
  if (last.output() == TensorId::None || graph[last.output()].shape.rank() != 4) return {};
  const auto region = std::make_shared<Region>(graph, last, 1);
  do {
    if (!region->grow()) return {};
  } while (region->stages().back().op->id != first.id);
  if (count < 2 || count > region->rows()) return {};

  Split split{region, {0}};
  Region::Part part;
  for (int index = 1; index <= count; ++index) {
    split.edges.push_back(static_cast<int>(std::int64_t{region->rows()} * index / count));
    if (!region->trace(split.rows(index - 1), part)) return {};
  }
  return split;
}

void emit_parts(Builder& builder, const Split& split, IndexConstants& constants) {
  Emitter(builder, split, constants).emit();
}

void apply_split(Edit& edit, const Split& split, IndexConstants& constants) {
  edit.place_before(edit.graph().next(split.region->stages().front().op->id));
  for (const Region::Stage& stage : split.region->stages()) edit.remove(*stage.op);
  emit_parts(edit, split, constants);
}

}  // namespace passlens::passes
