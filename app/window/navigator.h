#pragma once

#include <QObject>
#include <functional>
#include <optional>
#include <vector>

#include "views/frame.h"
#include "views/job.h"

namespace passlens::app {

class Document;

/// Where the user is: the step, the subgraph and the selection, which every panel shares, and the way back.
class Navigator : public QObject {
  Q_OBJECT

 public:
  /// How a frame relates to the one before it.
  enum class Move : std::uint8_t { Elsewhere, Stepped, Reloaded };
  /// Finds a step in a history that may still be growing.
  using StepFinder = std::function<std::optional<int>(const History&)>;

  Navigator(const Document& document, QObject* parent);

  /// It lags behind step() while the difference is being worked out.
  const views::Frame& frame() const { return frame_; }
  int step() const { return step_; }
  /// Whether the step that is wanted has yet to be computed. The frame is then an older one.
  bool is_waiting() const { return static_cast<bool>(awaited_); }
  bool is_settled() const { return !is_waiting() && !comparing_.running(); }

  void go_to(int step);
  /// Goes there as soon as the history has it, or else to `fallback` or the last step before that.
  void await(StepFinder finder, int fallback);
  void await_step(int step);
  /// The last step that changes something, once all have run.
  void await_last();
  /// The next step in a direction, or nothing at the end.
  std::optional<int> neighbour(int direction, bool skip_idle) const;
  void show_subgraph(int subgraph);

  /// Those of the selected items that the frame has.
  std::vector<views::Item> selection() const;
  /// The last of them, or an empty item.
  views::Item current() const;
  void select(std::vector<views::Item> items);
  /// Goes to the link's step and subgraph, selects its item and asks for it to be brought into sight.
  void follow(const views::Link& link);

  bool can_retrace(int direction) const;
  /// -1 is back and 1 forward.
  void retrace(int direction);

 Q_SIGNALS:
  /// step(), is_waiting() or what neighbour() gives may have changed.
  void step_changed();
  void frame_changed(passlens::app::Navigator::Move move);
  void selection_changed();
  /// The current item should be brought into sight once the frame is settled.
  void reveal_requested();

 private:
  void restart(bool same_file);
  void track_history();
  void await_same_step();
  void refresh();
  void publish(views::Frame frame);
  void visit(const views::Link& link);
  void leave_mark();

  const Document& document_;
  views::Frame frame_;
  /// The history in which step_ counts.
  std::shared_ptr<const History> history_;
  int step_ = 0;
  int subgraph_ = 0;
  StepFinder awaited_;
  int fallback_ = 0;
  Move move_ = Move::Elsewhere;
  std::vector<views::Item> selection_;
  std::vector<views::Link> behind_;
  std::vector<views::Link> ahead_;
  views::Job comparing_{this};
};

}  // namespace passlens::app
