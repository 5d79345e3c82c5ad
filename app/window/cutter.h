#pragma once

#include <QObject>

#include "cut/cut.h"
#include "views/job.h"
#include "views/trace.h"

namespace passlens::views {
class Banner;
}

namespace passlens::app {

class GraphView;
class Saver;
class Workspace;
struct Menus;

/// Collects new inputs and outputs, shows what would remain between them, and exports that as a model.
class Cutter : public QObject {
 public:
  Cutter(Workspace& workspace, GraphView& view, Saver& saver, views::Banner& banner, const Menus& menus);

 private:
  /// Adds the selection's tensors on that side to one end of the cut.
  void mark(TensorIds& end, views::Flow flow);
  void cut_off_problems();
  void clear();
  void preview();
  void export_part(const cut::Boundary& boundary);
  void export_selection();

  Workspace& workspace_;
  GraphView& view_;
  Saver& saver_;
  views::Banner& banner_;
  cut::Boundary boundary_;
  bool previewing_ = false;
  views::Job job_{this};
};

}  // namespace passlens::app
