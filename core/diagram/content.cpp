#include "diagram/content.h"

#include <algorithm>
#include <map>
#include <utility>

#include "diagram/card_text.h"
#include "ir/fused.h"

namespace passlens::diagram {
namespace {

struct Source {
  int card = -1;
  int port = 0;
  bool operator==(const Source&) const = default;
};

/// One of the graphs, and where each of its tensors comes from in the diagram.
struct Half {
  Half(const Graph& whole, Side which)
      : graph(whole), side(which), sources(whole.tensor_slots()), claimed(whole.operator_slots()) {}

  Source source_of(TensorId id) const { return id == TensorId::None ? Source() : sources[slot(id)]; }

  const Graph& graph;
  Side side;
  std::vector<Source> sources;
  /// Operators drawn as rows that already belong to a card.
  std::vector<bool> claimed;
};

template <typename Id>
Change presence(Paired<Id> pair) {
  if (pair.before == Id::None) return Change::Added;
  return pair.after == Id::None ? Change::Removed : Change::Unchanged;
}

class ContentBuilder {
 public:
  /// Without a comparison, the two graphs are the same.
  ContentBuilder(const Graph& before, const Graph& after, const diff::Comparison* comparison)
      : before_(before, Side::Before), after_(after, Side::After), comparison_(comparison) {}

  Content build(const std::vector<diff::Entry>& entries) && {
    content_.cards.reserve(entries.size() + after_.graph.inputs.size() + after_.graph.outputs().size());
    for (const auto tensor : pair_up(before_.graph.inputs, after_.graph.inputs)) add_input(tensor);
    for (const diff::Entry& entry : entries) add_operator(entry);
    for (const auto tensor : pair_up(before_.graph.outputs(), after_.graph.outputs())) add_output(tensor);
    return std::move(content_);
  }

 private:
  int next_card() const { return static_cast<int>(content_.cards.size()); }

  /// By the part that they play, and failing that by position.
  std::vector<Paired<TensorId>> pair_up(const TensorIds& before, const TensorIds& after) const {
    std::vector<Paired<TensorId>> pairs;
    std::multimap<TensorId, std::size_t> unpaired;
    for (const TensorId id : after) {
      unpaired.emplace(id, pairs.size());
      pairs.push_back({.after = id});
    }
    std::vector<std::size_t> left_over;
    for (std::size_t index = 0; index < before.size(); ++index) {
      const TensorId twin = comparison_ != nullptr ? comparison_->tensor_after.at(slot(before[index])) : before[index];
      if (const auto found = unpaired.lower_bound(twin); found != unpaired.end() && found->first == twin) {
        pairs[found->second].before = before[index];
        unpaired.erase(found);
      } else {
        left_over.push_back(index);
      }
    }
    for (const std::size_t index : left_over) {
      const bool vacant = index < after.size() && pairs[index].before == TensorId::None;
      (vacant ? pairs[index] : pairs.emplace_back()).before = before[index];
    }
    return pairs;
  }

  /// Sets the text after, and the text before if that differs.
  void describe(Paired<TensorId> tensor, std::string (*text_of)(const Tensor&), std::string& text,
                std::string& old_text) const {
    const Tensor* before = tensor.before == TensorId::None ? nullptr : &before_.graph[tensor.before];
    const Tensor* after = tensor.after == TensorId::None ? nullptr : &after_.graph[tensor.after];
    text = text_of(after != nullptr ? *after : *before);
    if (before == nullptr || after == nullptr || before == after) return;
    if (std::string old = text_of(*before); old != text) old_text = std::move(old);
  }

  void add_port(Card& card, Paired<TensorId> tensor) {
    const Source source{next_card(), static_cast<int>(card.ports.size())};
    Port& port = card.ports.emplace_back(Port{.tensor = tensor});
    if (tensor.exists()) describe(tensor, edge_label, port.label, port.old_label);
    if (tensor.before != TensorId::None) before_.sources[slot(tensor.before)] = source;
    if (tensor.after != TensorId::None) after_.sources[slot(tensor.after)] = source;
  }

  Card terminal(Role role, Paired<TensorId> tensor) const {
    Card card{.role = role, .change = presence(tensor), .tensor = tensor};
    describe(tensor, tensor_title, card.title, card.old_title);
    if (!card.old_title.empty()) card.change = Change::Changed;
    return card;
  }

  void add_input(Paired<TensorId> tensor) {
    Card card = terminal(Role::Input, tensor);
    add_port(card, tensor);
    if (!card.ports.front().old_label.empty()) card.change = Change::Changed;
    content_.cards.push_back(std::move(card));
  }

