#pragma once

#include <QString>
#include <QVariant>

// What the window remembers from one run to the next.
namespace passlens::app {

QVariant recall(const QString& key, const QVariant& fallback = {});
void remember(const QString& key, const QVariant& value);
/// From now on nothing is recalled or remembered, so that a screenshot neither depends on settings nor changes them.
void ignore_settings();

QStringList recent_files();
void add_recent_file(const QString& path);
void clear_recent_files();

}  // namespace passlens::app
