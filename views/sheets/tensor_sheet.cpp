#include <algorithm>

#include "base/text.h"
#include "ir/describe.h"
#include "ir/values.h"
#include "views/sheets/sheets.h"
#include "views/text.h"

namespace passlens::views {
namespace {

/// The values of a constant that is short enough to read in place, such as a shape.
QString short_values(const Graph& graph, const Tensor& tensor) {
  constexpr int kMostValues = 8;
  if (tensor.shape.elements() > kMostValues || tensor.is_quantized()) return {};
  const auto values = constant_ints(graph, tensor.id);
  return values ? " = [" + shown(joined(*values)) + ']' : QString();
}

QString role_of(const Graph& graph, const Tensor& tensor) {
  if (tensor.is_variable) return "Variable";
  if (tensor.is_constant()) return "Constant";
  if (graph.is_input(tensor.id)) return "Input";
  return graph.is_output(tensor.id) ? "Output" : "Tensor";
}

QString formula_of(const Quantization& quantization) {
  if (quantization.is_per_channel()) return "scale[c] × (q − zero[c])";
  const std::int64_t zero = quantization.zero_point();
  const QString offset =
      zero == 0 ? "q" : QString("(q %1 %2)").arg(zero < 0 ? "+" : "−", QString::number(zero).remove('-'));
  return real_text(quantization.scale()) + " × " + offset;
}

void add_quantization(Sheet& sheet, const Graph& graph, const Item& item) {
  const Tensor& tensor = graph[item.tensor];
  const Quantization& quantization = tensor.quantization;
  sheet.heading("Quantisation");
  if (quantization.blocks) {
    sheet.row("Block size", QString::number(quantization.blocks->size));
    if (graph.has(quantization.blocks->scales))
      sheet.row("Scales", tensor_spans(graph, item.with(quantization.blocks->scales)));
    if (graph.has(quantization.blocks->zero_points))
      sheet.row("Zero points", tensor_spans(graph, item.with(quantization.blocks->zero_points)));
  }
  if (!quantization.scales.empty() && is_integer(tensor.type)) {
    sheet.row("Real value", formula_of(quantization));
    if (quantization.is_per_channel()) {
      const auto [lowest, highest] = std::ranges::minmax(quantization.scales);
      sheet.row("Channels", QString("%1 along axis %2").arg(quantization.scales.size()).arg(channel_axis(tensor)));
      sheet.row("Scales", real_text(lowest) + " to " + real_text(highest));
    } else {
      sheet.row("Real range", real_range_text(tensor.type, quantization.scale(), quantization.zero_point()));
    }
  }
  if (quantization.minimums.size() == 1 && quantization.maximums.size() == 1) {
    sheet.row("Observed range", real_text(quantization.minimums[0]) + " to " + real_text(quantization.maximums[0]));
  }
}

void add_connections(Sheet& sheet, const Graph& graph, const Item& item) {
  sheet.heading("Connections");
  if (const Operator* producer = graph.producer(item.tensor)) {
    sheet.row("Written by", Sheet::Spans{{shown(producer->label()), Link{item.with(producer->id)}}});
  }
  Sheet::Spans readers;
  for (const Operator* reader : graph.consumers(item.tensor))
    append_listed(readers, shown(reader->label()), {item.with(reader->id)});
  sheet.row("Read by", readers);
}

void add_change(Sheet& sheet, const Frame& frame, const Item& item) {
  const auto before = frame.on_side(item, Side::Before);
  const auto after = frame.on_side(item, Side::After);
  if (!before || !after) return;
  const Tensor& old_tensor = (*frame.graph(Side::Before))[before->tensor];
  const Tensor& new_tensor = (*frame.graph(Side::After))[after->tensor];
  const auto compare = [&](const char* label, const std::string& old_text, const std::string& new_text) {
    if (old_text != new_text) sheet.change(label, shown(old_text), shown(new_text));
  };
  sheet.heading("Changed");
  compare("name", old_tensor.name, new_tensor.name);
  compare("form", form_text(old_tensor), form_text(new_tensor));
  compare("quantisation", quantization_text(old_tensor), quantization_text(new_tensor));
}

}  // namespace

Sheet::Spans tensor_spans(const Graph& graph, const Item& item, int longest_name) {
  const Tensor& tensor = graph[item.tensor];
  QString name = tensor.name.empty() ? "tensor " + QString::number(slot(tensor.id)) : shown(tensor.name);
  // A word joiner keeps the ellipsis on the line of the name.
  if (name.size() > longest_name) name = "…\u2060" + name.right(longest_name - 1);
  return {{name, Link{item}}, {"\n" + shown_form(form_text(tensor)) + short_values(graph, tensor), Tone::Muted}};
}

Sheet tensor_sheet(const Circumstances& around, const Item& item) {
  const Graph& graph = around.frame.model(item.side)->graph(item.subgraph);
  const Tensor& tensor = graph[item.tensor];
  Sheet sheet;
  sheet.title(role_of(graph, tensor), shown_form(form_text(tensor)));
  sheet.row("Name", shown(tensor.name));
  sheet.row("Index", QString::number(slot(tensor.id)));
  sheet.row("Size", shown(counted(tensor.shape.elements(), "element") + ", " + short_bytes(tensor.bytes())));
  if (tensor.sparsity)
    sheet.row("Stored", "sparse, in " + shown(short_bytes(static_cast<std::int64_t>(tensor.data.size()))));
  add_notes(sheet, tensor.notes);
  add_change(sheet, around.frame, item);
  add_quantization(sheet, graph, item);
  add_connections(sheet, graph, item);
  return sheet;
}

}  // namespace passlens::views
