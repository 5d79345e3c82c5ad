#pragma once

#include <QObject>

#include <memory>

#include "app/window/costs.h"
#include "app/window/document.h"
#include "app/window/drawing.h"
#include "app/window/navigator.h"
#include "views/search.h"
#include "views/sheets/sheets.h"

namespace passlens::app {

/// All that the parts of the window share. It has no widgets.
class Workspace : public QObject {
  Q_OBJECT

 public:
  /// Throws Error if the request is wrong.
  explicit Workspace(PassRequest request = {});

  views::Circumstances circumstances() const;
  /// That of the open file as loaded; null while it is unknown.
  views::CostPointer original_cost() const;
  /// For the current frame.
  const std::shared_ptr<const views::SearchIndex>& search_index() const { return search_index_; }

  /// Whether nothing is being worked out, or waiting to be.
  bool is_idle() const;
  /// Adds the pass to those that run, and shows what it does to the operator.
  void apply_fix(const views::Problem& problem);

  Document document;
  Navigator navigator{document, this};
  Costs costs{document, navigator, this};
  Drawing drawing{navigator, this};

 Q_SIGNALS:
  /// The frame, the history or a cost changed. Several changes in a row give one signal.
  void circumstances_changed();
  /// Asks for the difference to be shown, at the selection or else at its first change.
  void diff_requested();

 private:
  void start_work();

  std::shared_ptr<const views::SearchIndex> search_index_;
  QTimer gathering_{this};
  QTimer starting_{this};
};

}  // namespace passlens::app
