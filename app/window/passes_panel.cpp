#include "app/window/passes_panel.h"

#include <QComboBox>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>
#include <algorithm>

#include "app/window/actions.h"
#include "app/window/pass_rows.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/sheets/sheet_view.h"
#include "views/text.h"

namespace passlens::app {

using views::Glyph;

PassesPanel::PassesPanel(Workspace& workspace, const Menus& menus)
    : Panel(workspace),
      pipelines_(views::make_chooser("Pipeline")),
      list_(new views::PassList),
      report_(new views::SheetView),
      idle_(new QToolButton) {
  for (const passes::Pipeline& pipeline : passes::pipelines()) {
    pipelines_->addItem(views::shown(pipeline.name));
    pipelines_->setItemData(pipelines_->count() - 1, views::shown(pipeline.summary), Qt::ToolTipRole);
  }
  pipelines_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  add_step_actions(menus.passes);
  auto* options = new QMenu(this);
  add_option_actions(options);
  menus.passes->addSeparator();
  menus.passes->addActions(options->actions());
  bar_ = views::make_bar({pipelines_, views::make_menu_button("Pass options", views::icon(Glyph::Settings), options),
                          views::make_button(previous_), views::make_button(next_)});

  report_->setObjectName("Step report");
  auto* parts = new QSplitter(Qt::Vertical);
  idle_->setObjectName("Idle passes");

  idle_->setFont(views::interface_font(0.9));
  idle_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  resume_button_ = views::make_framed_button(resume_);
  auto* upper = new QWidget;
  views::stack_in(upper, {list_, views::make_bar({resume_button_, idle_})});
  parts->addWidget(upper);
  parts->addWidget(report_);
  parts->setSizes({5700, 4300});
  compare_bar_ =
      views::make_bar({views::make_framed_button(menus.file->findChild<QAction*>("stop-comparing")), nullptr});
  views::stack_in(this, {bar_, compare_bar_, parts});
  setFocusProxy(list_);
  show_request();

  connect_list();
  connect(idle_, &QToolButton::clicked, hide_idle_, &QAction::trigger);
  connect(hide_idle_, &QAction::toggled, this, &PassesPanel::show_rows);
  connect(pipelines_, &QComboBox::activated, this, &PassesPanel::choose_pipeline);
  connect(report_, &views::SheetView::followed, &workspace.navigator, &Navigator::follow);
  connect(&workspace.document, &Document::request_changed, this, &PassesPanel::show_request);
  connect(&workspace.navigator, &Navigator::step_changed, this, &PassesPanel::show_rows);
}

void PassesPanel::add_step_actions(QMenu* menu) {
  Navigator& navigator = workspace().navigator;
  next_ = add_action(menu, {"next-step", "&Next step", "Right", Glyph::Right}, [this] { take_step(1); });
  previous_ = add_action(menu, {"previous-step", "&Previous step", "Left", Glyph::Left}, [this] { take_step(-1); });
  add_action(menu, {"first-step", "&Original", "Ctrl+Home"}, [&navigator] { navigator.go_to(0); });
  add_action(menu, {"last-step", "&Last step", "Ctrl+End"}, [&navigator] { navigator.await_last(); });
}

void PassesPanel::add_option_actions(QMenu* menu) {
  Document& document = workspace().document;
  add_switch(menu, {"skip-idle", "&Skip steps that changed nothing"}, true, [this](bool on) { skip_idle_ = on; });
  hide_idle_ = add_switch(menu, {"hide-idle", "&Hide passes that found nothing"}, true,
                          [this](bool on) { list_->set_idle_hidden(on); });
  menu->addSeparator();
  fill_on_demand(menu->addMenu("&Allow"), [this](QMenu* part) { fill_permission_menu(part); });
  fill_on_demand(menu->addMenu("&Insert a pass after this step"), [this](QMenu* part) { fill_pass_menu(part); });
  add_action(menu, {"reset-passes", "&Reset the pipeline"}, [this] { choose_pipeline(pipelines_->currentIndex()); });
  resume_ = add_action(menu, {"resume-passes", "R&un the remaining passes"}, [&document] { document.run_passes(); });
}

void PassesPanel::fill_permission_menu(QMenu* menu) {
  Document& document = workspace().document;
  const Context granted = make_recipe(document.request()).context;
  const auto add = [&](const char* text, const char* permission, bool on) {
    add_ticked(menu, text, on, [&document, permission, on] {
      document.set_selection(with_permission(document.request().selection, permission, !on));
    });
  };
  add("Changes to inputs and outputs", "interface", granted.allow_interface);
  add("Changes to results", "lossy", granted.allow_lossy);
  add("A larger file", "growth", granted.allow_growth);
}

void PassesPanel::fill_pass_menu(QMenu* menu) {
  menu->setToolTipsVisible(true);
  for (const Pass* pass : all_passes()) {
    QAction* action = menu->addAction(views::menu_text(views::shown(pass->name)));
    action->setToolTip(views::tool_tip(views::sentence(pass->summary)));
    connect(action, &QAction::triggered, this, [this, pass] {
      Document& document = workspace().document;
      const int step = workspace().navigator.step();
      const auto row = std::ranges::find(list_->rows(), step, &views::PassRow::step);
      if (row == list_->rows().end()) return;
      document.set_selection(
          with_pass_inserted(document.request().selection, *pass, static_cast<int>(row - list_->rows().begin())));
      workspace().navigator.await_step(step + 1);
    });
  }
}

void PassesPanel::connect_list() {
  Document& document = workspace().document;
  connect(list_, &views::PassList::step_picked, &workspace().navigator, &Navigator::go_to);
  // The first row is the model as loaded, which the plan lacks.
  connect(list_, &views::PassList::ticked, this, [&document](int row, bool on) {
    document.set_selection(with_pass_enabled(document.request().selection,
                                             *document.plan().at(static_cast<std::size_t>(row) - 1).pass, on));
  });
  connect(list_, &views::PassList::moved, this, [&document](int from, int to) {
    document.set_selection(with_pass_moved(document.request().selection, from - 1, to - 1));
  });
}

void PassesPanel::choose_pipeline(int index) {
  workspace().navigator.go_to(0);
  workspace().document.set_request(
      with_pipeline(workspace().document.request(), passes::pipelines().at(static_cast<std::size_t>(index)).name));
}

void PassesPanel::take_step(int direction) {
  Navigator& navigator = workspace().navigator;
  if (const auto step = navigator.neighbour(direction, skip_idle_)) {
    navigator.go_to(*step);
  } else if (direction > 0 && workspace().document.is_growing()) {
    navigator.await([&navigator, skip = skip_idle_](const History&) { return navigator.neighbour(1, skip); },
                    navigator.step());
  }
}

void PassesPanel::show_request() {
  const QString name = views::shown(lower_case(workspace().document.request().selection.pipeline)).replace('_', '-');
  pipelines_->setCurrentIndex(std::max(pipelines_->findText(name), 0));
}

void PassesPanel::show_rows() {
  const Navigator& navigator = workspace().navigator;
  list_->set_rows(pass_rows(workspace()));
  list_->mark_step(navigator.is_waiting() ? -1 : navigator.step());
  const QString idle = QString::number(list_->idle_count()) + " that found nothing";
  idle_->setText(workspace().document.is_growing() ? "Running passes…"
                                                   : (hide_idle_->isChecked() ? "Show the " : "Hide the ") + idle);
  resume_->setEnabled(workspace().document.was_cancelled());
  resume_button_->setVisible(resume_->isEnabled());
  idle_->setVisible(!resume_->isEnabled() && (workspace().document.is_growing() || list_->idle_count() > 0));
  previous_->setEnabled(navigator.neighbour(-1, skip_idle_).has_value());
  next_->setEnabled(navigator.neighbour(1, skip_idle_) || workspace().document.is_growing());
}

void PassesPanel::refresh() {
  const Document& document = workspace().document;
  const views::Circumstances around = workspace().circumstances();
  list_->parentWidget()->setVisible(!around.frame.of_files);
  bar_->setVisible(!around.frame.of_files);
  compare_bar_->setVisible(around.frame.of_files);
  show_rows();
  if (!around.frame) return;
  job_.start("Summing up", [this, around, before = document.path().filename(),
                            after = document.other_path().filename()](const views::Job::Worker&) {
    const views::Sheet sheet = around.frame.step
                                   ? views::step_sheet(around, *around.frame.step)
                                   : views::comparison_sheet(around, views::path_text(before), views::path_text(after));
    return [this, sheet] { report_->set_sheet(sheet); };
  });
}

}  // namespace passlens::app
