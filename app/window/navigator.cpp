#include "app/window/navigator.h"

#include <algorithm>
#include <utility>

#include "app/window/document.h"

namespace passlens::app {

using views::Frame;
using views::Item;
using views::Job;
using views::Link;
using views::Side;

Navigator::Navigator(const Document& document, QObject* parent) : QObject(parent), document_(document) {
  connect(&document, &Document::opened, this, &Navigator::restart);
  connect(&document, &Document::history_changed, this, &Navigator::track_history);
  connect(&document, &Document::closed, this, [this] {
    restart(false);
    publish({});
  });
}

void Navigator::restart(bool same_file) {
  comparing_.abandon();
  behind_.clear();
  ahead_.clear();
  move_ = same_file ? Move::Reloaded : Move::Elsewhere;
  if (same_file) return;
  if (history_) awaited_ = nullptr;
  history_ = nullptr;
  step_ = 0;
  subgraph_ = 0;
  selection_.clear();
}

void Navigator::await_same_step() {
  const Pass* pass = history_->steps[static_cast<std::size_t>(step_)]->pass;
  const auto earlier = std::count_if(history_->steps.begin(), history_->steps.begin() + step_,
                                     [pass](const auto& step) { return step->pass == pass; });
  const auto& entries = document_.history()->recipe.entries;
  const bool still_runs = pass == nullptr || std::ranges::count(entries, pass, &Recipe::Entry::pass) > earlier;
  fallback_ = step_;
  awaited_ = [=, number = step_ - 1](const History& history) -> std::optional<int> {
    auto left = earlier;
    for (int step = 0; step < std::ssize(history.steps); ++step) {
      if (still_runs ? history.steps[static_cast<std::size_t>(step)]->pass == pass && left-- == 0 : step == number)
        return step;
    }
    return std::nullopt;
  };
}

void Navigator::track_history() {
  const std::shared_ptr<const History>& history = document_.history();
  if (!history) return;
  const auto at = static_cast<std::size_t>(step_);
  const bool first = history_ == nullptr;
  const bool kept = first || (at < history->steps.size() && history->steps[at] == history_->steps[at]);
  if (!kept && !awaited_) await_same_step();

  std::optional<int> found = awaited_ ? awaited_(*history) : std::nullopt;
  if (awaited_ && !found && !document_.is_growing())
    found = std::min(fallback_, static_cast<int>(history->steps.size()) - 1);
  if (found) {
    go_to(*found);
    return;
  }
  if (kept) history_ = history;
  if (first) refresh();
  Q_EMIT step_changed();
}

void Navigator::go_to(int step) {
  if (!document_.is_open() || step < 0 || step >= std::ssize(document_.history()->steps)) return;
  awaited_ = nullptr;
  history_ = document_.history();
  step_ = step;
  refresh();
  Q_EMIT step_changed();
}

void Navigator::await(StepFinder finder, int fallback) {
  awaited_ = std::move(finder);
  fallback_ = fallback;
  track_history();
}

void Navigator::await_step(int step) {
  await(
      [step](const History& history) { return step < std::ssize(history.steps) ? std::optional(step) : std::nullopt; },
      step);
}

void Navigator::await_last() {
  const auto finder = [this](const History& history) -> std::optional<int> {
    if (document_.is_growing()) return std::nullopt;
    return static_cast<int>(std::ranges::find(history.steps, history.last().model, &Step::model) -
                            history.steps.begin());
  };
  await(finder, 0);
}

std::optional<int> Navigator::neighbour(int direction, bool skip_idle) const {
  if (!document_.is_open()) return std::nullopt;
  const auto& steps = document_.history()->steps;
  for (int step = std::min(step_ + direction, direction < 0 ? static_cast<int>(steps.size()) - 1 : step_ + 1);
       step >= 0 && step < std::ssize(steps); step += direction) {
    if (!skip_idle || step == 0 || !steps[static_cast<std::size_t>(step)]->rewrites.empty()) return step;
  }
  return std::nullopt;
}

void Navigator::show_subgraph(int subgraph) {
  if (subgraph != subgraph_) follow({Item{subgraph}});
}

void Navigator::refresh() {
  Frame frame{.of_files = document_.other() != nullptr};
  const auto at = static_cast<std::size_t>(step_);
  frame.step = frame.of_files ? nullptr : history_->steps[at];
  frame.before = history_->steps[at == 0 ? 0 : at - 1]->model;
  frame.after = frame.of_files ? document_.other() : frame.step->model;
  if (subgraph_ >= frame.graph_count()) subgraph_ = 0;
  frame.subgraph = subgraph_;

  comparing_.abandon();
  if (frame.graph(Side::Before) == frame.graph(Side::After)) {
    publish(frame);
    return;
  }
  comparing_.start("Comparing", [this, frame](const Job::Worker&) mutable {
    const auto compare = frame.of_files ? diff::compare_graphs : diff::compare_steps;
    frame.comparison =
        std::make_shared<const diff::Comparison>(compare(frame.graph(Side::Before), frame.graph(Side::After)));
    return [this, frame] { publish(frame); };
  });
}

void Navigator::publish(Frame frame) {
  const Move move = std::exchange(move_, Move::Stepped);
  const bool same_subgraph = frame.subgraph == frame_.subgraph;
  frame_ = std::move(frame);
  Q_EMIT frame_changed(same_subgraph ? move : Move::Elsewhere);
  Q_EMIT selection_changed();
}

std::vector<Item> Navigator::selection() const {
  std::vector<Item> present;
  for (const Item& item : selection_) {
    if (const auto found = frame_.find(item)) present.push_back(*found);
  }
  return present;
}

Item Navigator::current() const {
  for (auto item = selection_.rbegin(); item != selection_.rend(); ++item) {
    if (const auto found = frame_.find(*item)) return *found;
  }
  return {frame_.subgraph};
}

void Navigator::leave_mark() {
  const Link here{current(), step_};
  if (behind_.empty() || behind_.back().item != here.item || behind_.back().step != here.step) behind_.push_back(here);
  ahead_.clear();
}

void Navigator::select(std::vector<Item> items) {
  if (items == selection_) return;
  if (!current().empty()) leave_mark();
  selection_ = std::move(items);
  Q_EMIT selection_changed();
}

void Navigator::follow(const Link& link) {
  if (!history_) return;
  const bool leaves = link.item.subgraph != subgraph_ || (link.step >= 0 && link.step != step_);
  if (leaves || (!current().empty() && current() != link.item)) leave_mark();
  visit(link);
}

void Navigator::visit(const Link& link) {
  selection_ = {link.item};
  const bool same_subgraph = std::exchange(subgraph_, link.item.subgraph) == link.item.subgraph;
  if (link.step >= 0 && link.step != step_ && link.step < std::ssize(document_.history()->steps)) {
    go_to(link.step);
  } else if (!same_subgraph) {
    refresh();
  }
  Q_EMIT selection_changed();
  Q_EMIT reveal_requested();
}

bool Navigator::can_retrace(int direction) const {
  return !(direction < 0 ? behind_ : ahead_).empty();
}

void Navigator::retrace(int direction) {
  if (!can_retrace(direction)) return;
  std::vector<Link>& from = direction < 0 ? behind_ : ahead_;
  const Link link = from.back();
  from.pop_back();
  (direction < 0 ? ahead_ : behind_).push_back({current(), step_});
  visit(link);
}

}  // namespace passlens::app
