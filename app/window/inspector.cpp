#include "app/window/inspector.h"

#include <QScrollBar>
#include <QSplitter>
#include <utility>

#include "app/window/saver.h"
#include "app/window/workspace.h"
#include "eval/npy.h"
#include "formats/attachments.h"
#include "ir/values.h"
#include "views/controls.h"
#include "views/sheets/sheet_view.h"
#include "views/text.h"
#include "views/weights/weights_view.h"

namespace passlens::app {
namespace {

using views::Item;

views::Sheet sheet_of(const views::Circumstances& around, const Item& item, const QString& file_name) {
  if (!around.frame) return {};
  if (item.empty()) return views::model_sheet(around, file_name);
  return item.is_operator() ? views::operator_sheet(around, item) : views::tensor_sheet(around, item);
}

/// The constant behind a DEQUANTIZE or a DENSIFY, or else the tensor itself.
std::shared_ptr<const Tensor> stored_form(const Graph& graph, TensorId id) {
  const Tensor* constant = stored_constant(graph, id);
  return graph.record(constant != nullptr ? constant->id : id);
}

Saver::Export weights_export(const std::shared_ptr<const Tensor>& tensor) {
  constexpr std::size_t kLongestName = 80;
  return {"Export weights", "NumPy (*.npy)",
          views::shown(safe_file_name(tensor->name.substr(0, kLongestName))) + ".npy",
          [tensor](const Path& path, const Progress&) {
            eval::save_npy(*tensor, path);
            return std::vector<std::string>();
          }};
}

Saver::Export attachment_export(const Snapshot& model, std::size_t index) {
  return {"Save the attached file", "All files (*)",
          views::shown(safe_file_name(attached_files(*model).at(index).name)),
          [model, index](const Path& path, const Progress&) {
            write_file(path, read_attached_file(*model, index));
            return std::vector<std::string>();
          }};
}

}  // namespace

Inspector::Inspector(Workspace& workspace, Saver& saver)
    : Panel(workspace), saver_(saver), parts_(new QSplitter(Qt::Vertical)), sheet_(new views::SheetView) {
  sheet_->setObjectName("Inspector sheet");
  parts_->addWidget(sheet_);
  parts_->setChildrenCollapsible(false);
  views::stack_in(this, {parts_});
  setFocusProxy(sheet_);
  connect(sheet_, &views::SheetView::followed, this, &Inspector::follow);
  connect(&job_, &views::Job::failed, this, [this](const QString& cause) {
    views::Sheet sheet;
    sheet.paragraph({{cause, views::Tone::Bad}});
    sheet_->set_sheet(sheet);
  });
}

void Inspector::refresh() {
  const views::Circumstances around = workspace().circumstances();
  const Item item = workspace().navigator.current();
  const Document& document = workspace().document;
  const QString name = views::path_text((document.other() ? document.other_path() : document.path()).filename());
  show_weights(item.is_tensor() ? stored_form(*around.frame.graph(item.side), item.tensor) : nullptr);
  job_.start("Inspecting", [this, around, item, name](const views::Job::Worker&) {
    return [this, item, sheet = sheet_of(around, item, name)] {
      const int scrolled = std::exchange(shown_, item) == item ? sheet_->verticalScrollBar()->value() : 0;
      sheet_->set_sheet(sheet);
      sheet_->verticalScrollBar()->setValue(scrolled);
    };
  });
}

void Inspector::show_weights(const std::shared_ptr<const Tensor>& tensor) {
  const bool wanted = tensor && views::WeightsView::has_something_for(*tensor);
  if (wanted && weights_ == nullptr) {
    weights_ = new views::WeightsView;
    parts_->addWidget(weights_);
    parts_->setSizes({height(), height()});
    connect(weights_, &views::WeightsView::export_requested, this,
            [this](const auto& constant) { saver_.save(weights_export(constant)); });
  }
  if (weights_ != nullptr) weights_->setVisible(wanted);
  if (wanted) weights_->set_tensor(tensor);
}

void Inspector::follow(const views::Link& link) {
  if (link.attachment >= 0) {
    saver_.save(attachment_export(workspace().navigator.frame().after, static_cast<std::size_t>(link.attachment)));
  } else {
    workspace().navigator.follow(link);
  }
}

}  // namespace passlens::app
