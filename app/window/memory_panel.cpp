#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "app/window/lower_panels.h"
#include "app/window/panel.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "passes/micro/tradeoff.h"
#include "views/charts/chart.h"
#include "views/charts/memory_plots.h"
#include "views/controls.h"
#include "views/tables/table.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::shown;
using views::Tone;

/// The step that strips would be applied to, or null while the passes have not got there.
Snapshot model_to_split(const Document& document) {
  const History& history = *document.history();
  const auto& entries = history.recipe.entries;
  const auto first =
      std::ranges::find(entries, "widen-kernels", [](const Recipe::Entry& entry) { return entry.pass->name; });
  const std::size_t step = first == entries.end() ? 0 : static_cast<std::size_t>(first - entries.begin());
  return step < history.steps.size() ? history.steps[step]->model : nullptr;
}

class MemoryPanel : public Panel {
 public:
  explicit MemoryPanel(Workspace& workspace)
      : Panel(workspace),
        verdict_(views::make_label({}, Tone::Bad)),
        obstacle_(views::make_label({}, Tone::Bad)),
        budget_(views::make_field("Budget", "such as 256KiB")),
        timeline_(new views::Chart("Memory timeline")),
        live_(new views::TableView("Live tensors")),
        curve_(new views::Chart("Trade-off")) {
    verdict_->setObjectName("Budget verdict");
    budget_->setFixedWidth(130);
    auto* peak = new QAction("Go to the peak", this);
    peak->setObjectName("go-peak");
    connect(peak, &QAction::triggered, this, [this] {
      if (graph_cost() != nullptr && graph_cost()->peak() >= 0) pick_moment(graph_cost()->peak());
    });
    set_controls({views::make_framed_button(peak), verdict_, views::make_label("Budget", Tone::Muted), budget_});
    auto* parts = new QSplitter;
    for (QWidget* part : std::initializer_list<QWidget*>{timeline_, live_, curve_}) parts->addWidget(part);
    parts->setSizes({4500, 3000, 2500});
    obstacle_->setObjectName("Budget obstacle");
    obstacle_->setWordWrap(true);
    obstacle_->setContentsMargins(12, 4, 12, 4);
    views::stack_in(this, {obstacle_, parts})->setStretch(1, 1);
    setFocusProxy(timeline_);

    connect(timeline_, &views::Chart::picked, this, &MemoryPanel::pick_moment);
    connect(live_, &views::TableView::picked, this, &MemoryPanel::pick_resident);
    connect(budget_, &QLineEdit::returnPressed, this, [this] { set_budget(budget_->text().trimmed().toStdString()); });
    connect(curve_, &views::Chart::picked, this,
            [this](int index) { set_budget(std::to_string(points_[static_cast<std::size_t>(index)].arena_bytes)); });
    connect(&curve_job_, &views::Job::failed, this,
            [this](const QString& cause) { curve_->set_plot({.placeholder = cause}); });
  }

 protected:
  void refresh() override {
    const views::Circumstances around = workspace().circumstances();
    if (!around.frame) return;
    const std::optional<std::int64_t> budget = workspace().document.history()->recipe.context.budget;
    if (!budget_->hasFocus()) budget_->setText(shown(workspace().document.request().budget));
    const int marked = around.cost_after == cost_ && subgraph_ == around.frame.subgraph ? timeline_->marked() : -1;
    cost_ = around.cost_after;
    subgraph_ = around.frame.subgraph;
    timeline_->set_plot(views::timeline_plot(workspace().original_cost(), cost_, subgraph_, budget));
    show_moment(marked >= 0 || graph_cost() == nullptr ? marked : graph_cost()->peak());
    const bool over = cost_ && budget && cost_->memory_bytes > *budget;
    verdict_->setText(over ? "This step is " + shown(short_bytes(cost_->memory_bytes - *budget)) + " over "
                           : QString());
    explain_obstacle(over && !cost_->on_npu);
    refresh_curve(budget);
  }

