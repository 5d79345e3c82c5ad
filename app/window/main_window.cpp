#include "app/window/main_window.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QGuiApplication>
#include <QLabel>
#include <QMenuBar>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>
#include <utility>

#include "app/window/appearance.h"
#include "app/window/cutter.h"
#include "app/window/exports.h"
#include "app/window/finder.h"
#include "app/window/graph_pane.h"
#include "app/window/graph_view.h"
#include "app/window/help.h"
#include "app/window/inspector.h"
#include "app/window/lower_panels.h"
#include "app/window/opener.h"
#include "app/window/passes_panel.h"
#include "app/window/saver.h"
#include "app/window/selection_actions.h"
#include "app/window/settings.h"
#include "app/window/target_chooser.h"
#include "app/window/workspace.h"
#include "views/controls.h"
#include "views/panels/activity_bar.h"
#include "views/panels/banner.h"
#include "views/panels/figures.h"
#include "views/text.h"

namespace passlens::app {
namespace {

constexpr const char* kGeometry = "geometry";
constexpr const char* kDocks = "docks";
constexpr QSize kFirstSize(1440, 900);

}  // namespace

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace),
      banner_(new views::Banner("Banner")),
      saver_(new Saver(workspace.document, *banner_, this)) {
  menus_ = {menuBar()->addMenu("&File"), menuBar()->addMenu("&View"), menuBar()->addMenu("&Passes"),
            menuBar()->addMenu("&Go"), menuBar()->addMenu("&Selection")};
  add_help_actions(menuBar()->addMenu("&Help"), this);
  opener_ = new Opener(workspace.document, menus_.file, this);
  menus_.file->addSeparator();
  build_centre();
  build_docks();
  build_tool_bar();
  build_status_bar();
  add_window_actions();

  const QSize room = QGuiApplication::platformName() == "offscreen" ? kFirstSize : screen()->availableSize();
  if (!restoreGeometry(recall(kGeometry).toByteArray())) resize(kFirstSize.boundedTo(room));
  restoreState(recall(kDocks).toByteArray());
  show_title();
  graph_->setFocus();
  if (!workspace.document.is_open() && !workspace.document.is_loading()) show_welcome();

  connect(&workspace.document, &Document::opened, this, &MainWindow::show_workbench);
  connect(&workspace.document, &Document::closed, this, &MainWindow::show_welcome);
  connect(&workspace.document, &Document::failed, this, &MainWindow::report);
  connect(&workspace.drawing, &Drawing::failed, this, &MainWindow::report);
}

void MainWindow::build_centre() {
  graph_ = new GraphPane(workspace_, menus_);
  auto* cut_banner = new views::Banner("Cut");
  add_selection_actions(workspace_, graph_->view(), menus_);
  new Cutter(workspace_, graph_->view(), *saver_, *cut_banner, menus_);
  add_export_actions(workspace_, graph_->view(), *saver_, menus_);
  setCentralWidget(new QWidget);
  centre_ = views::stack_in(centralWidget(), {banner_, cut_banner});
  centre_->addWidget(graph_, 1);
}

QDockWidget* MainWindow::add_dock(const char* title, Qt::DockWidgetArea area, QWidget* content) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(title);
  dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
  dock->setWidget(content);
  addDockWidget(area, dock);
  return dock;
}

void MainWindow::build_docks() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  add_dock("Passes", Qt::LeftDockWidgetArea, new PassesPanel(workspace_, menus_));
  add_dock("Inspector", Qt::RightDockWidgetArea, new Inspector(workspace_, *saver_));
  panels_ = new LowerPanels(workspace_, *saver_, findChild<QAction*>("cut-problems"));
  add_dock("Tables and charts", Qt::BottomDockWidgetArea, panels_)->setTitleBarWidget(panels_->title_bar());
}

void MainWindow::build_tool_bar() {
  QToolBar* bar = addToolBar("Tools");
  bar->setObjectName("Tools");
  bar->setMovable(false);
  bar->setContextMenuPolicy(Qt::PreventContextMenu);
  bar->toggleViewAction()->setVisible(false);
  const auto add = [&](const char* name) {
    auto* action = findChild<QAction*>(name);
    bar->addAction(action);
    return action;
  };
  QAction* open = add("open");
  open->setIconText("Open");
  qobject_cast<QToolButton*>(bar->widgetForAction(open))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto* exports = new QMenu(this);
  for (const char* name : {"export-optimised", "export-model", "export-diagram", "copy-command"})
    exports->addAction(findChild<QAction*>(name));
  QToolButton* export_button = views::make_menu_button("Export", views::icon(views::Glyph::Export), exports);
  export_button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->addWidget(export_button);
  bar->addSeparator();
  add("back");
  add("forward");
  bar->addSeparator();
  menus_.passes->addSeparator();
  bar->addWidget(new TargetChooser(workspace_.document, menus_));
  auto* figures = new views::Figures;
  bar->addWidget(figures);
  connect(&workspace_, &Workspace::circumstances_changed, figures,
          [this, figures] { figures->set_costs(workspace_.original_cost(), workspace_.circumstances().cost_after); });
}

