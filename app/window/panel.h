#pragma once

#include <QWidget>
#include <initializer_list>

namespace passlens::app {

class Workspace;

/// A view of the workspace that does no work while it is hidden.
class Panel : public QWidget {
 public:
  explicit Panel(Workspace& workspace);

  /// What stands beside the panel's tab, if anything.
  QWidget* controls() const { return controls_; }

 protected:
  void set_controls(std::initializer_list<QWidget*> controls);
  /// The frame, the history or a cost has changed.
  virtual void refresh() = 0;
  virtual void show_selection() {}
  void showEvent(QShowEvent* event) override;

  Workspace& workspace() const { return workspace_; }

 private:
  Workspace& workspace_;
  QWidget* controls_ = nullptr;
};

}  // namespace passlens::app