  void show_selection() override {
    const auto item = workspace().navigator.frame().on_side(workspace().navigator.current(), views::Side::After);
    if (graph_cost() == nullptr || !item || !item->is_operator()) return;
    const auto& timeline = graph_cost()->timeline;
    if (timeline_->marked() >= 0 && timeline[static_cast<std::size_t>(timeline_->marked())].op == item->op) return;
    const auto moment = std::ranges::find(timeline, item->op, &views::Moment::op);
    if (moment != timeline.end()) show_moment(static_cast<int>(moment - timeline.begin()));
  }

 private:
  const views::GraphCost* graph_cost() const { return cost_ ? cost_->graph(subgraph_) : nullptr; }

  void show_moment(int moment) {
    timeline_->mark(moment);
    residents_ = moment < 0 ? std::vector<views::Resident>() : graph_cost()->live_at(moment);
    live_->set_table(moment < 0 ? views::Table() : views::resident_table(*cost_, subgraph_, moment, residents_));
  }

  void pick_moment(int moment) {
    show_moment(moment);
    workspace().navigator.follow({{subgraph_, graph_cost()->timeline[static_cast<std::size_t>(moment)].op}});
  }

  void pick_resident(int row) {
    const views::Resident resident = residents_[static_cast<std::size_t>(row)];
    const views::Item graph{subgraph_};
    workspace().navigator.follow(
        {resident.tensor != TensorId::None ? graph.with(resident.tensor) : graph.with(resident.op)});
  }

  void set_budget(const std::string& budget) {
    if (!workspace().document.set_request(with_budget(workspace().document.request(), budget))) return;
    workspace().navigator.await_last();
    if (budget_->hasFocus()) timeline_->setFocus();
  }

  /// Only once all the passes have had their turn.
  void explain_obstacle(bool over_budget) {
    const Document& document = workspace().document;
    obstacle_job_.abandon();
    if (!over_budget || document.is_growing() || cost_->model != document.history()->last().model) {
      obstacle_->hide();
      return;
    }
    obstacle_job_.start("Explaining", [this, model = cost_->model](const views::Job::Worker&) {
      return [this, text = views::sentence(passes::explain_arena(*model))] {
        obstacle_->setText(text);
        obstacle_->show();
      };
    });
  }

  void refresh_curve(std::optional<std::int64_t> budget) {
    const Document& document = workspace().document;
    const bool wanted = targets_micro(document.request()) && !document.other();
    const Snapshot model = wanted ? model_to_split(document) : nullptr;
    curve_->setVisible(wanted);
    if (std::exchange(split_, model) == model) {
      if (!points_.empty()) curve_->set_plot(views::tradeoff_plot(points_, macs_, budget));
      return;
    }
    points_.clear();
    curve_job_.abandon();
    curve_->set_plot({.placeholder = "Searching…"});
    if (!model) return;
    curve_job_.start("Weighing memory against work", [this, model](const views::Job::Worker& worker) {
      return [this, points = passes::memory_tradeoff(*model, worker.progress), macs = workload_of(*model).macs] {
        points_ = points;
        macs_ = macs;
        curve_->set_plot(views::tradeoff_plot(points_, macs_, workspace().document.history()->recipe.context.budget));
      };
    });
  }

  QLabel* verdict_;
  QLabel* obstacle_;
  QLineEdit* budget_;
  views::Chart* timeline_;
  views::TableView* live_;
  views::Chart* curve_;
  views::CostPointer cost_;
  int subgraph_ = 0;
  std::vector<views::Resident> residents_;
  Snapshot split_;
  std::vector<passes::TradeoffPoint> points_;
  std::int64_t macs_ = 0;
  views::Job curve_job_{this};
  views::Job obstacle_job_{this};
};

}  // namespace

Panel* make_memory_panel(Workspace& workspace) {
  return new MemoryPanel(workspace);
}

}  // namespace passlens::app
