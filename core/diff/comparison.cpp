#include "diff/comparison.h"

#include <algorithm>

#include "diff/changes.h"
#include "diff/matching.h"

namespace passlens::diff {
namespace {

/// Marks the longest rising subsequence of the positions; a negative one is never part of it.
std::vector<bool> longest_rising(const Ints& positions) {
  Ints tails;
  Ints previous(positions.size(), -1);
  for (int i = 0; i < std::ssize(positions); ++i) {
    if (positions[i] < 0) continue;
    const auto place = std::ranges::lower_bound(tails, positions[i], {}, [&](int tail) { return positions[tail]; });
    if (place != tails.begin()) previous[i] = *(place - 1);
    if (place == tails.end()) {
      tails.push_back(i);
    } else {
      *place = i;
    }
  }
  std::vector<bool> marked(positions.size());
  for (int i = tails.empty() ? -1 : tails.back(); i >= 0; i = previous[i]) marked[i] = true;
  return marked;
}

/// Fills in the entries, given each old operator's partner and the pairing of tensors.
Comparison unite(Comparison comparison, const OperatorIds& partners) {
  comparison.paired_after.resize(comparison.after->tensor_slots());
  for (const TensorId id : comparison.tensor_after) {
    if (id != TensorId::None) comparison.paired_after[slot(id)] = true;
  }
  const std::vector<const Operator*> old = comparison.before->operators();
  const std::vector<const Operator*> now = comparison.after->operators();
  Ints position_after(comparison.after->operator_slots());
  for (int i = 0; i < std::ssize(now); ++i) position_after[slot(now[i]->id)] = i;
  Ints positions(old.size());
  std::ranges::transform(old, positions.begin(), [&](const Operator* op) {
    return partners[slot(op->id)] == OperatorId::None ? -1 : position_after[slot(partners[slot(op->id)])];
  });
  const std::vector<bool> anchored = longest_rising(positions);

  std::vector<Entry>& entries = comparison.entries;
  Ints entry_before(old.size());
  Ints entry_after(now.size());
  int next = 0;
  const auto add_new_until = [&](int end) {
    for (; next < end; ++next) {
      entry_after[next] = static_cast<int>(entries.size());
      entries.push_back({nullptr, now[next], Change::Added});
    }
  };
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (anchored[i]) add_new_until(positions[i]);
    entry_before[i] = static_cast<int>(entries.size());
    entries.push_back({old[i], anchored[i] ? now[next++] : nullptr, Change::Removed});
  }
  add_new_until(static_cast<int>(now.size()));

  for (std::size_t i = 0; i < old.size(); ++i) {
    if (positions[i] < 0) continue;
    Entry& entry = entries[entry_before[i]];
    entry.change = differ(comparison, *old[i], *now[positions[i]]) ? Change::Changed : Change::Unchanged;
    if (anchored[i]) continue;
    entry.moved_to = entry_after[positions[i]];
    entries[entry.moved_to].moved_to = entry_before[i];
    entries[entry.moved_to].change = entry.change;
  }
  return comparison;
}

TensorIds pair_tensors(const Graph& before, const Graph& after, const OperatorIds& partners) {
  TensorIds paired(before.tensor_slots(), TensorId::None);
  const auto pair_all = [&](const TensorIds& old, const TensorIds& now, bool stored_only) {
    for (std::size_t i = 0; i < std::min(old.size(), now.size()); ++i) {
      if (old[i] == TensorId::None || now[i] == TensorId::None || paired[slot(old[i])] != TensorId::None) continue;
      const auto is_stored = [](const Tensor& tensor) { return tensor.data || tensor.is_variable; };
      if (!stored_only || (is_stored(before[old[i]]) && is_stored(after[now[i]]))) paired[slot(old[i])] = now[i];
    }
  };
  pair_all(before.inputs, after.inputs, false);
  for (const Operator* op : before.operators()) {
    if (partners[slot(op->id)] == OperatorId::None) continue;
    const Operator& partner = after[partners[slot(op->id)]];
    pair_all(op->outputs, partner.outputs, false);
    pair_all(op->inputs, partner.inputs, true);
  }
  return paired;
}

}  // namespace

Counts count_changes(const Comparison& comparison) {
  Counts counts;
  for (const Entry& entry : comparison.entries) {
    if (entry.moved_to >= 0 && entry.before == nullptr) continue;
    switch (entry.change) {
      case Change::Unchanged: ++counts.unchanged; break;
      case Change::Changed: ++counts.changed; break;
      case Change::Added: ++counts.added; break;
      case Change::Removed: ++counts.removed; break;
    }
  }
  return counts;
}

Comparison compare_steps(std::shared_ptr<const Graph> before, std::shared_ptr<const Graph> after) {
  OperatorIds partners(before->operator_slots(), OperatorId::None);
  for (const Operator* op : before->operators()) {
    if (after->has(op->id)) partners[slot(op->id)] = op->id;
  }
  TensorIds tensors(before->tensor_slots(), TensorId::None);
  for (const Tensor* tensor : before->tensors()) {
    if (after->has(tensor->id)) tensors[slot(tensor->id)] = tensor->id;
  }
  return unite({std::move(before), std::move(after), {}, std::move(tensors)}, partners);
}

Comparison compare_graphs(std::shared_ptr<const Graph> before, std::shared_ptr<const Graph> after) {
  const OperatorIds partners = match_by_structure(*before, *after);
  TensorIds tensors = pair_tensors(*before, *after, partners);
  return unite({std::move(before), std::move(after), {}, std::move(tensors)}, partners);
}

std::vector<Comparison> compare_files(const Model& before, const Model& after) {
  const auto graph_or_empty = [](const Model& model, int index) {
    return index < model.graph_count() ? model.graphs[index] : std::make_shared<const Graph>();
  };
  std::vector<Comparison> comparisons(std::max(before.graph_count(), after.graph_count()));
  for (int index = 0; index < std::ssize(comparisons); ++index) {
    comparisons[index] = compare_graphs(graph_or_empty(before, index), graph_or_empty(after, index));
  }
  return comparisons;
}

}  // namespace passlens::diff
