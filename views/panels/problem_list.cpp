#include "views/panels/problem_list.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>

#include "rewrite/pass.h"
#include "views/style/icons.h"
#include "views/text.h"

namespace passlens::views {
namespace {

enum Field : std::uint8_t { Label, Outcome, Reason, Fix };

class ButtonDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, theme().selection);
    const QString text = index.data().toString();
    if (text.isEmpty()) return;
    const auto color = index.data(Qt::ForegroundRole).value<QColor>();
    QRect box = option.rect.adjusted(4, 2, -8, -2);
    box.setWidth(std::min(box.width(), option.fontMetrics.horizontalAdvance(text) + 20));
    paint_rounded(*painter, box, option.state.testFlag(QStyle::State_MouseOver) ? theme().hover : theme().surface,
                  with_alpha(color, 150));
    painter->setPen(color);
    painter->drawText(box, Qt::AlignCenter, option.fontMetrics.elidedText(text, Qt::ElideRight, box.width() - 10));
  }
};

Cell button_for(const Problem& problem, const std::set<std::string>& tried) {
  if (problem.fix.empty()) return {};
  if (tried.contains(problem.fix)) return Cell("Left by " + shown(problem.fix), Tone::Muted);
  const bool changes_ports = find_pass(problem.fix).exactness == Exactness::Interface;
  return Cell((changes_ports ? "Change ports: " : "Apply ") + shown(problem.fix), Tone::Accent);
}

Cell cell_of(const Cost& cost, const Problem& problem, int column) {
  if (column == Reason) return sentence(problem.reason);

  if (column == Outcome) {
    const char* const stops = cost.on_npu ? "Stops Vela" : "Does not run";
    return problem.fatal ? Cell(stops, Tone::Bad) : Cell("Runs on the CPU", Tone::Muted);
  }
  const QString label = shown(problem.label);
  return problem.subgraph == 0 ? label : label + " in subgraph " + QString::number(problem.subgraph);
}

QString all_clear(const Cost& cost) {
  if (!cost.failure.empty()) return sentence(cost.failure);
  return cost.on_npu ? "Every operator runs on the NPU." : "TFLite Micro runs every operator.";
}

}  // namespace

ProblemList::ProblemList(QWidget* parent) : TableView("Problem list", parent) {
  setItemDelegateForColumn(Fix, new ButtonDelegate(this));
  viewport()->setAttribute(Qt::WA_Hover);
  connect(this, &TableView::picked, this, [this](int row) {
    const Problem& problem = cost_->problems[static_cast<std::size_t>(row)];
    Q_EMIT item_picked({problem.subgraph, problem.op});
  });
  connect(this, &TableView::clicked, this, [this](const QModelIndex& index) {
    if (index.column() == Fix) request_fix(index.row());
  });
}

void ProblemList::set_cost(const CostPointer& cost, const std::set<std::string>& tried) {
  if (cost == cost_ && tried == tried_) return;
  tried_ = tried;
  cost_ = cost;
  set_table({.columns = {{"Operator", 22}, {"Outcome", 13}, {"Why"}, {"Fix", 33}},
             .rows = cost ? static_cast<int>(cost->problems.size()) : 0,
             .cell =
                 [cost, tried](int row, int column) {
                   const Problem& problem = cost->problems[static_cast<std::size_t>(row)];
                   return column == Fix ? button_for(problem, tried) : cell_of(*cost, problem, column);
                 }},
            cost ? all_clear(*cost) : QString());
  setColumnHidden(
      Fix, cost && std::ranges::all_of(cost->problems, [](const Problem& problem) { return problem.fix.empty(); }));
}

void ProblemList::mark(const Item& item) {
  if (!cost_) return;
  const auto& problems = cost_->problems;
  const auto found = std::ranges::find_if(
      problems, [&](const Problem& problem) { return Item{problem.subgraph, problem.op} == item; });
  mark_row(found == problems.end() ? -1 : static_cast<int>(found - problems.begin()));
}

void ProblemList::request_fix(int row) {
  // A copy, since the fix replaces the list.
  const Problem problem = cost_->problems[static_cast<std::size_t>(row)];
  if (!problem.fix.empty()) Q_EMIT fix_requested(problem);
}

void ProblemList::keyPressEvent(QKeyEvent* event) {
  if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && currentIndex().isValid()) {
    request_fix(currentIndex().row());
  } else {
    TableView::keyPressEvent(event);
  }
}

}  // namespace passlens::views
