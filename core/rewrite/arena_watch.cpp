#include "rewrite/arena_watch.h"

#include <algorithm>

#include "base/text.h"
#include "eval/evaluator.h"

namespace passlens {

ArenaWatch::ArenaWatch(const Model& model) : graph_(model.main()), values_(graph_.tensor_slots()) {
  if (model.memory_plan && !model.memory_plan->offsets.empty()) offsets_ = model.memory_plan->offsets.front();
}

void ArenaWatch::begin(std::span<const Tensor> inputs) {
  current_ = nullptr;
  std::ranges::fill(values_, Constant());
  for (std::size_t i = 0; i < inputs.size(); ++i) write(graph_.inputs.at(i), inputs[i].data);
}

void ArenaWatch::computed(const Operator& op, const Tensor& value) {
  if (offsets_.empty() || !graph_.has(op.id) || &graph_[op.id] != &op) return;
  if (current_ != &op) {
    current_ = &op;
    next_output_ = 0;
    for (const TensorId input : op.inputs) expect_intact(input);
  }
  write(op.output(next_output_++), value.data);
}

void ArenaWatch::end() {
  for (const TensorId output : graph_.outputs()) expect_intact(output);
}

int ArenaWatch::offset_of(TensorId id) const {
  return slot(id) < offsets_.size() ? offsets_[slot(id)] : -1;
}

void ArenaWatch::write(TensorId id, const Constant& data) {
  // A plan is made for the stored shapes only.
  if (offset_of(id) < 0 || std::cmp_not_equal(data.size(), graph_[id].bytes())) return;
  const std::uint64_t end = offset_of(id) + data.size();
  if (end > limits::kCheckBytes) throw eval::Unsupported("the arena is too large");
  if (arena_.size() < end) arena_.resize(end);
  std::ranges::copy(data.bytes(), arena_.begin() + offset_of(id));
  values_[slot(id)] = data;
}

void ArenaWatch::expect_intact(TensorId id) {
  if (offset_of(id) < 0 || !values_[slot(id)] || !fault_.empty()) return;
  const std::span<const std::byte> value = values_[slot(id)].bytes();
  if (!std::equal(value.begin(), value.end(), arena_.begin() + offset_of(id))) {
    fault_ = fmt::format("the memory plan overwrites '{}' while it is still needed", printable(graph_[id].name));
  }
}

}  // namespace passlens
