#include <QAction>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <utility>

#include "app/window/lower_panels.h"
#include "app/window/panel.h"
#include "app/window/saver.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/style/icons.h"
#include "views/tables/operator_table.h"
#include "views/tables/table.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::OperatorTable;

class OperatorsPanel : public Panel {
 public:
  OperatorsPanel(Workspace& workspace, Saver& saver)
      : Panel(workspace),
        saver_(saver),
        filter_(views::make_field("Filter", "Name, type, shape or CPU")),
        count_(views::make_label({}, views::Tone::Muted)),
        view_(new views::TableView("Operator table")) {
    auto* save = new QAction(views::icon(views::Glyph::Export), "Export the table as CSV or JSON", this);
    save->setObjectName("export-table");
    count_->setFixedWidth(count_->fontMetrics().horizontalAdvance("100,000 operators"));
    count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    filter_->setFixedWidth(200);
    filter_->addAction(views::icon(views::Glyph::Filter), QLineEdit::LeadingPosition);
    view_->horizontalHeader()->setSortIndicator(0, Qt::AscendingOrder);
    view_->horizontalHeader()->setSortIndicatorShown(true);
    set_controls({count_, filter_, views::make_button(save)});
    views::stack_in(this, {view_});
    setFocusProxy(view_);

    connect(save, &QAction::triggered, this, &OperatorsPanel::export_table);
    connect(filter_, &QLineEdit::textChanged, this, &OperatorsPanel::arrange);
    connect(view_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &OperatorsPanel::arrange);
    connect(view_, &views::TableView::picked, this,
            [this, &workspace](int row) { workspace.navigator.follow({table_->item_at(row)}); });
  }

 protected:
  void refresh() override {
    const views::Circumstances around = workspace().circumstances();
    const std::pair source(around.frame.graph(views::Side::After), around.cost_after);
    if (std::exchange(source_, source) != source) arrange();
  }

  void show_selection() override {
    const auto item = workspace().navigator.frame().on_side(workspace().navigator.current(), views::Side::After);
    view_->mark_row(table_ && item ? table_->row_of(item->op) : -1);
  }

 private:
  void arrange() {
    const views::Circumstances around = workspace().circumstances();
    if (!around.frame) return;
    const QHeaderView& header = *view_->horizontalHeader();
    const views::Arrangement arrangement{filter_->text(), header.sortIndicatorSection(),
                                         header.sortIndicatorOrder() == Qt::DescendingOrder};
    job_.start("Listing operators", [this, around, arrangement,
                                     index = workspace().search_index()](const views::Job::Worker& worker) {
      const bool priced = around.cost_after && around.frame.subgraph < around.frame.after->graph_count();
      return [this, table = std::make_shared<const OperatorTable>(around.frame, priced ? around.cost_after : nullptr,
                                                                  *index, arrangement, worker.progress)] {
        table_ = table;
        view_->set_table(OperatorTable::view_of(table), "No operator matches.");
        count_->setText(views::shown(counted(table->size(), "operator")));
        show_selection();
      };
    });
  }

  void export_table() {
    if (!table_) return;
    saver_.save({"Export the table", "CSV (*.csv);;JSON (*.json)", saver_.stem() + ".csv",
                 [table = table_](const Path& path, const Progress&) {
                   write_file(path, extension_of(path) == ".json" ? table->json() : table->csv());
                   return std::vector<std::string>();
                 }});
  }

  Saver& saver_;
  QLineEdit* filter_;
  QLabel* count_;
  views::TableView* view_;
  std::pair<std::shared_ptr<const Graph>, views::CostPointer> source_;
  std::shared_ptr<const OperatorTable> table_;
  views::Job job_{this};
};

}  // namespace

Panel* make_operators_panel(Workspace& workspace, Saver& saver) {
  return new OperatorsPanel(workspace, saver);
}

}  // namespace passlens::app