  void add_output(Paired<TensorId> tensor) {
    connect(tensor, 0);
    content_.cards.push_back(terminal(Role::Output, tensor));
  }

  /// Adds the edge or edges into one input of the next card.
  void connect(Paired<TensorId> tensor, int input) {
    const Source before = before_.source_of(tensor.before);
    const Source after = after_.source_of(tensor.after);
    const auto add = [&](Source source, Paired<TensorId> carried) {
      if (source.card < 0) return;
      content_.edges.push_back({source.card, source.port, next_card(), input, presence(carried), carried});
    };
    if (before == after) {
      add(after, tensor);
    } else {
      add(before, {.before = tensor.before});
      add(after, {.after = tensor.after});
    }
  }

  static std::vector<Row> rows_of(const Half& half, const Operator& op) {
    std::vector<bool> on_edge(op.inputs.size());
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      on_edge[input] = half.source_of(op.inputs[input]).card >= 0;
    }
    return operator_rows(half.graph, op, on_edge, half.side);
  }

  /// An operator that only unpacks weights belongs to the first card that shows them.
  static void claim_unpackers(Half& half, const Operator& op, Card& card) {
    for (const TensorId input : op.inputs) {
      if (half.source_of(input).card >= 0) continue;
      for (const Operator* unpacker = half.graph.producer(input); unpacker != nullptr;
           unpacker = half.graph.producer(unpacker->input())) {
        if (half.claimed[slot(unpacker->id)] || !is_drawn_as_row(half.graph, *unpacker)) break;
        half.claimed[slot(unpacker->id)] = true;
        card.members.push_back({half.side, unpacker->id});
      }
    }
  }

  void fill_in_both_sides(const diff::Entry& entry, Card& card) const {
    card.change = entry.change;
    if (entry.before->title() != entry.after->title()) card.old_title = short_name(entry.before->title());
    if (comparison_ == nullptr) {
      card.rows = rows_of(after_, *entry.after);
      for (Row& row : card.rows) row.tensor.before = row.tensor.after;
      return;
    }
    card.rows = merged_rows(*comparison_, entry, rows_of(before_, *entry.before), rows_of(after_, *entry.after));
    if (std::ranges::any_of(card.rows, [](const Row& row) { return row.change != Change::Unchanged; })) {
      card.change = Change::Changed;
    }
  }

  void add_operator(diff::Entry entry) {
    if (entry.before != nullptr && is_drawn_as_row(before_.graph, *entry.before)) entry.before = nullptr;
    if (entry.after != nullptr && is_drawn_as_row(after_.graph, *entry.after)) entry.after = nullptr;
    if (entry.before == nullptr && entry.after == nullptr) return;
    static const Operator kAbsent;
    const Operator& before = entry.before != nullptr ? *entry.before : kAbsent;
    const Operator& after = entry.after != nullptr ? *entry.after : kAbsent;
    const Operator& shown = entry.after != nullptr ? after : before;

    Card card{.moved = entry.moved_to >= 0,
              .category = info_of(leading_kind(shown)).category,
              .op = {before.id, after.id},
              .title = short_name(shown.title())};
    if (card.moved) {
      const diff::Entry& twin = comparison_->entries.at(entry.moved_to);
      card.twin =
          twin.after != nullptr ? OperatorRef{Side::After, twin.after->id} : OperatorRef{Side::Before, twin.before->id};
    }
    if (shown.file_index >= 0) card.tag = "#" + std::to_string(shown.file_index);
    card.change = presence(card.op);
    if (card.change == Change::Unchanged) {
      fill_in_both_sides(entry, card);
    } else {
      card.rows = rows_of(entry.after != nullptr ? after_ : before_, shown);
    }
    claim_unpackers(before_, before, card);
    claim_unpackers(after_, after, card);
    for (std::size_t input = 0; input < std::max(before.inputs.size(), after.inputs.size()); ++input) {
      connect({before.input(input), after.input(input)}, static_cast<int>(input));
    }
    for (std::size_t output = 0; output < std::max(before.outputs.size(), after.outputs.size()); ++output) {
      add_port(card, {before.output(output), after.output(output)});
    }
    content_.cards.push_back(std::move(card));
  }

  Half before_;
  Half after_;
  const diff::Comparison* comparison_;
  Content content_;
};

}  // namespace

Content content_of(const diff::Comparison& comparison) {
  return ContentBuilder(*comparison.before, *comparison.after, &comparison).build(comparison.entries);
}

Content content_of(const Graph& graph) {
  std::vector<diff::Entry> entries;
  for (const Operator* op : graph.operators()) entries.push_back({op, op});
  return ContentBuilder(graph, graph, nullptr).build(entries);
}

}  // namespace passlens::diagram
