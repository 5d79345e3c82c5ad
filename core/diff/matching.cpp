#include "diff/matching.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "ir/values.h"

namespace passlens::diff {
namespace {

using Key = std::uint64_t;
using KeyFunction = Key (*)(const Graph&, const Operator&);
using Operators = std::vector<const Operator*>;

Key mix(Key key, std::uint64_t value) {
  key = (key ^ value) * 0x9E3779B97F4A7C15U;
  return key ^ key >> 29U;
}

Key mix(Key key, std::string_view text) {
  return mix(key, std::hash<std::string_view>()(text));
}

Key mix(Key key, const Shape& shape) {
  for (const int size : shape.sizes()) key = mix(key, size);
  return mix(key, shape.rank());
}

Key by_type(const Graph& /*graph*/, const Operator& op) {
  return mix(0, op.title());
}

/// The size of the result survives a change of layout.
Key by_size(const Graph& graph, const Operator& op) {
  return mix(by_type(graph, op), graph.has(op.output()) ? graph[op.output()].shape.elements() : 0);
}

/// Shapes survive quantisation.
Key by_shapes(const Graph& graph, const Operator& op) {
  Key key = by_type(graph, op);
  for (const TensorId id : {op.input(0), op.input(1), op.output()})
    key = graph.has(id) ? mix(key, graph[id].shape) : key;
  return key;
}

Key by_name(const Graph& graph, const Operator& op) {
  return mix(by_shapes(graph, op), graph.has(op.output()) ? graph[op.output()].name : "");
}

/// The start of each constant tells layers apart without reading whole weights.
Key by_content(const Graph& graph, const Operator& op) {
  Key key = by_shapes(graph, op);
  for (const Attribute& option : op.attributes) key += mix(mix(0, option.name), option.text());
  for (const TensorId input : op.inputs) {
    const Tensor* constant = stored_constant(graph, input);
    if (constant == nullptr) continue;
    std::array<char, 128> start{};
    const auto sample = std::span(start).first(std::min<std::uint64_t>(start.size(), constant->data.size()));
    constant->data.read(0, std::as_writable_bytes(sample));
    key = mix(key, std::string_view(sample.data(), sample.size()));
  }
  return key;
}

/// Converters put these between the operators that correspond.
bool is_adapter(const Operator& op) {
  return info_of(op.kind).category == Category::Quantization || has_trait(op.kind, kMemoryOnly) ||
         op.kind == Kind::Transpose || op.kind == Kind::Pad || op.kind == Kind::TosaTranspose;
}

class Matcher {
 public:
  Matcher(const Graph& before, const Graph& after)
      : before_(before),
        after_(after),
        partner_(before.operator_slots(), OperatorId::None),
        taken_(after.operator_slots()) {}

  OperatorIds match() {
    const Operators old = before_.operators();
    const Operators now = after_.operators();
    pair_groups(old, now, by_name, Groups::Single);
    pair_groups(old, now, by_content, Groups::Even);
    for (const KeyFunction key : {by_shapes, by_size}) {
      spread();
      pair_groups(old, now, key, Groups::Even);
    }
    spread();
    for (const KeyFunction key : {by_content, by_shapes, by_size}) {
      pair_groups(old, now, key, Groups::Any);
      spread();
    }
    pair_groups(old, now, by_type, Groups::Even);
    return partner_;
  }

 private:
  /// Which groups of operators with one key are paired, in their order.
  enum class Groups : std::uint8_t { Single, Even, Any };

  void pair_groups(const Operators& old, const Operators& now, KeyFunction key, Groups which) {
    std::map<Key, std::pair<Operators, Operators>> groups;
    for (const Operator* op : old) {
      if (partner_[slot(op->id)] == OperatorId::None) groups[key(before_, *op)].first.push_back(op);
    }
    if (groups.empty()) return;
    for (const Operator* op : now) {
      if (!taken_[slot(op->id)]) groups[key(after_, *op)].second.push_back(op);
    }
    for (const auto& [ignored, group] : groups) {
      const auto& [olds, news] = group;
      if (which != Groups::Any && (olds.size() != news.size() || (which == Groups::Single && olds.size() > 1)))
        continue;
      for (std::size_t i = 0; i < std::min(olds.size(), news.size()); ++i) pair(*olds[i], *news[i]);
    }
  }

  void pair(const Operator& old, const Operator& now) {
    if (partner_[slot(old.id)] != OperatorId::None || taken_[slot(now.id)] || old.title() != now.title()) return;
    partner_[slot(old.id)] = now.id;
    taken_[slot(now.id)] = true;
    fresh_.push_back(&old);
  }

  /// Pairs the neighbours of operators that are paired.
  void spread() {
    while (!fresh_.empty()) {
      for (const Operator* old : std::exchange(fresh_, {})) {
        const Operator& now = after_[partner_[slot(old->id)]];
        for (std::size_t i = 0; i < std::min(old->inputs.size(), now.inputs.size()); ++i)
          pair_sources(old->input(i), now.input(i));
        for (std::size_t i = 0; i < std::min(old->outputs.size(), now.outputs.size()); ++i)
          pair_readers(old->output(i), now.output(i));
      }
    }
  }

  void pair_sources(TensorId old_tensor, TensorId new_tensor) {
    constexpr int kMostAdapters = 4;
    const Operator* old = before_.producer(old_tensor);
    const Operator* now = after_.producer(new_tensor);
    for (int skipped = 0; old != nullptr && now != nullptr && skipped <= kMostAdapters; ++skipped) {
      if (old->title() == now->title()) return pair(*old, *now);
      if (is_adapter(*old)) {
        old = before_.producer(old->input());
      } else if (is_adapter(*now)) {
        now = after_.producer(now->input());
      } else {
        return;
      }
    }
  }

  void pair_readers(TensorId old_tensor, TensorId new_tensor) {
    if (old_tensor == TensorId::None || new_tensor == TensorId::None) return;
    const Operators old = before_.consumers(old_tensor);
    const Operators now = after_.consumers(new_tensor);
    pair_groups(old, now, by_shapes, Groups::Even);
    pair_groups(old, now, by_type, Groups::Single);
  }

  const Graph& before_;
  const Graph& after_;
  OperatorIds partner_;
  std::vector<bool> taken_;
  Operators fresh_;
};

}  // namespace

OperatorIds match_by_structure(const Graph& before, const Graph& after) {
  return Matcher(before, after).match();
}

}  // namespace passlens::diff
