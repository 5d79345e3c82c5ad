#include "app/window/cutter.h"

#include <QMenu>
#include <algorithm>
#include <utility>

#include "app/window/actions.h"
#include "app/window/exports.h"
#include "app/window/graph_view.h"
#include "app/window/saver.h"
#include "app/window/workspace.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/model_file.h"
#include "ir/describe.h"
#include "views/panels/banner.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::Flow;
using views::Item;
using views::Side;

std::string ports_text(const Graph& graph, const TensorIds& ports) {
  constexpr std::size_t kMostForms = 4;
  std::vector<std::string> forms;
  for (const TensorId id : ports) forms.push_back(form_text(graph[id]));
  return ports.empty() || ports.size() > kMostForms ? counted(std::ssize(ports), "tensor") : joined(forms);
}

std::string summary_of(const Graph& part) {
  return fmt::format("{} from {} to {}", counted(part.operator_count(), "operator"), ports_text(part, part.inputs),
                     ports_text(part, part.outputs()));
}

}  // namespace

Cutter::Cutter(Workspace& workspace, GraphView& view, Saver& saver, views::Banner& banner, const Menus& menus)
    : QObject(&view), workspace_(workspace), view_(view), saver_(saver), banner_(banner) {
  QMenu* menu = menus.selection;
  menu->addSeparator();
  const std::vector<QAction*> marks{add_action(menu, {"cut-start", "Cut: &start the model here", "I"},
                                               [this] { mark(boundary_.inputs, Flow::Upstream); }),
                                    add_action(menu, {"cut-end", "Cut: &end the model here", "O"},
                                               [this] { mark(boundary_.outputs, Flow::Downstream); }),
                                    add_action(menu, {"cut-before", "Cut: end it &just before", "Shift+O"},
                                               [this] { mark(boundary_.outputs, Flow::Upstream); })};
  QAction* problems =
      add_action(menu, {"cut-problems", "Cut off what the &target cannot run"}, [this] { cut_off_problems(); });
  problems->setEnabled(false);
  connect(&workspace, &Workspace::circumstances_changed, this, [problems, &workspace] {
    const views::Circumstances around = workspace.circumstances();
    problems->setEnabled(!around.frame.of_files && around.cost_after && !around.cost_after->problems.empty());
  });
  menu->addSeparator();
  QAction* save =
      add_action(menu, {"export-selection", "Export the selection as a &model…"}, [this] { export_selection(); });

  const auto enable = [marks, save, &navigator = workspace.navigator] {
    const Item item = navigator.current();
    const bool can_cut = !item.empty() && !navigator.frame().of_files && item.side == Side::After;
    for (QAction* action : marks) action->setEnabled(can_cut);
    save->setEnabled(can_cut && item.is_operator());
  };
  enable();
  connect(&workspace.navigator, &Navigator::selection_changed, this, enable);
  connect(&workspace.navigator, &Navigator::frame_changed, this, [this](Navigator::Move move) {
    if (move == Navigator::Move::Stepped) {
      preview();
    } else {
      clear();
    }
  });
  connect(&banner, &views::Banner::dismissed, this, &Cutter::clear);
  connect(&job_, &views::Job::failed, this,
          [this](const QString& cause) { banner_.tell("This cut gives no model: " + cause, views::Tone::Bad); });
}

void Cutter::mark(TensorIds& end, Flow flow) {
  const views::Frame& frame = workspace_.navigator.frame();
  boundary_.subgraph = frame.subgraph;
  TensorIds chosen;
  for (const Item& item : workspace_.navigator.selection()) {
    if (item.side != Side::After) continue;
    const TensorIds tensors = views::signals_of(*frame.graph(Side::After), item, flow);
    chosen.insert(chosen.end(), tensors.begin(), tensors.end());
  }
  // Marking the same place again takes the mark away.
  const auto is_marked = [&end](TensorId id) { return std::ranges::count(end, id) > 0; };
  const bool unmark = std::ranges::all_of(chosen, is_marked);
  for (const TensorId id : chosen) {
    if (unmark) std::erase(end, id);
    if (!unmark && !is_marked(id)) end.push_back(id);
  }
  preview();
}

void Cutter::cut_off_problems() {
  const views::Circumstances around = workspace_.circumstances();
  if (!around.cost_after) return;
  const OperatorIds kept = views::largest_supported_part(*around.cost_after, around.frame.subgraph);
  if (kept.empty()) {
    banner_.tell("The target runs no operator of this graph.", views::Tone::Bad);
    return;
  }
  boundary_ = cut::boundary_of(*around.frame.after, around.frame.subgraph, kept);
  preview();
}

void Cutter::clear() {
  boundary_ = {};
  preview();
}

void Cutter::preview() {
  const views::Frame& frame = workspace_.navigator.frame();
  for (TensorIds* end : {&boundary_.inputs, &boundary_.outputs}) {
    std::erase_if(*end, [graph = frame.graph(Side::After)](TensorId id) { return !graph->has(id); });
  }
  if (boundary_.inputs.empty() && boundary_.outputs.empty()) {
    job_.abandon();
    if (std::exchange(previewing_, false)) view_.show_cut({});
    banner_.hide();
    return;
  }
  previewing_ = true;
  job_.start("Cutting", [this, model = frame.after, boundary = boundary_](const views::Job::Worker&) {
    const cut::Part part = cut::extract(*model, boundary);
    std::vector<Item> kept;
    for (const Operator* op : part.model.main().operators()) kept.push_back({boundary.subgraph, op->id});
    return [this, kept, summary = summary_of(part.model.main())] {
      view_.show_cut(kept);
      banner_.tell("The cut keeps " + views::shown(summary) + '.', views::Tone::Accent,
                   {{"Export the cut…", [this] { export_part(boundary_); }}});
    };
  });
}

void Cutter::export_selection() {
  const views::Frame& frame = workspace_.navigator.frame();
  OperatorIds operators;
  for (const Item& item : workspace_.navigator.selection()) {
    if (item.is_operator() && item.side == Side::After) operators.push_back(item.op);
  }
  export_part(cut::boundary_of(*frame.after, frame.subgraph, operators));
}

void Cutter::export_part(const cut::Boundary& boundary) {
  const Snapshot model = workspace_.navigator.frame().after;
  const auto write = [boundary, model, history = workspace_.document.history(), step = workspace_.navigator.step()](
                         const Path& path, const Progress& progress) {
    if (prepare_export(*history, step, progress).model != model)
      fail("no file can hold a lowered step; cut at an earlier one");
    const cut::Part part = cut::extract(*model, boundary);
    std::vector<std::string> lines = save_model(part.model, path, {.progress = progress});
    lines.insert(lines.begin(), part.messages.begin(), part.messages.end());
    lines.insert(lines.begin(), "It has " + summary_of(part.model.main()) + '.');
    return lines;
  };
  saver_.save({"Export part of the model", model_filters(model->format),
               saver_.stem() + "_part" + model_extension(model->format), write, true});
}

}  // namespace passlens::app