void MainWindow::build_status_bar() {
  QLabel* target = views::make_label({}, views::Tone::Muted);
  target->setContentsMargins(8, 0, 0, 0);
  target->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  statusBar()->setFont(views::interface_font(0.9));
  statusBar()->setSizeGripEnabled(false);
  statusBar()->setFixedHeight(fontMetrics().height() + 12);
  statusBar()->addWidget(target, 1);
  statusBar()->addPermanentWidget(new views::ActivityBar);
  statusBar()->findChild<QWidget*>("Activity")->hide();
  connect(&workspace_, &Workspace::circumstances_changed, target, [this, target] {
    const views::CostPointer cost = workspace_.circumstances().cost_after;
    const QString prefix = cost && cost->on_npu && cost->failure.empty() && !cost->has_cycles ? "" : "estimates for ";
    target->setText(cost ? views::sentence(prefix.toStdString() + cost->target +
                                           (cost->failure.empty() ? "" : ": " + cost->failure))
                         : QString());
  });
}

void MainWindow::add_window_actions() {
  menus_.file->addSeparator();
  add_action(menus_.file, {"quit", "&Quit", "Ctrl+Q"}, [this] { close(); });
  add_theme_actions(menus_.view->addMenu("&Theme"), this);
  QMenu* docks = menus_.view->addMenu("&Panels");
  for (const QDockWidget* dock : findChildren<QDockWidget*>()) docks->addAction(dock->toggleViewAction());

  const auto focus_dock = [this](const char* name) {
    auto* dock = findChild<QDockWidget*>(name);
    dock->show();
    dock->widget()->setFocus();
  };
  menus_.go->addSeparator();
  add_action(menus_.go, {"go-graph", "&Graph", "Ctrl+G"}, [this] { graph_->setFocus(); });
  add_action(menus_.go, {"go-passes", "Pass &list", "Ctrl+P"}, [focus_dock] { focus_dock("Passes"); });
  add_action(menus_.go, {"go-inspector", "&Inspector", "Ctrl+I"}, [focus_dock] { focus_dock("Inspector"); });
  int index = 0;
  for (const ActionText& text : std::initializer_list<ActionText>{{"go-operators", "&Operators", "Ctrl+1"},
                                                                  {"go-memory", "&Memory", "Ctrl+2"},
                                                                  {"go-cost", "&Cost per step", "Ctrl+3"},
                                                                  {"go-problems", "P&roblems", "Ctrl+4"}}) {
    add_action(menus_.go, text, [this, index, focus_dock] {
      show_panel(index);
      focus_dock("Tables and charts");
    });
    ++index;
  }
}

void MainWindow::show_panel(int index) {
  panels_->raise_panel(index);
  if (welcome_ == nullptr) panels_->parentWidget()->show();
}

void MainWindow::find_operator(const QString& query) {
  graph_->finder().find(query);
}

void MainWindow::show_workbench() {
  show_title();
  banner_->hide();
  if (welcome_ == nullptr) return;
  welcome_->hide();
  std::exchange(welcome_, nullptr)->deleteLater();
  for (QWidget* part : std::initializer_list<QWidget*>{graph_, findChild<QToolBar*>()}) part->show();
  for (QMenu* menu : {menus_.view, menus_.passes, menus_.go, menus_.selection}) menu->menuAction()->setEnabled(true);
  restoreState(arrangement_);
  graph_->setFocus();
}

void MainWindow::show_welcome() {
  show_title();
  if (welcome_ != nullptr) return;
  banner_->hide();
  arrangement_ = saveState();
  for (QDockWidget* dock : findChildren<QDockWidget*>()) dock->hide();
  for (QWidget* part : std::initializer_list<QWidget*>{graph_, findChild<QToolBar*>()}) part->hide();
  for (QMenu* menu : {menus_.view, menus_.passes, menus_.go, menus_.selection}) menu->menuAction()->setEnabled(false);
  welcome_ = opener_->make_welcome_page();
  centre_->addWidget(welcome_, 1);
  welcome_->setFocus();
}

void MainWindow::show_title() {
  const Document& document = workspace_.document;
  QString title = views::path_text(document.path().filename());
  if (document.other()) title += " → " + views::path_text(document.other_path().filename());
  setWindowTitle(title.isEmpty() ? "Passlens" : title + " – Passlens");
}

void MainWindow::report(const QString& failure) {
  if (!workspace_.document.is_open()) show_welcome();
  banner_->tell(failure, views::Tone::Bad);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (saver_->is_writing() && !may_drop_exports_) {
    banner_->tell("An export is still being written.", views::Tone::Bad, {{"Quit without it", [this] {
                                                                             may_drop_exports_ = true;
                                                                             close();
                                                                           }}});
    event->ignore();
    return;
  }
  remember(kGeometry, saveGeometry());
  remember(kDocks, welcome_ != nullptr ? arrangement_ : saveState());
  QMainWindow::closeEvent(event);
}

void MainWindow::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) workspace_.navigator.retrace(-1);
  if (event->button() == Qt::ForwardButton) workspace_.navigator.retrace(1);
  QMainWindow::mousePressEvent(event);
}

}  // namespace passlens::app
