#pragma once

#include <memory>

#include "rewrite/history.h"
#include "views/cost.h"
#include "views/frame.h"
#include "views/sheets/sheet.h"

// What the inspector and the pass panel say. Any thread may build these.
namespace passlens::views {

/// All that is known around what is on show.
struct Circumstances {
  Frame frame;
  /// Null when comparing files.
  std::shared_ptr<const History> history;
  /// Null while unknown.
  CostPointer cost_before;
  CostPointer cost_after;

  const CostPointer& cost(Side side) const { return side == Side::Before ? cost_before : cost_after; }
};

/// The item must be one that Frame::find() gave.
Sheet operator_sheet(const Circumstances& around, const Item& item);
Sheet tensor_sheet(const Circumstances& around, const Item& item);
Sheet model_sheet(const Circumstances& around, const QString& file_name);
/// A pass's effect, its verdict and what it declined.
Sheet step_sheet(const Circumstances& around, const Step& step);
/// How two files differ.
Sheet comparison_sheet(const Circumstances& around, const QString& before_name, const QString& after_name);

/// Which passes made, changed, removed or declined an operator.
void add_provenance(Sheet& sheet, const History& history, const Item& item, const Operator& op);
/// A link to a tensor under the end of its name, followed by its form.
Sheet::Spans tensor_spans(const Graph& graph, const Item& item, int longest_name = 26);
void add_notes(Sheet& sheet, const Notes& notes);
/// "main", or "subgraph 2" if it has no name.
QString subgraph_title(const Model& model, int subgraph);

}  // namespace passlens::views
