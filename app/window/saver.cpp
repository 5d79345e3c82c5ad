#include "app/window/saver.h"

#include <QFileDialog>
#include <algorithm>

#include "app/window/document.h"
#include "app/window/settings.h"
#include "formats/c_array.h"
#include "views/panels/banner.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::Job;
using views::Tone;

constexpr const char* kFolder = "folder";

QFileDialog* make_dialog(QWidget* window, const QString& title, const QString& filters,
                         std::function<void(const Path&)> use) {
  auto* dialog = new QFileDialog(window, title, recall(kFolder).toString(), filters);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, window, [use = std::move(use)](const QString& file) {
    remember(kFolder, QFileInfo(file).absolutePath());
    use(views::to_path(file));
  });
  return dialog;
}

/// "svg" from "SVG (*.svg)".
QString suffix_of(const QString& filter) {
  return filter.section("*.", 1).section(')', 0, 0);
}

}  // namespace

void ask_to_open(QWidget* window, const QString& title, const QString& filters, std::function<void(const Path&)> use) {
  QFileDialog* dialog = make_dialog(window, title, filters + ";;All files (*)", std::move(use));
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

Saver::Saver(Document& document, views::Banner& banner, QWidget* window)
    : QObject(window), document_(document), banner_(banner), window_(window) {}

QString Saver::stem() const {
  return views::path_text(document_.path().stem());
}

void Saver::save(const Export& what) {
  QFileDialog* dialog =
      make_dialog(window_, what.title, what.filters, [this, what](const Path& path) { write(what, path); });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(suffix_of(what.filters));
  dialog->selectFile(what.suggested_name);
  connect(dialog, &QFileDialog::filterSelected, dialog,
          [dialog](const QString& filter) { dialog->setDefaultSuffix(suffix_of(filter)); });
  dialog->open();
}

void Saver::tell(const QString& text) const {
  banner_.tell(text, Tone::Good);
}

bool Saver::is_writing() const {
  return std::ranges::any_of(findChildren<Job*>(), &Job::running);
}

// Each export has a job of its own, so that a second does not cancel the first.
void Saver::write(const Export& what, const Path& path) {
  auto* job = new Job(this);
  const QString name = views::path_text(path.filename());
  connect(job, &Job::stopped, job, &QObject::deleteLater);
  connect(job, &Job::failed, this,
          [this, name](const QString& cause) { banner_.tell("Could not export " + name + ": " + cause, Tone::Bad); });
  job->start("Exporting " + name, [this, what, path, name](const Job::Worker& worker) {
    QString summary = "Exported " + name + '.';
    int line = 0;
    for (const std::string& remark : what.write(path, worker.progress))
      summary += (line++ == 0 ? ' ' : '\n') + views::sentence(remark);
    const bool opens = what.is_model && !formats::is_c_source(path);
    return [this, summary, path, opens] {
      std::vector<views::Banner::Choice> choices;
      if (opens) choices.push_back({"Open it", [this, path] { document_.open(path); }});
      banner_.tell(summary, Tone::Good, choices);
    };
  });
}

}  // namespace passlens::app
