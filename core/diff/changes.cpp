#include "diff/changes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "ir/describe.h"
#include "ir/values.h"

namespace passlens::diff {
namespace {

constexpr std::string_view kAbsent = "(none)";

bool same_values(const Tensor& a, const Tensor& b) {
  const bool same_layout = a.sparsity == b.sparsity || (a.sparsity && b.sparsity && *a.sparsity == *b.sparsity);
  return same_layout && a.data == b.data;
}

std::string values_text(const Graph& graph, const Tensor& tensor) {
  constexpr int kValuesShown = 8;
  if (!tensor.data) return "computed";
  const auto values = tensor.shape.elements() <= kValuesShown ? constant_ints(graph, tensor.id) : std::nullopt;
  return values ? "[" + joined(*values) + "]" : short_bytes(static_cast<std::int64_t>(tensor.data.size()));
}

/// How far the real values have moved, where both sides have as many.
std::string distance_text(const Tensor& before, const Tensor& after) {
  constexpr std::int64_t kMostCompared = 1 << 24;
  if (!before.data || !after.data || before.shape != after.shape || before.shape.elements() > kMostCompared) return "";
  const std::vector<float> old = real_values(before);
  const std::vector<float> now = real_values(after);
  std::int64_t moved = 0;
  float largest = 0;
  for (std::size_t i = 0; i < old.size(); ++i) {
    moved += old[i] == now[i] ? 0 : 1;
    largest = std::max(largest, std::abs(old[i] - now[i]));
  }
  return fmt::format("; {} of {} values differ, by up to {:.3g}", with_commas(moved), with_commas(std::ssize(old)),
                     largest);
}

/// Walks the two sides of an operator. It either stops at the first difference or describes them all.
class Inspection {
 public:
  Inspection(const Comparison& comparison, bool describes) : comparison_(comparison), describes_(describes) {}

  void compare(const Operator& old, const Operator& now) {
    if (&old != &now) compare_records(old, now);
    for (std::size_t i = 0; i < std::max(old.inputs.size(), now.inputs.size()); ++i) {
      const std::string_view role = input_role(now, i);
      compare_operand(role.empty() ? "input" : role, role.empty() ? i + 1 : 0, old.input(i), now.input(i), false);
    }
    const std::size_t outputs = std::max(old.outputs.size(), now.outputs.size());
    for (std::size_t i = 0; i < outputs; ++i)
      compare_operand("output", outputs > 1 ? i + 1 : 0, old.output(i), now.output(i), true);
  }

  bool found = false;
  std::vector<Detail> details;

 private:
  /// Returns whether a difference should be described.
  bool notice(bool differs) {
    found = found || differs;
    return differs && describes_;
  }

  void compare_records(const Operator& old, const Operator& now) {
    if (notice(old.title() != now.title())) details.push_back({"type", printable(old.title()), printable(now.title())});
    if (notice(old.custom_options != now.custom_options)) details.push_back({"custom options", "", "other bytes"});
    if (notice(old.attributes != now.attributes)) {
      std::map<std::string_view, std::pair<std::string, std::string>> options;
      for (const Attribute& option : old.attributes) options[option.name] = {option.text(), std::string(kAbsent)};
      for (const Attribute& option : now.attributes)
        options.try_emplace(option.name, kAbsent, "").first->second.second = option.text();
      for (const auto& [name, values] : options) {
        if (values.first != values.second) details.push_back({std::string(name), values.first, values.second});
      }
    }
    compare_notes("", old.notes, now.notes);
  }

  void compare_notes(const std::string& subject, const Notes& old, const Notes& now) {
    if (!notice(old != now)) return;
    for (const auto& note : now) {
      if (std::ranges::find(old, note) == old.end())
        details.push_back({subject + note.first, std::string(kAbsent), note.second});
    }
  }

