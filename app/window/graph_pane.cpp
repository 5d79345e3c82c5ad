#include "app/window/graph_pane.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QToolButton>

#include "app/window/actions.h"
#include "app/window/change_stepper.h"
#include "app/window/finder.h"
#include "app/window/graph_view.h"
#include "app/window/workspace.h"
#include "views/controls.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using diagram::SceneOptions;
using views::Glyph;
using Mode = GraphView::Mode;

QStringList subgraph_titles(const views::Frame& frame) {
  QStringList titles;
  for (int index = 0; index < frame.graph_count(); ++index) {
    const Model& model = index < frame.after->graph_count() ? *frame.after : *frame.before;
    titles << QString::number(index) + "  " + views::subgraph_title(model, index);
  }
  if (!frame) return titles;
  for (const Signature& signature : frame.after->signatures) {
    titles[signature.subgraph] =
        QString::number(signature.subgraph) + "  " + views::shown(signature.key) + " (signature)";
  }
  return titles;
}

}  // namespace

GraphPane::GraphPane(Workspace& workspace, const Menus& menus)
    : workspace_(workspace),
      view_(new GraphView(workspace)),
      finder_(new Finder(workspace, *view_, menus)),
      subgraphs_(views::make_chooser("Subgraph")) {
  menus.go->addSeparator();
  auto* changes = new ChangeStepper(workspace, *view_, menus);
  QWidget* modes = make_mode_buttons(menus);
  menus.view->addSeparator();
  QWidget* colours = make_colour_chooser(menus);
  add_layout_actions(menus);
  menus.view->addSeparator();
  add_zoom_actions(menus);

  subgraphs_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  subgraphs_->setMinimumContentsLength(9);
  QWidget* fold = views::make_button(fold_);
  QWidget* fit = views::make_button(fit_);
  spare_ = {fit, colours, fold, changes};
  changes->setMinimumWidth(changes->sizeHint().width() + fontMetrics().horizontalAdvance("000 changes"));
  bar_ = views::make_bar({modes, fold, changes, nullptr, subgraphs_, colours, finder_, fit});
  bar_->setAutoFillBackground(false);
  bar_->layout()->setContentsMargins(6, 3, 6, 3);
  bar_->setMinimumWidth(360);
  views::stack_in(this, {bar_, views::make_rule(), view_});
  setFocusProxy(view_);
  show_frame();

  const auto show_diff = [this] { modes_[static_cast<std::size_t>(Mode::Diff)]->trigger(); };
  connect(view_, &GraphView::diff_needed, this, show_diff);
  connect(&workspace, &Workspace::diff_requested, this, show_diff);
  connect(&workspace, &Workspace::diff_requested, changes, &ChangeStepper::show_a_change);
  connect(&workspace.navigator, &Navigator::frame_changed, this, &GraphPane::show_frame);
  connect(subgraphs_, &QComboBox::activated, &workspace.navigator, &Navigator::show_subgraph);
}

QWidget* GraphPane::make_mode_buttons(const Menus& menus) {
  modes_ = add_choices(menus.view,
                       {{"before", "&Before", "1"},
                        {"diff", "&Diff", "2"},
                        {"after", "&After", "3"},
                        {"side-by-side", "&Side by side", "4"}},
                       static_cast<int>(Mode::Diff), [this](int mode) { view_->set_mode(static_cast<Mode>(mode)); });
  modes_.back()->setIconText("Both");
  auto* buttons = new QWidget;
  auto* row = new QHBoxLayout(buttons);
  row->setContentsMargins({});
  row->setSpacing(0);
  for (QAction* mode : modes_) row->addWidget(views::make_button(mode));
  return buttons;
}

