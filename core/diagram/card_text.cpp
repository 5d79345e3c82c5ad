#include "diagram/card_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "ir/describe.h"
#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "ir/views/layers.h"

namespace passlens::diagram {
namespace {

constexpr std::size_t kLongestName = 44;
constexpr std::size_t kMostRows = 24;
constexpr std::size_t kMostChangedOptions = 4;
constexpr std::int64_t kMostIntegersShown = 8;

bool continues_a_letter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const char letter : shape.text()) {
    if (letter == 'x') {
      text += "×";
    } else {
      text += letter;
    }
  }
  return text;
}

std::string pair_text(const std::array<int, 2>& pair) {
  return fmt::format("{}×{}", pair[0], pair[1]);
}

std::string number_text(double number) {
  return number == std::trunc(number) && std::abs(number) < 1e10 ? fmt::format("{:.0f}", number)
                                                                 : fmt::format("{:.5g}", number);
}

/// Single numbers and lists of indices say more than their shapes do. Empty for anything else.
std::string values_text(const Tensor& tensor) {
  const std::int64_t elements = tensor.shape.elements();
  const bool indices = (is_integer(tensor.type) || tensor.type == DataType::Shape) && !tensor.is_quantized();
  if (!tensor.is_constant() || tensor.sparsity || elements == 0) return {};
  try {
    if (elements == 1 && !indices && (is_float(tensor.type) || tensor.is_quantized())) {
      return number_text(real_values(tensor).at(0));
    }
    if (!indices || elements > kMostIntegersShown || tensor.shape.rank() > 2) return {};
    std::string list;
    for (const std::int64_t value : stored_integers(tensor)) list += (list.empty() ? "" : ", ") + std::to_string(value);
    if (list.size() > kLongestName) return {};
    return elements == 1 ? list : "[" + list + "]";
  } catch (const Error&) {
    return {};  // The shape of a damaged constant can still be shown.
  }
}

Row constant_row(const Graph& graph, const Operator& op, std::size_t input, Side side) {
  const Tensor* stored = stored_constant(graph, op.inputs[input]);
  const Tensor& tensor = stored != nullptr ? *stored : graph[op.inputs[input]];
  Row row{.name = std::string(input_role(op, input))};
  const bool weights = row.name == "weights" || row.name == "bias";
  if (row.name.empty()) row.name = fmt::format("{} {}", tensor.is_variable ? "state" : "input", input);
  if (!weights) row.value = values_text(tensor);
  if (row.value.empty()) row.value = edge_label(tensor) + (tensor.sparsity ? " sparse" : "");
  row.tensor.on(side) = tensor.id;
  return row;
}

void add_rescale_rows(const Rescale& rescale, const Operator& op, Side side, std::vector<Row>& rows) {
  double least = rescale.scale();
  double most = least;
  for (std::size_t channel = 1; channel < rescale.multipliers.size(); ++channel) {
    least = std::min(least, rescale.scale(channel));
    most = std::max(most, rescale.scale(channel));
  }
  rows.push_back({rescale.multipliers.size() > 1 ? fmt::format("{} scales", rescale.multipliers.size()) : "scale",
                  least == most ? number_text(least) : fmt::format("{:.3g} … {:.3g}", least, most)});
  rows.back().tensor.on(side) = op.input(1);
  rows.push_back({"zero point", fmt::format("{} → {}", rescale.input_zero_point, rescale.output_zero_point)});
}

void add_window_rows(const Window& window, std::vector<Row>& rows) {
  constexpr std::array<int, 2> kOnes{1, 1};
  if (window.stride != kOnes) rows.push_back({"stride", pair_text(window.stride)});
  if (window.dilation != kOnes) rows.push_back({"dilation", pair_text(window.dilation)});
  if (window.mode == Window::Mode::Explicit && window.pads()) {
    const auto& [vertical, horizontal] = window.padding;
    rows.push_back(
        {"pad", fmt::format("[{}, {}, {}, {}]", vertical.before, vertical.after, horizontal.before, horizontal.after)});
  }
}

void add_option_rows(const Graph& graph, const Operator& op, std::vector<Row>& rows) {
  const Category category = info_of(op.kind).category;
  if (const auto layer = category == Category::Convolution ? as_convolution(graph, &op) : std::nullopt) {
    add_window_rows(layer->window, rows);
  } else if (const auto pool = category == Category::Pool ? as_pool(graph, &op) : std::nullopt) {
    rows.push_back({"window", pair_text(pool->window.kernel)});
    add_window_rows(pool->window, rows);
  } else if (const auto clamp = op.kind == Kind::TosaClamp ? as_clamp(graph, &op) : std::nullopt) {
    rows.push_back({"range", number_text(clamp->bounds.low) + " … " + number_text(clamp->bounds.high)});
  }
  for (const std::string_view name : {"axis", "perms"}) {
    if (const Attribute* option = op.attributes.find(name))
      rows.push_back({std::string(name), short_name(option->text())});
  }
  if (const Ints called = called_subgraphs(op); !called.empty()) {
    rows.push_back({called.size() == 1 ? "subgraph" : "subgraphs", short_name(joined(called))});
  }
}

