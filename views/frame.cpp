#include "views/frame.h"

#include <algorithm>

namespace passlens::views {
namespace {

bool holds(const Graph& graph, const Item& item) {
  return item.is_operator() ? graph.has(item.op) : graph.has(item.tensor);
}

const Operator* operator_on(const diff::Entry& entry, Side side) {
  return side == Side::Before ? entry.before : entry.after;
}

Item paired_tensor(const diff::Comparison& comparison, const Item& item) {
  const TensorIds& pairs = comparison.tensor_after;
  if (item.side == Side::Before) return item.with(pairs.at(slot(item.tensor)));
  const auto pair = std::ranges::find(pairs, item.tensor);
  return item.with(pair == pairs.end() ? TensorId::None : static_cast<TensorId>(pair - pairs.begin()));
}

}  // namespace

std::shared_ptr<const Graph> Frame::graph(Side side) const {
  static const auto kEmpty = std::make_shared<const Graph>();
  const Snapshot& owner = model(side);
  return owner && subgraph < owner->graph_count() ? owner->graphs[static_cast<std::size_t>(subgraph)] : kEmpty;
}

int Frame::graph_count() const {
  return after ? std::max(before->graph_count(), after->graph_count()) : 0;
}

std::optional<Item> Frame::find(Item item) const {
  if (item.empty() || item.subgraph != subgraph) return std::nullopt;
  if (of_files) return holds(*graph(item.side), item) ? std::optional(item) : std::nullopt;
  for (const Side side : {Side::After, Side::Before}) {
    item.side = side;
    if (holds(*graph(side), item)) return item;
  }
  return std::nullopt;
}

std::optional<Item> Frame::on_side(const Item& item, Side side) const {
  if (!find(item)) return std::nullopt;
  Item result = item;
  if (of_files && item.side != side && item.is_tensor()) {
    result = paired_tensor(*comparison, item);
  } else if (of_files && item.side != side) {
    const diff::Entry* entry = entry_of(item);
    if (entry->moved_to >= 0) entry = &comparison->entries[static_cast<std::size_t>(entry->moved_to)];
    const Operator* other = operator_on(*entry, side);
    result.op = other != nullptr ? other->id : OperatorId::None;
  }
  result.side = side;
  return holds(*graph(side), result) ? std::optional(result) : std::nullopt;
}

const diff::Entry* Frame::entry_of(const Item& item) const {
  if (!comparison) return nullptr;
  const auto found = std::ranges::find_if(comparison->entries, [&](const diff::Entry& entry) {
    const Operator* op = operator_on(entry, item.side);
    return op != nullptr && op->id == item.op;
  });
  return found == comparison->entries.end() ? nullptr : &*found;
}

}  // namespace passlens::views
