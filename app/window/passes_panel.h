#pragma once

#include "app/window/panel.h"
#include "views/job.h"

class QAction;
class QComboBox;
class QMenu;
class QToolButton;

namespace passlens::views {
class PassList;
class SheetView;
}  // namespace passlens::views

namespace passlens::app {

struct Menus;

/// The pipeline, its passes with their effects, and the report of the current step.
class PassesPanel : public Panel {
 public:
  PassesPanel(Workspace& workspace, const Menus& menus);

  QSize sizeHint() const override { return {280, 400}; }

 protected:
  void refresh() override;

 private:
  void add_step_actions(QMenu* menu);
  void add_option_actions(QMenu* menu);
  void fill_pass_menu(QMenu* menu);
  void fill_permission_menu(QMenu* menu);
  void connect_list();
  void choose_pipeline(int index);
  void take_step(int direction);
  void show_request();
  void show_rows();

  QComboBox* pipelines_;
  views::PassList* list_;
  views::SheetView* report_;
  QWidget* bar_ = nullptr;
  QWidget* compare_bar_ = nullptr;
  QAction* hide_idle_ = nullptr;
  QToolButton* idle_;
  QAction* resume_ = nullptr;
  QWidget* resume_button_ = nullptr;
  QAction* previous_ = nullptr;
  QAction* next_ = nullptr;
  bool skip_idle_ = false;
  views::Job job_{this};
};

}  // namespace passlens::app