  void compare_operand(std::string_view role, std::size_t number, TensorId old_id, TensorId new_id, bool is_output) {
    const Tensor* old = old_id == TensorId::None ? nullptr : &(*comparison_.before)[old_id];
    const Tensor* now = new_id == TensorId::None ? nullptr : &(*comparison_.after)[new_id];
    if (old == now || (found && !describes_)) return;
    const std::string label = number == 0 ? std::string(role) : fmt::format("{} {}", role, number);
    const auto form = [](const Tensor* tensor) {
      return tensor == nullptr ? std::string(kAbsent) : form_text(*tensor);
    };
    if (notice(old == nullptr || now == nullptr || old->type != now->type || old->shape != now->shape))
      details.push_back({label, form(old), form(now)});
    if (old == nullptr || now == nullptr) return;

    if (notice(!old->quantization.means_the_same_as(now->quantization))) {
      const std::string before = quantization_text(*old);
      const std::string after = quantization_text(*now);
      details.push_back({label + " quantisation", before, before == after ? "other values" : after});
    }
    if (notice(!same_values(*old, *now))) details.push_back(describe_values(label, *old, *now));
    // An operator is not changed by the coming or going of the one that feeds it.
    const TensorId partner = comparison_.tensor_after[slot(old_id)];
    const bool is_own = is_output || (comparison_.before->producer(old_id) == nullptr && partner == new_id);
    const bool rewired = !is_output && !old->data && partner != TensorId::None && partner != new_id &&
                         comparison_.paired_after[slot(new_id)];
    if (notice(rewired || (is_own && old->name != now->name)))
      details.push_back({label + (rewired ? " source" : " name"), printable(old->name), printable(now->name)});
    if (is_output) compare_notes(label + " ", old->notes, now->notes);
  }

  Detail describe_values(const std::string& label, const Tensor& old, const Tensor& now) const {
    try {
      const std::string after = values_text(*comparison_.after, now);
      return {label + " values", values_text(*comparison_.before, old),
              after.starts_with('[') ? after : after + distance_text(old, now)};
    } catch (const Error&) {
      return {label + " values", "", "other bytes"};
    }
  }

  const Comparison& comparison_;
  bool describes_;
};

/// Each fact of the model that no operator holds, under its label.
std::map<std::string, std::string> outer_facts(const Model& model) {
  std::map<std::string, std::string> facts{{"format", std::string(name_of(model.format))}};
  const auto port = [](const Tensor& tensor) {
    const std::string quantization = quantization_text(tensor);
    return fmt::format("'{}' {}{}{}", printable(tensor.name), form_text(tensor), quantization.empty() ? "" : ", ",
                       quantization);
  };
  const auto content = [](const Constant& data) {
    return fmt::format("{} bytes, hash {:08x}", data.size(), static_cast<std::uint32_t>(data.hash()));
  };
  const Graph& main = model.main();
  for (std::size_t i = 0; i < main.inputs.size(); ++i) facts[fmt::format("input {}", i)] = port(main[main.inputs[i]]);
  for (std::size_t i = 0; i < main.outputs().size(); ++i)
    facts[fmt::format("output {}", i)] = port(main[main.outputs()[i]]);
  for (const Signature& signature : model.signatures) {
    for (const auto* side : {&signature.inputs, &signature.outputs}) {
      for (const Signature::Port& entry : *side) {
        facts[fmt::format("signature '{}' {} '{}'", printable(signature.key),
                          side == &signature.inputs ? "input" : "output", printable(entry.name))] =
            port(model.graph(signature.subgraph)[entry.tensor]);
      }
    }
  }
  for (const Metadata& entry : model.metadata)
    facts[fmt::format("metadata '{}'", printable(entry.name))] = content(entry.data);
  // A zip holds its own position in the file, so only its size can be compared as it stands.
  if (model.attachments) facts["attached files"] = counted(static_cast<std::int64_t>(model.attachments.size()), "byte");
  if (model.memory_plan) facts["memory plan"] = "present";
  return facts;
}

}  // namespace

bool differ(const Comparison& comparison, const Operator& before, const Operator& after) {
  Inspection inspection(comparison, false);
  inspection.compare(before, after);
  return inspection.found;
}

std::vector<Detail> describe_change(const Comparison& comparison, const Entry& entry) {
  const Entry& twin = entry.moved_to < 0 ? entry : comparison.entries.at(entry.moved_to);
  const Operator* before = entry.before != nullptr ? entry.before : twin.before;
  const Operator* after = entry.after != nullptr ? entry.after : twin.after;
  if (before == nullptr || after == nullptr) return {};
  Inspection inspection(comparison, true);
  inspection.compare(*before, *after);
  return inspection.details;
}

std::vector<Detail> describe_interface_change(const Model& before, const Model& after) {
  const auto old = outer_facts(before);
  auto now = outer_facts(after);
  std::vector<Detail> details;
  for (const auto& [what, value] : old) {
    const auto other = now.extract(what);
    if (other.empty() || other.mapped() != value)
      details.push_back({what, value, other.empty() ? std::string(kAbsent) : other.mapped()});
  }
  for (const auto& [what, value] : now) details.push_back({what, std::string(kAbsent), value});
  return details;
}

}  // namespace passlens::diff
