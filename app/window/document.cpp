#include "app/window/document.h"

#include <QDateTime>
#include <QFileInfo>
#include <QFileSystemWatcher>

#include "base/error.h"
#include "formats/model_file.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::Job;

/// A converter writes its file in several goes.
constexpr int kSettlingMilliseconds = 300;

/// Changes when either file does; empty while one is missing.
QString stamp_of(const Path& path, const Path& other) {
  QString stamp;
  for (const Path& file : {path, other}) {
    if (file.empty()) continue;
    const QFileInfo info(views::path_text(file));
    if (!info.exists()) return {};
    stamp += QString("%1 %2 ").arg(info.size()).arg(info.lastModified().toMSecsSinceEpoch());
  }
  return stamp;
}

}  // namespace

Document::Document(PassRequest request, QObject* parent)
    : QObject(parent),
      request_(std::move(request)),
      recipe_(make_recipe(request_)),
      plan_(plan_of(request_.selection)) {
  settling_.setSingleShot(true);
  settling_.setInterval(kSettlingMilliseconds);
  connect(&settling_, &QTimer::timeout, this, &Document::reload_if_changed);
  connect(&loading_, &Job::failed, this, &Document::failed);
  connect(&loading_, &Job::stopped, this, [this] {
    if (!is_open()) Q_EMIT closed();
  });
  connect(&passes_, &Job::failed, this, &Document::failed);
  connect(&passes_, &Job::stopped, this, &Document::history_changed);
}

void Document::open(const Path& path, const Path& other) {
  load(path, other, false);
}

void Document::reload() {
  if (is_open()) load(path_, other_path_, true);
}

void Document::load(const Path& path, const Path& other, bool again) {
  loading_.start("Reading " + views::path_text(path.filename()), [this, path, other, again](const Job::Worker&) {
    const QString stamp = stamp_of(path, other);
    const Snapshot model = load_model(path);
    const Snapshot second = other.empty() ? nullptr : load_model(other);
    return [=, this] {
      passes_.abandon();
      path_ = path;
      other_path_ = other;
      other_ = second;
      stamp_ = stamp;
      passes_due_ = !other_;
      history_ =
          std::make_shared<const History>(History{recipe_, {std::make_shared<const Step>(Step{.model = model})}});
      Q_EMIT opened(again);
      Q_EMIT history_changed();
      if (again) run_passes();
    };
  });
}

void Document::close() {
  loading_.cancel();
  passes_.abandon();
  settling_.stop();
  history_ = nullptr;
  other_ = nullptr;
  path_.clear();
  other_path_.clear();
  passes_due_ = false;
  Q_EMIT closed();
}

bool Document::set_request(PassRequest request) {
  try {
    recipe_ = make_recipe(request);
  } catch (const Error& error) {
    Q_EMIT failed(views::sentence(error.what()));
    return false;
  }
  request_ = std::move(request);
  plan_ = plan_of(request_.selection);
  passes_due_ = is_open() && !other_;
  run_passes();
  Q_EMIT request_changed();
  return true;
}

bool Document::set_selection(passes::Selection selection) {
  PassRequest request = request_;
  request.selection = std::move(selection);
  return set_request(std::move(request));
}

void Document::run_passes() {
  watch();
  if (!passes_due_ && !was_cancelled()) return;
  passes_due_ = false;
  const auto kept = std::make_shared<const History>(kept_steps(*history_, recipe_));
  passes_.start("Running passes", [this, kept](const Job::Worker& worker) {
    Recipe recipe = kept->recipe;
    recipe.context.progress = worker.progress;
    const auto delivery = [this](const History& so_far) {
      auto copy = std::make_shared<History>(so_far);
      copy->recipe.context.progress = {};
      return [this, copy] { adopt(copy); };
    };
    return delivery(rerun_passes(*kept, recipe, [&](const History& so_far) { worker.post(delivery(so_far)); }));
  });
  adopt(kept);
}

bool Document::was_cancelled() const {
  return is_open() && !other_ && !is_growing() && history_->failure.empty() &&
         history_->steps.size() <= recipe_.until.value_or(recipe_.entries.size());
}

void Document::adopt(std::shared_ptr<const History> history) {
  history_ = std::move(history);
  if (!history_->failure.empty()) Q_EMIT failed(views::shown(history_->failure));
  Q_EMIT history_changed();
}

// The folder is watched too, since a file that is replaced by renaming drops out of the watch.
void Document::watch() {
  if (watcher_ == nullptr) {
    watcher_ = new QFileSystemWatcher(this);
    connect(watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
    connect(watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
      if (!settling_.isActive()) settling_.start();
    });
  }
  if (const QStringList watched = watcher_->files() + watcher_->directories(); !watched.isEmpty())
    watcher_->removePaths(watched);
  for (const Path& path : {path_, other_path_}) {
    const QFileInfo file(views::path_text(path));
    if (!path.empty()) watcher_->addPaths({file.absoluteFilePath(), file.absolutePath()});
  }
}

void Document::reload_if_changed() {
  const QString stamp = stamp_of(path_, other_path_);
  if (stamp.isEmpty() || stamp == stamp_) return;
  if (loading_.running()) {
    settling_.start();
    return;
  }
  stamp_ = stamp;
  watch();
  reload();
}

}  // namespace passlens::app
