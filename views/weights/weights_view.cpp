#include "views/weights/weights_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ir/values.h"
#include "views/charts/chart.h"
#include "views/controls.h"
#include "views/style/icons.h"
#include "views/tables/table.h"
#include "views/text.h"
#include "views/weights/statistics.h"

namespace passlens::views {

struct WeightsView::Contents {
  std::vector<float> reals;
  /// Empty unless the tensor is of an integer type.
  std::vector<std::int64_t> integers;
  Statistics statistics;
};

namespace {

enum Tab : std::uint8_t { Histogram, Values, Channels };

constexpr std::int64_t kMostElements = 64'000'000;
constexpr int kWidestRow = 4096;

Plot histogram_of(const Statistics& statistics) {
  return {
      .series = {{.values = statistics.histogram}},
      .labels = {{0, QString::number(statistics.minimum, 'g', 3)}, {1, QString::number(statistics.maximum, 'g', 3)}},
      .describe =
          [statistics](int bin) {
            const double width =
                (statistics.maximum - statistics.minimum) / static_cast<double>(statistics.histogram.size());
            const auto count = static_cast<std::int64_t>(statistics.histogram[static_cast<std::size_t>(bin)]);
            return shown(counted(count, "value")) + " near " +
                   QString::number(statistics.minimum + (bin + 0.5) * width, 'g', 3);
          },
      .placeholder = "No finite values"};
}

QString summary_of(const Statistics& statistics, std::size_t count) {
  const auto number = [](double value) { return QString::number(value, 'g', 4); };
  const double zeros =
      100.0 * static_cast<double>(statistics.zeros) / static_cast<double>(std::max<std::size_t>(count, 1));
  QString text = QString("Range %1 to %2, %3% zeros\nMean %4, deviation %5")
                     .arg(number(statistics.minimum), number(statistics.maximum), QString::number(zeros, 'f', 1),
                          number(statistics.mean), number(statistics.deviation));
  if (statistics.not_finite > 0) text += "\n" + shown(with_commas(statistics.not_finite)) + " not finite";
  return text;
}

/// "3, 0, 1": the indices of an element along its first `axes` axes.
QString indices_text(const Shape& shape, std::int64_t element, int axes) {
  QStringList indices;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (axis < axes) indices.prepend(QString::number(element % shape[axis]));
    element /= shape[axis];
  }
  return indices.join(", ");
}

Table channel_table(const std::shared_ptr<const Tensor>& tensor) {
  return {.columns = {{"#", 3, true}, {"Scale", 10, true}, {"Zero", 4, true}, {"Real range", 0, true}},
          .rows = static_cast<int>(tensor->quantization.scales.size()),
          .cell = [tensor](int row, int column) -> Cell {
            const double scale = tensor->quantization.scale(static_cast<std::size_t>(row));
            const std::int64_t zero = tensor->quantization.zero_point(static_cast<std::size_t>(row));
            if (column == 0) return {QString::number(row), Tone::Muted};
            if (column == 1) return QString::number(scale, 'g', 5);
            return column == 2 ? QString::number(zero) : real_range_text(tensor->type, scale, zero);
          }};
}

}  // namespace

WeightsView::WeightsView(QWidget* parent)
    : QWidget(parent),
      tabs_(new QTabBar),
      histogram_(new Chart("Histogram")),
      statistics_(make_label({}, Tone::Muted)),
      stored_(new TableView("Values")),
      channels_(new TableView("Channels")) {
  auto* save = new QAction(icon(Glyph::Export), "Export as .npy", this);
  save->setObjectName("export-weights");
  connect(save, &QAction::triggered, this, [this] { Q_EMIT export_requested(tensor_); });
  export_ = make_button(save);

  statistics_->setObjectName("Statistics");
  statistics_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  statistics_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* overview = new QWidget;
  stack_in(overview, {histogram_, make_bar({statistics_})});
  stored_->setSelectionBehavior(QAbstractItemView::SelectItems);
  keep_arrow_keys(stored_);
  keep_arrow_keys(tabs_);

  auto* pages = new QStackedWidget;
  for (QWidget* page : std::initializer_list<QWidget*>{overview, stored_, channels_}) pages->addWidget(page);
  for (const char* title : {"Histogram", "Values", "Channels"}) tabs_->addTab(title);
  connect(tabs_, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
  QWidget* bar = make_bar({tabs_, nullptr, export_});
  bar->layout()->setContentsMargins(4, 0, 6, 0);
  stack_in(this, {bar, pages});
  connect(&job_, &Job::failed, this, &WeightsView::show_nothing);
}

bool WeightsView::has_something_for(const Tensor& tensor) {
  return static_cast<bool>(tensor.data) || tensor.quantization.is_per_channel();
}

void WeightsView::set_tensor(const std::shared_ptr<const Tensor>& tensor) {
  if (tensor == tensor_) return;
  tensor_ = tensor;
  const bool has_data = static_cast<bool>(tensor->data);
  tabs_->setTabVisible(Channels, true);
  tabs_->setTabVisible(Histogram, has_data);
  tabs_->setTabVisible(Values, has_data);
  tabs_->setTabVisible(Channels, tensor->quantization.is_per_channel());
  export_->setVisible(has_data);
  channels_->set_table(channel_table(tensor));
  show_nothing({});
  job_.cancel();
  if (!has_data) return;

  job_.start("Reading weights", [this, tensor](const Job::Worker&) -> Job::Delivery {
    if (tensor->shape.elements() > kMostElements)
      fail("More than {} values are too many to show.", with_commas(kMostElements));
    auto contents = std::make_shared<Contents>();
    contents->reals = real_values(*tensor);
    if (is_integer(tensor->type)) contents->integers = stored_integers(*tensor);
    const bool evenly_spaced = is_integer(tensor->type) && !tensor->quantization.is_per_channel();
    contents->statistics = statistics_of(contents->reals, evenly_spaced ? tensor->quantization.scale() : 0);
    return [this, contents] { show_contents(contents); };
  });
}

void WeightsView::show_nothing(const QString& reason) {
  histogram_->set_plot({.placeholder = reason});
  statistics_->clear();
  stored_->set_table({}, reason);
}

void WeightsView::show_contents(const std::shared_ptr<const Contents>& contents) {
  histogram_->set_plot(histogram_of(contents->statistics));
  statistics_->setText(summary_of(contents->statistics, contents->reals.size()));

  const Shape shape = tensor_->shape;
  const bool in_rows = shape.rank() > 1 && shape[-1] > 0 && shape[-1] <= kWidestRow;
  const int width = in_rows ? shape[-1] : 1;
  Table table{.rows = static_cast<int>(contents->reals.size()) / width};
  for (int column = 0; column < width; ++column) {
    table.columns.push_back(
        {in_rows ? QString::number(column) : "Value", in_rows && bits_of(tensor_->type) <= 8 ? 4 : 11, true});
  }
  table.cell = [contents, width](int row, int column) -> Cell {
    const auto at = static_cast<std::size_t>(std::int64_t{row} * width + column);
    return contents->integers.empty() ? real_text(contents->reals[at]) : QString::number(contents->integers[at]);
  };
  table.row_title = [shape, in_rows, width](int row) {
    return indices_text(shape, std::int64_t{row} * width, shape.rank() - (in_rows ? 1 : 0));
  };
  stored_->set_table(std::move(table), "No values");
}

}  // namespace passlens::views
