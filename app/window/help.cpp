#include "app/window/help.h"

#include <QDialog>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>

#include "app/window/actions.h"
#include "base/installation.h"
#include "views/controls.h"
#include "views/sheets/sheet_view.h"
#include "views/text.h"

namespace passlens::app {
namespace {

void add_keys(views::Sheet& sheet, const QMenu& menu) {
  for (const QAction* action : menu.actions()) {
    if (action->menu() != nullptr) add_keys(sheet, *action->menu());
    if (!action->shortcut().isEmpty())
      sheet.row(action->shortcut().toString(QKeySequence::NativeText), action->text().remove('&'));
  }
}

views::Sheet keys_of(const QWidget& window) {
  views::Sheet sheet;
  sheet.title("Keys and mouse");
  sheet.heading("In the graph");
  sheet.row("Drag, wheel", "Pan; with Ctrl the wheel zooms");
  sheet.row("Ctrl+click, Shift+drag", "Select several operators");
  sheet.row("Up, Down", "Follow edges");
  sheet.row("Shift+Left, Shift+Right", "Go to a neighbour");
  sheet.row("Enter, double click", "Open a block, or step into a subgraph");
  sheet.heading("In the pass list");
  sheet.row("Space", "Tick or untick a pass");
  sheet.row("Ctrl+Up, Ctrl+Down", "Move a pass");
  for (const QAction* title : window.findChild<QMenuBar*>()->actions()) {
    sheet.heading(title->iconText());
    add_keys(sheet, *title->menu());
  }
  return sheet;
}

void show_keys(QWidget* window) {
  auto* dialog = new QDialog(window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Keys and mouse");
  auto* view = new views::SheetView;
  view->setObjectName("Keys");
  view->set_sheet(keys_of(*window));
  views::stack_in(dialog, {view});
  dialog->resize(520, 680);
  dialog->show();
}

}  // namespace

void add_help_actions(QMenu* menu, QWidget* window) {
  add_action(menu, {"keys", "&Keys and mouse", "F1"}, [window] { show_keys(window); });
  add_action(menu, {"about", "&About Passlens"}, [window] {
    QMessageBox::about(window, "About Passlens",
                       "Passlens " + views::shown(version()) +
                           "\n\nSee, step through and price the optimisation of TFLite and TOSA models.\n"
                           "Cycles and memory are estimates, not measurements on hardware.");
  });
}

}  // namespace passlens::app
