#include "app/window/lower_panels.h"

#include <QBoxLayout>
#include <QTabBar>
#include <QToolButton>

#include "app/window/panel.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/panels/problem_list.h"
#include "views/text.h"

namespace passlens::app {
namespace {

enum Tab : std::uint8_t { Operators, Memory, CostPerStep, Problems };

/// The passes that ran up to the current step with all the permission that they can use.
std::set<std::string> passes_tried(const Workspace& workspace) {
  std::set<std::string> tried;
  const auto history = workspace.circumstances().history;
  for (int step = 1; history && step <= workspace.navigator.step(); ++step) {
    const Pass& pass = *history->steps.at(static_cast<std::size_t>(step))->pass;
    const Context& context = history->recipe.context;
    const bool permitted = pass.exactness == Exactness::Interface
                               ? context.allow_interface
                               : pass.exactness != Exactness::Lossy || context.allow_lossy;
    if (permitted && context.npu) tried.insert(pass.name);
  }
  return tried;
}

class ProblemsPanel : public Panel {
 public:
  ProblemsPanel(Workspace& workspace, QAction* cut)
      : Panel(workspace), list_(new views::ProblemList), cut_(views::make_framed_button(cut)) {
    set_controls({cut_});
    views::stack_in(this, {list_});
    setFocusProxy(list_);
    connect(list_, &views::ProblemList::item_picked, this,
            [&workspace](const views::Item& item) { workspace.navigator.follow({item}); });
    connect(list_, &views::ProblemList::fix_requested, &workspace, &Workspace::apply_fix);
  }

 protected:
  void refresh() override {
    const views::CostPointer cost = workspace().circumstances().cost_after;
    list_->set_cost(cost, passes_tried(workspace()));
    cut_->setVisible(cost && !cost->problems.empty());
    show_selection();
  }
  void show_selection() override { list_->mark(workspace().navigator.current()); }

 private:
  views::ProblemList* list_;
  QWidget* cut_;
};

}  // namespace

LowerPanels::LowerPanels(Workspace& workspace, Saver& saver, QAction* cut)
    : workspace_(workspace),
      saver_(saver),
      cut_(cut),
      tabs_(new QTabBar),
      row_(views::make_bar({tabs_, nullptr})),
      title_bar_(new QWidget),
      column_(views::stack_in(this, {})) {
  row_->setAutoFillBackground(false);
  row_->layout()->setContentsMargins(4, 0, 0, 0);
  views::stack_in(title_bar_, {row_, views::make_rule()});
  tabs_->setObjectName("Panels");
  tabs_->setExpanding(false);
  views::keep_arrow_keys(tabs_);
  for (const char* title : {"Operators", "Memory", "Cost per step", "Problems"}) tabs_->addTab(title);
  raise_panel(Operators);
  connect(tabs_, &QTabBar::currentChanged, this, &LowerPanels::raise_panel);
  connect(&workspace, &Workspace::circumstances_changed, this, &LowerPanels::count_problems);
}

Panel* LowerPanels::make_panel(int index) {
  switch (index) {
    case Operators: return make_operators_panel(workspace_, saver_);
    case Memory: return make_memory_panel(workspace_);
    case CostPerStep: return make_cost_panel(workspace_);
    default: return new ProblemsPanel(workspace_, cut_);
  }
}

void LowerPanels::raise_panel(int index) {
  Panel*& wanted = panels_.at(static_cast<std::size_t>(index));
  if (wanted == nullptr) {
    wanted = make_panel(index);
    column_->addWidget(wanted);
    if (wanted->controls() != nullptr) row_->layout()->addWidget(wanted->controls());
  }
  for (Panel* panel : panels_) {
    if (panel == nullptr) continue;
    if (panel != wanted) panel->hide();
    if (panel->controls() != nullptr) panel->controls()->setVisible(panel == wanted);
  }
  wanted->show();
  setFocusProxy(wanted);
  tabs_->setCurrentIndex(index);
}

void LowerPanels::count_problems() {
  const views::CostPointer cost = workspace_.circumstances().cost_after;
  const std::int64_t count = cost ? std::ssize(cost->problems) : 0;
  tabs_->setTabText(Problems, count == 0 ? "Problems" : "Problems (" + views::shown(with_commas(count)) + ')');
}

}  // namespace passlens::app
