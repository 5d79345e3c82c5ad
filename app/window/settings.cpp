#include "app/window/settings.h"

#include <QFileInfo>
#include <QSettings>

namespace passlens::app {
namespace {

constexpr const char* kName = "passlens";
constexpr const char* kRecent = "recent-files";
constexpr int kMostRecent = 10;

bool ignored = false;

}  // namespace

QVariant recall(const QString& key, const QVariant& fallback) {
  return ignored ? fallback : QSettings(kName, kName).value(key, fallback);
}

void remember(const QString& key, const QVariant& value) {
  if (!ignored) QSettings(kName, kName).setValue(key, value);
}

void ignore_settings() {
  ignored = true;
}

QStringList recent_files() {
  return recall(kRecent).toStringList();
}

void add_recent_file(const QString& path) {
  const QString absolute = QFileInfo(path).absoluteFilePath();
  QStringList files = recent_files();
  files.removeAll(absolute);
  files.prepend(absolute);
  remember(kRecent, files.mid(0, kMostRecent));
}

void clear_recent_files() {
  remember(kRecent, QStringList());
}

}  // namespace passlens::app
