#pragma once

#include <memory>

#include "app/window/panel.h"
#include "views/item.h"
#include "views/job.h"

class QSplitter;

namespace passlens::views {
class SheetView;
class WeightsView;
}  // namespace passlens::views

namespace passlens::app {

class Saver;

/// Describes the selected operator or tensor or, without one, the model.
class Inspector : public Panel {
 public:
  Inspector(Workspace& workspace, Saver& saver);

  QSize sizeHint() const override { return {320, 400}; }

 protected:
  void refresh() override;
  void show_selection() override { refresh(); }

 private:
  void show_weights(const std::shared_ptr<const Tensor>& tensor);
  void follow(const views::Link& link);

  Saver& saver_;
  QSplitter* parts_;
  views::SheetView* sheet_;
  /// Made when it is first needed.
  views::WeightsView* weights_ = nullptr;
  views::Item shown_;
  views::Job job_{this};
};

}  // namespace passlens::app
