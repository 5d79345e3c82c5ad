#pragma once

#include <QObject>
#include <map>

#include "app/request.h"
#include "views/cost.h"
#include "views/job.h"

namespace passlens::app {

class Document;
class Navigator;

/// The cost of every step on the chosen target, worked out in the background, what is on show first.
class Costs : public QObject {
  Q_OBJECT

 public:
  Costs(const Document& document, const Navigator& navigator, QObject* parent);

  /// Null while it is unknown.
  views::CostPointer of(const Snapshot& model) const;
  /// Opening a file does not start the estimates, so that they do not delay the first drawing.
  void resume();

 Q_SIGNALS:
  void changed();

 private:
  void retarget();
  void update();

  const Document& document_;
  const Navigator& navigator_;
  std::map<const Model*, views::CostPointer> known_;
  npu::TargetOptions target_;
  bool micro_;
  bool paused_ = true;
  views::Job job_{this};
};

}  // namespace passlens::app
