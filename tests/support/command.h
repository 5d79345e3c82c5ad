#pragma once

#include <QJsonObject>
#include <QStringList>
#include <QTemporaryDir>

namespace passlens::test {

struct Reply {
  /// -1 if it crashed or hung.
  int status = -1;
  QString out;
  QString err;

  QJsonObject json() const;
};

/// Runs the passlens executable, with no display, in a temporary folder of its own.
class Shell {
 public:
  Reply passlens(const QStringList& arguments) const;
  /// A line for /bin/sh, which finds passlens on its path.
  Reply sh(const QString& line) const;

  QString path(const QString& name) const { return folder_.filePath(name); }
  /// Empty if there is no such file.
  QByteArray read(const QString& name) const;

 private:
  Reply run(const QString& program, const QStringList& arguments) const;

  QTemporaryDir folder_;
};

}  // namespace passlens::test