bool has_own_row(std::string_view option) {
  constexpr std::array<std::string_view, 9> kPrefixes{
      "fused_activation", "stride", "dilation", "filter_", "axis", "perms", "min_val", "max_val", "explicit_padding"};
  return option == "pad" || std::ranges::any_of(kPrefixes, [&](auto prefix) { return option.starts_with(prefix); });
}

void add_changed_options(const Operator& before, const Operator& after, std::vector<Row>& rows) {
  std::size_t added = 0;
  for (const Attribute& option : after.attributes) {
    const Attribute* old = before.attributes.find(option.name);
    if (old == nullptr || *old == option || has_own_row(option.name)) continue;
    rows.push_back({.name = std::string(option.name), .value = short_name(old->text()), .change = Change::Removed});
    rows.push_back({.name = std::string(option.name), .value = short_name(option.text()), .change = Change::Added});
    if (++added == kMostChangedOptions) return;
  }
}

bool values_differ(const diff::Comparison& comparison, Paired<TensorId> tensor) {
  if (tensor.before == TensorId::None || tensor.after == TensorId::None) return false;
  const Tensor& before = (*comparison.before)[tensor.before];
  const Tensor& after = (*comparison.after)[tensor.after];
  return !same_encoding(before, after) || (before.data.storage() != after.data.storage() && before.data != after.data);
}

}  // namespace

std::string short_name(std::string_view name) {
  std::string text = printable(name.substr(name.size() - std::min(name.size(), 8 * kLongestName)));
  std::size_t start = text.size();
  for (std::size_t letters = 0; start > 0 && letters < kLongestName;) {
    if (!continues_a_letter(text[--start])) ++letters;
  }
  return start == 0 ? text : "…" + text.substr(start);
}

std::string tensor_title(const Tensor& tensor) {
  return tensor.name.empty() ? fmt::format("tensor {}", slot(tensor.id)) : short_name(tensor.name);
}

std::string edge_label(const Tensor& tensor) {
  return shape_text(tensor.shape).append(" ").append(name_of(tensor.type));
}

bool is_drawn_as_row(const Graph& graph, const Operator& op) {
  return only_unpacks_a_constant(graph, op) && !graph.is_output(op.output()) && !graph.uses(op.output()).empty();
}

std::vector<Row> operator_rows(const Graph& graph, const Operator& op, const std::vector<bool>& on_edge, Side side) {
  std::vector<Row> rows;
  if (const auto rescale = op.kind == Kind::TosaRescale ? as_rescale(graph, &op) : std::nullopt) {
    add_rescale_rows(*rescale, op, side, rows);
    return rows;
  }
  std::int64_t unlisted = 0;
  for (std::size_t input = 0; input < op.inputs.size(); ++input) {
    if (on_edge[input] || op.inputs[input] == TensorId::None) continue;
    if (rows.size() < kMostRows) {
      rows.push_back(constant_row(graph, op, input, side));
    } else {
      ++unlisted;
    }
  }
  if (unlisted > 0) rows.push_back({"and", counted(unlisted, "more constant")});
  add_option_rows(graph, op, rows);
  if (const Activation activation = fused_activation(op); activation != Activation::None) {
    rows.push_back({.value = std::string(symbol_of(activation).name), .is_footer = true});
  }
  return rows;
}

std::vector<Row> merged_rows(const diff::Comparison& comparison, const diff::Entry& entry, std::vector<Row> before,
                             std::vector<Row> after) {
  std::vector<Row> rows;
  for (Row& row : before) {
    const auto twin = std::ranges::find(after, row.name, &Row::name);
    const bool same = twin != after.end() && twin->value == row.value;
    if (same) row.tensor.after = twin->tensor.after;
    if (!same) row.change = Change::Removed;
    if (same && entry.change != Change::Unchanged && values_differ(comparison, row.tensor))
      row.change = Change::Changed;
    rows.push_back(std::move(row));
    if (twin == after.end()) continue;
    twin->change = Change::Added;
    if (!same) rows.push_back(std::move(*twin));
    after.erase(twin);
  }
  for (Row& row : after) {
    row.change = Change::Added;
    rows.push_back(std::move(row));
  }
  if (entry.before != entry.after) add_changed_options(*entry.before, *entry.after, rows);
  std::ranges::stable_partition(rows, [](const Row& row) { return !row.is_footer; });
  return rows;
}

}  // namespace passlens::diagram
