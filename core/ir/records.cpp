#include "ir/records.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace passlens {

bool Quantization::means_the_same_as(const Quantization& other) const {
  if (scales != other.scales || blocks != other.blocks || (is_per_channel() && axis != other.axis)) return false;
  for (std::size_t channel = 0; channel < scales.size(); ++channel) {
    if (zero_point(channel) != other.zero_point(channel)) return false;
  }
  return true;
}

bool same_encoding(const Tensor& a, const Tensor& b) {
  // Runtimes ignore the ranges and scales that converters leave on float tensors.
  return a.type == b.type && (!is_integer(a.type) || a.quantization.means_the_same_as(b.quantization));
}

bool same_form(const Tensor& a, const Tensor& b) {
  return a.shape == b.shape && same_encoding(a, b);
}

std::string_view Operator::title() const {
  if (!custom_name.empty()) return custom_name;
  const std::string_view composite = declared_kind() == Kind::StableHloComposite ? attributes.string("name") : "";
  return composite.empty() ? type_name() : composite;
}

std::string Operator::label() const {
  if (file_index >= 0) return fmt::format("{} #{}", printable(title()), file_index);
  return origins.empty() ? printable(title()) : fmt::format("{} from #{}", printable(title()), origins.front());
}

Ints called_subgraphs(const Operator& op) {
  if (info_of(op.declared_kind()).category != Category::Control && op.declared_kind() < Kind::StableHloLogistic)
    return {};
  Ints indices;
  for (const Attribute& option : op.attributes) {
    const std::string_view name = option.name;
    if (name.ends_with("subgraph_index") || name == "subgraph") {
      indices.push_back(op.attributes.integer(name));
    } else if (name.ends_with("subgraph_indices") || name == "subgraphs" || name == "called_computations") {
      std::ranges::copy(op.attributes.integers(name), std::back_inserter(indices));
    }
  }
  return indices;
}

}  // namespace passlens
