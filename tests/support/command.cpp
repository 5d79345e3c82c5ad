#include "tests/support/command.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonDocument>
#include <QProcess>

namespace passlens::test {

QJsonObject Reply::json() const {
  return QJsonDocument::fromJson(out.toUtf8()).object();
}

Reply Shell::passlens(const QStringList& arguments) const {
  return run(QCoreApplication::applicationDirPath() + "/passlens", arguments);
}

Reply Shell::sh(const QString& line) const {
  return run("/bin/sh", {"-c", line});
}

QByteArray Shell::read(const QString& name) const {
  QFile file(path(name));
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

Reply Shell::run(const QString& program, const QStringList& arguments) const {
  constexpr int kPatienceMs = 120'000;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  environment.insert("PATH", QCoreApplication::applicationDirPath() + ":" + environment.value("PATH"));
  QProcess process;
  process.setProcessEnvironment(environment);
  process.setWorkingDirectory(folder_.path());
  process.start(program, arguments);
  const bool ended = process.waitForFinished(kPatienceMs) && process.exitStatus() == QProcess::NormalExit;
  return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

}  // namespace passlens::test