QWidget* GraphPane::make_colour_chooser(const Menus& menus) {
  QComboBox* chooser = views::make_chooser("Colour by");
  const std::vector<QAction*> choices = add_choices(menus.view->addMenu("&Colour by"),
                                                    {{"colour-kind", "&Kind"},
                                                     {"colour-cycles", "&Cycles"},
                                                     {"colour-memory", "&Memory"},
                                                     {"colour-placement", "&Placement"},
                                                     {"colour-macs", "M&ACs"},
                                                     {"colour-weights", "&Weights"}},
                                                    0, [this, chooser](int colouring) {
                                                      chooser->setCurrentIndex(colouring);
                                                      view_->set_colouring(static_cast<views::Colouring>(colouring));
                                                    });
  for (const QAction* choice : choices) chooser->addItem(views::icon(Glyph::Drop), choice->iconText());
  connect(chooser, &QComboBox::activated, this,
          [choices](int index) { choices[static_cast<std::size_t>(index)]->trigger(); });
  return chooser;
}

void GraphPane::add_layout_actions(const Menus& menus) {
  Drawing& drawing = workspace_.drawing;
  fold_ = add_switch(menus.view, {"fold-unchanged", "&Fold what did not change", "U", Glyph::Fold}, false,
                     [&drawing](bool on) {
                       drawing.edit([on](SceneOptions& options, const Graph&) { options.fold_unchanged = on; });
                     });
  add_switch(menus.view, {"left-to-right", "&Left to right", "Ctrl+L"}, false, [&drawing](bool on) {
    drawing.edit([on](SceneOptions& options, const Graph&) {
      options.direction = on ? diagram::Direction::LeftToRight : diagram::Direction::TopDown;
    });
  });
  view_->set_minimap_visible(false);
  add_switch(menus.view, {"minimap", "&Minimap", "M"}, true, [this](bool on) { view_->set_minimap_visible(on); });
}

void GraphPane::add_zoom_actions(const Menus& menus) {
  views::Canvas& canvas = view_->canvas();
  add_action(menus.view, {"zoom-in", "Zoom &in", "Ctrl+="}, [&canvas] { canvas.zoom_in(); });
  add_action(menus.view, {"zoom-out", "Zoom &out", "Ctrl+-"}, [&canvas] { canvas.zoom_out(); });
  add_action(menus.view, {"zoom-reset", "&Reading size", "Ctrl+0"}, [&canvas] { canvas.set_zoom(1); });
  fit_ = add_action(menus.view, {"zoom-fit", "Fit the &whole graph", "F", Glyph::Fit}, [&canvas] { canvas.fit(); });
}

void GraphPane::show_frame() {
  const views::Frame& frame = workspace_.navigator.frame();
  const bool has_sides = frame.of_files || (frame.step && frame.step->pass != nullptr);
  for (QAction* mode : modes_) mode->setEnabled(has_sides);
  fold_->setEnabled(has_sides);
  if (!has_sides) {
    view_->set_mode(Mode::Diff);
  } else {
    for (QAction* mode : modes_) {
      if (mode->isChecked()) mode->trigger();
    }
  }
  list_subgraphs();
}

void GraphPane::list_subgraphs() {
  const views::Frame& frame = workspace_.navigator.frame();
  const QStringList titles = subgraph_titles(frame);
  if (subgraphs_->property("titles").toStringList() != titles) {
    subgraphs_->setProperty("titles", titles);
    subgraphs_->clear();
    subgraphs_->addItems(titles);
  }
  subgraphs_->setCurrentIndex(frame.subgraph);
  subgraphs_->setVisible(titles.size() > 1);
  fit_controls();
}

void GraphPane::fit_controls() {
  QLayout& row = *bar_->layout();
  int needed = row.minimumSize().width();
  for (const QWidget* control : spare_)
    needed += control->isHidden() ? control->sizeHint().expandedTo(control->minimumSize()).width() + row.spacing() : 0;
  for (QWidget* control : spare_) {
    control->setHidden(needed > width());
    needed -= control->sizeHint().expandedTo(control->minimumSize()).width() + row.spacing();
  }
}

void GraphPane::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  fit_controls();
}

}  // namespace passlens::app
