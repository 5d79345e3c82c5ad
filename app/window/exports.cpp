#include "app/window/exports.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include "app/window/actions.h"
#include "app/window/graph_view.h"
#include "app/window/saver.h"
#include "app/window/workspace.h"
#include "base/error.h"
#include "views/canvas/export.h"
#include "views/text.h"

namespace passlens::app {
namespace {

constexpr const char* kDiagramFilters = "SVG (*.svg);;PNG (*.png);;PDF (*.pdf);;Graphviz (*.dot)";

QString optimised_name(const Workspace& workspace, const Saver& saver) {
  return saver.stem() + "_optimized" + model_extension(workspace.navigator.frame().after->format);
}

/// Without a step, the last one, for which the remaining passes are run if need be.
void export_model(const Workspace& workspace, Saver& saver, std::optional<int> step) {
  const auto history = workspace.document.history();
  const Format format = history->last().model->format;
  const auto write = [request = workspace.document.request(), history, step](const Path& path,
                                                                             const Progress& progress) {
    if (step) return export_step(request, *history, *step, path, progress);
    Recipe recipe = history->recipe;
    recipe.context.progress = progress;
    const History whole = rerun_passes(*history, recipe);
    if (!whole.failure.empty()) fail("{}", whole.failure);
    return export_step(request, whole, static_cast<int>(whole.steps.size()) - 1, path, progress);
  };
  const QString moment = step
                             ? "at the step " + views::shown(history->steps.at(static_cast<std::size_t>(*step))->name())
                             : "after all passes";
  saver.save({"Export the model " + moment, model_filters(format),
              step == 0 ? saver.stem() + "_copy" + model_extension(format) : optimised_name(workspace, saver), write,
              true});
}

void export_diagram(const Workspace& workspace, const GraphView& view, Saver& saver, bool only_selection) {
  diagram::SceneOptions options = workspace.drawing.options();
  if (only_selection) options.only = view.canvas().selection().operators;
  saver.save({.title = only_selection ? "Export a diagram of the selection" : "Export the diagram",
              .filters = kDiagramFilters,
              .suggested_name = saver.stem() + ".svg",
              .write = [frame = workspace.navigator.frame(), options, appearance = view.canvas().appearance()](
                           const Path& path, const Progress& progress) {
                views::export_scene(*scene_of(frame, options, progress), appearance, path, progress);
                return std::vector<std::string>();
              }});
}

void copy_command(const Workspace& workspace, const Saver& saver) {
  PassRequest request = workspace.document.request();
  request.selection = ending_at(request.selection, *workspace.document.history(), workspace.navigator.step());
  const std::string command =
      optimize_command(request, workspace.document.path(), views::to_path(optimised_name(workspace, saver)));
  QGuiApplication::clipboard()->setText(QString::fromStdString(command));
  saver.tell("Copied: " + views::shown(command));
}

}  // namespace

QString model_extension(Format format) {
  return '.' + views::shown(name_of(format));
}

QString model_filters(Format format) {
  return "Model (*" + model_extension(format) + ");;C array (*.cc)";
}

void add_export_actions(Workspace& workspace, GraphView& view, Saver& saver, const Menus& menus) {
  QAction* last = add_action(menus.file, {"export-optimised", "Export the optimised mode&l…", "Ctrl+S"},
                             [&] { export_model(workspace, saver, std::nullopt); });
  QAction* model = add_action(menus.file, {"export-model", "&Export the model at this step…", "Ctrl+E"},
                              [&] { export_model(workspace, saver, workspace.navigator.step()); });
  QAction* diagram = add_action(menus.file, {"export-diagram", "Export the &diagram…", "Ctrl+Shift+E"},
                                [&] { export_diagram(workspace, view, saver, false); });
  QAction* command = add_action(menus.file, {"copy-command", "Copy as co&mmand", "Ctrl+Shift+C"},
                                [&] { copy_command(workspace, saver); });
  QAction* part = add_action(menus.selection, {"export-selection-diagram", "Export a diagram of the selection…"},
                             [&] { export_diagram(workspace, view, saver, true); });

  const auto enable = [=, &navigator = workspace.navigator] {
    const bool at_a_step = navigator.frame().step && !navigator.is_waiting();
    last->setEnabled(navigator.frame().step != nullptr);
    model->setEnabled(at_a_step);
    command->setEnabled(at_a_step);
    diagram->setEnabled(static_cast<bool>(navigator.frame()));
    part->setEnabled(navigator.current().is_operator());
  };
  enable();
  QObject::connect(&workspace.navigator, &Navigator::selection_changed, model, enable);
  QObject::connect(&workspace.navigator, &Navigator::step_changed, model, enable);
}

}  // namespace passlens::app
