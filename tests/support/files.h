#pragma once

#include <QDir>
#include <QString>
#include <QTemporaryDir>
#include <iterator>

#include "base/error.h"
#include "base/files.h"

namespace passlens::test {

/// A temporary folder whose name has a space and an accent.
class Folder {
 public:
  Path path() const { return folder_.path().toStdString(); }
  Path operator/(const Path& name) const { return path() / name; }
  int entry_count() const { return static_cast<int>(std::distance(std::filesystem::directory_iterator(path()), {})); }

 private:
  QTemporaryDir folder_{QDir::tempPath() + QStringLiteral("/passlens caf\u00e9 XXXXXX")};
};

/// The text of the Error that a call throws, or "no error".
QString error_of(const auto& call) {
  try {
    call();
  } catch (const Error& error) {
    return QString::fromUtf8(error.what());
  }
  return QStringLiteral("no error");
}

}  // namespace passlens::test

/// Checks that a statement throws an Error that holds the given words.
#define PASSLENS_FAILS_WITH(words, ...)                                  \
  do {                                                                   \
    const QString said = passlens::test::error_of([&] { __VA_ARGS__; }); \
    QVERIFY2(said.contains(words), qPrintable(said));                    \
  } while (false)
