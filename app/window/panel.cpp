#include "app/window/panel.h"

#include <QLayout>

#include "app/window/workspace.h"
#include "views/controls.h"

namespace passlens::app {

Panel::Panel(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace, &Workspace::circumstances_changed, this, [this] {
    if (isVisible()) refresh();
  });
  connect(&workspace.navigator, &Navigator::selection_changed, this, [this] {
    if (isVisible()) show_selection();
  });
}

void Panel::set_controls(std::initializer_list<QWidget*> controls) {
  controls_ = views::make_bar(controls);
  controls_->setAutoFillBackground(false);
  controls_->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
  controls_->layout()->setContentsMargins(0, 3, 6, 3);
}

void Panel::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  refresh();
  show_selection();
}

}  // namespace passlens::app
