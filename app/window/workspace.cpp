#include "app/window/workspace.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "views/text.h"

namespace passlens::app {
namespace {

/// Steps and costs can arrive faster than anyone can read them.
constexpr int kGatheringMilliseconds = 30;
/// How long a new drawing has the processor to itself before passes and estimates start.
constexpr int kPaintingMilliseconds = 20;

}  // namespace

Workspace::Workspace(PassRequest request) : document(std::move(request), this) {
  starting_.setSingleShot(true);
  starting_.setInterval(kPaintingMilliseconds);
  connect(&drawing, &Drawing::finished, &starting_, qOverload<>(&QTimer::start));
  connect(&starting_, &QTimer::timeout, this, &Workspace::start_work);
  gathering_.setSingleShot(true);
  gathering_.setInterval(kGatheringMilliseconds);
  connect(&gathering_, &QTimer::timeout, this, &Workspace::circumstances_changed);
  const auto gather = [this] {
    if (!gathering_.isActive()) gathering_.start();
  };
  connect(&document, &Document::history_changed, this, gather);
  connect(&costs, &Costs::changed, this, gather);
  connect(&navigator, &Navigator::frame_changed, this, [this] {
    search_index_ = std::make_shared<const views::SearchIndex>(navigator.frame());
    gathering_.start(0);
  });
  connect(&gathering_, &QTimer::timeout, this, [this] { gathering_.setInterval(kGatheringMilliseconds); });
}

views::Circumstances Workspace::circumstances() const {
  const views::Frame& frame = navigator.frame();
  const bool in_history = !frame.of_files && !navigator.is_waiting();
  return {frame, in_history ? document.history() : nullptr, costs.of(frame.before), costs.of(frame.after)};
}

views::CostPointer Workspace::original_cost() const {
  return document.is_open() ? costs.of(document.history()->steps.front()->model) : nullptr;
}

void Workspace::start_work() {
  if (!document.is_open()) return;
  if (!document.was_cancelled()) document.run_passes();
  costs.resume();
}

bool Workspace::is_idle() const {
  return views::RunningJobs::instance().list().empty() && !gathering_.isActive() && !document.is_growing() &&
         !starting_.isActive();
}

void Workspace::apply_fix(const views::Problem& problem) {
  const Pass* pass = nullptr;
  try {
    pass = &find_pass(problem.fix);
  } catch (const Error& error) {
    Q_EMIT document.failed(views::sentence(error.what()));
    return;
  }
  PassRequest request = document.request();
  // The problem is that of the target whose figures are shown, even if the user never chose it.
  if (request.target.name.empty()) request.target.name = npu::kDefaultTarget;
  request.selection = with_fix(request.selection, *pass);
  navigator.select({{problem.subgraph, problem.op}});
  if (!document.set_request(request)) return;

  const auto finder = [pass](const History& history) -> std::optional<int> {
    const auto runs = std::ranges::count(history.recipe.entries, pass, &Recipe::Entry::pass);
    std::ptrdiff_t seen = 0;
    for (int number = 1; number < std::ssize(history.steps); ++number) {
      const Step& step = *history.steps[static_cast<std::size_t>(number)];
      if (step.pass == pass && (++seen == runs || !step.rewrites.empty())) return number;
    }
    return std::nullopt;
  };
  navigator.await(finder, std::numeric_limits<int>::max());
  Q_EMIT diff_requested();
}

}  // namespace passlens::app
