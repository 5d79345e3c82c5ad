#include <QComboBox>
#include <algorithm>
#include <utility>

#include "app/window/lower_panels.h"
#include "app/window/panel.h"
#include "app/window/workspace.h"
#include "views/charts/chart.h"
#include "views/controls.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::Metric;

struct Bar {
  /// -1 for a file that is compared.
  int step = 0;
  QString name;
  views::CostPointer cost;
};

/// The original and each step that changed it, as far as they have been priced.
std::vector<Bar> bars_of(const Workspace& workspace) {
  const Document& document = workspace.document;
  std::vector<Bar> bars;
  if (!document.is_open()) return bars;
  int number = 0;
  for (const auto& step : document.history()->steps) {
    if (number == 0 || !step->rewrites.empty())
      bars.push_back({number, views::shown(step->name()), workspace.costs.of(step->model)});
    ++number;
  }
  if (document.other()) {
    bars.front().name = views::path_text(document.path().filename());
    bars.push_back({-1, views::path_text(document.other_path().filename()), workspace.costs.of(document.other())});
  }
  std::erase_if(bars, [](const Bar& bar) { return !bar.cost; });
  return bars;
}

views::Plot plot_of(const std::vector<Bar>& bars, Metric metric) {
  views::Plot plot{.series = {{}}, .in_bytes = views::is_in_bytes(metric)};
  std::vector<double>& values = plot.series.front().values;
  QStringList descriptions;
  for (const Bar& bar : bars) {
    const double value = views::metric_value(metric, *bar.cost);
    plot.labels.push_back({(static_cast<double>(values.size()) + 0.5) / static_cast<double>(bars.size()), bar.name});
    descriptions << bar.name + '\n' + views::shown(views::metric_text(metric, value)) + ' ' +
                        views::percent_change(values.empty() ? value : values.back(), value);
    values.push_back(value);
  }
  plot.describe = [descriptions](int index) { return descriptions[index]; };
  return plot;
}

Metric chief_metric(const views::Cost& cost) {
  if (!cost.on_npu) return Metric::Memory;
  return 2 * cost.cpu_macs > cost.work.macs ? Metric::Operators : Metric::Cycles;
}

class CostPanel : public Panel {
 public:
  explicit CostPanel(Workspace& workspace)
      : Panel(workspace), metrics_(views::make_chooser("Metric")), chart_(new views::Chart("Cost chart")) {
    set_controls({metrics_});
    views::stack_in(this, {chart_});
    setFocusProxy(chart_);
    connect(metrics_, &QComboBox::activated, this, &CostPanel::refresh);
    connect(chart_, &views::Chart::picked, this,
            [this, &workspace](int index) { workspace.navigator.go_to(bars_[static_cast<std::size_t>(index)].step); });
  }

 protected:
  void refresh() override {
    bars_ = bars_of(workspace());
    if (bars_.empty()) {
      chart_->set_plot({});
      return;
    }
    const views::Cost& first = *bars_.front().cost;
    const std::vector<Metric> metrics = views::metrics_of(first, *bars_.back().cost);
    list_metrics(metrics, first);
    chart_->set_plot(plot_of(bars_, metrics.at(static_cast<std::size_t>(metrics_->currentIndex()))));
    const auto shown = std::ranges::find(bars_, workspace().circumstances().cost_after, &Bar::cost);
    chart_->mark(static_cast<int>(shown - bars_.begin()));
  }

 private:
  void list_metrics(const std::vector<Metric>& metrics, const views::Cost& cost) {
    QStringList names;
    for (const Metric metric : metrics) names << views::shown(views::metric_name(metric, cost));
    if (std::exchange(names_, names) == names) return;
    metrics_->clear();
    metrics_->addItems(names);
    const auto chief = std::ranges::find(metrics, chief_metric(cost));
    metrics_->setCurrentIndex(chief == metrics.end() ? 0 : static_cast<int>(chief - metrics.begin()));
  }

  QComboBox* metrics_;
  views::Chart* chart_;
  QStringList names_;
  std::vector<Bar> bars_;
};

}  // namespace

Panel* make_cost_panel(Workspace& workspace) {
  return new CostPanel(workspace);
}

}  // namespace passlens::app
