#pragma once

#include <QObject>
#include <QTimer>
#include <memory>

#include "app/request.h"
#include "app/window/pass_plan.h"
#include "views/job.h"

class QFileSystemWatcher;

namespace passlens::app {

/// The open file, what the user asks to have done with it, and the history that results.
class Document : public QObject {
  Q_OBJECT

 public:
  /// Throws Error if the request is wrong.
  Document(PassRequest request, QObject* parent);

  /// Whatever is open stays until the new file has been read. `other` is a file to compare it with.
  void open(const Path& path, const Path& other = {});
  void reload();
  void close();
  bool is_open() const { return history_ != nullptr; }
  bool is_loading() const { return loading_.running(); }
  const Path& path() const { return path_; }
  const Path& other_path() const { return other_path_; }
  /// The file that it is compared with, or null.
  const Snapshot& other() const { return other_; }

  const PassRequest& request() const { return request_; }
  const std::vector<PlannedPass>& plan() const { return plan_; }
  /// Runs again only the passes that the change affects. A wrong request is refused through failed().
  bool set_request(PassRequest request);
  bool set_selection(passes::Selection selection);

  /// Null unless a file is open. It grows as the passes run.
  const std::shared_ptr<const History>& history() const { return history_; }
  /// Opening does not start the passes, so that they do not delay the first drawing.
  void run_passes();
  /// Whether more steps are to come.
  bool is_growing() const { return passes_due_ || passes_.running(); }
  bool was_cancelled() const;

 Q_SIGNALS:
  /// `again` if it is the same file as before.
  void opened(bool again);
  void closed();
  void request_changed();
  void history_changed();
  void failed(const QString& message);

 private:
  void load(const Path& path, const Path& other, bool again);
  void adopt(std::shared_ptr<const History> history);
  void watch();
  void reload_if_changed();

  PassRequest request_;
  Recipe recipe_;
  std::vector<PlannedPass> plan_;
  Path path_;
  Path other_path_;
  Snapshot other_;
  std::shared_ptr<const History> history_;
  bool passes_due_ = false;
  views::Job loading_{this};
  views::Job passes_{this};
  QFileSystemWatcher* watcher_ = nullptr;
  QTimer settling_;
  QString stamp_;
};

}  // namespace passlens::app
