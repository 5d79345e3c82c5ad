// The passes as a set: their manual, the pipelines and plug-ins.

#include <QCoreApplication>
#include <QDir>
#include <QProcess>
#include <QTemporaryDir>

#include "base/files.h"
#include "formats/model_file.h"
#include "passes/pipelines.h"
#include "passes/plugin.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

const char* stale_entry(const char* /*host_version*/, std::vector<Pass>* /*passes*/) {
  return "0.0.1";
}

const char* clashing_entry(const char* host_version, std::vector<Pass>* passes) {
  passes->push_back({"fold-constants", "Take a name that is taken", [](Rewriter&) {}});
  return host_version;
}

template <typename Action>
QString error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

QString text_of(const QString& path) {
  return QString::fromStdString(read_file(path.toStdString()));
}

}  // namespace

class CatalogueTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void every_pass_is_in_the_manual() {
    const QDir docs(QFINDTESTDATA("../../docs"));
    const QString index = text_of(docs.filePath("passes.md"));
    QStringList faults;
    QStringList documented;
    for (const QFileInfo& page : QDir(docs.filePath("passes")).entryInfoList({"*.md"})) {
      for (const QString& section : text_of(page.filePath()).split("\n## ").mid(1)) {
        const QString name = section.section('\n', 0, 0).remove('`').trimmed();
        if (name.contains(' ') || name != name.toLower()) continue;
        documented << name;
        if (!section.contains("```") && !section.contains("\n    ")) faults << name + " has no sketch";
        if (!index.contains(QString("(passes/%1#%2)").arg(page.fileName(), name))) faults << name + " is not indexed";
      }
    }
    for (const Pass* pass : all_passes()) {
      const QString name = QString::fromStdString(pass->name);
      if (documented.removeAll(name) != 1) faults << name + " needs one heading";
    }
    for (const QString& name : documented) faults << name + " is not a pass";
    QVERIFY2(faults.isEmpty(), qPrintable(faults.join("; ")));
  }

  void every_pipeline_names_real_passes() {
    for (const passes::Pipeline& pipeline : passes::pipelines()) {
      QVERIFY(!passes::make_recipe({.pipeline = pipeline.name}).entries.empty());
    }
  }

  /// In a process of its own, since a plug-in's passes stay registered.
  void the_example_plugin_runs_first() {
    Net net(Format::Tflite, DataType::Float32);
    const Model model = net.finish({net.clamp(net.math(Net::Form::Pow, net.input(), net.scalar(2)))});
    const QTemporaryDir folder;
    save_model(model, folder.filePath("in.tflite").toStdString());

    const QDir build(QCoreApplication::applicationDirPath());
    QProcess process;
    process.start(build.filePath("passlens"),
                  {"optimize", folder.filePath("in.tflite"), "-o", folder.filePath("out.tflite"), "--plugin",
                   build.filePath("example-plugin.so")});
    QVERIFY(process.waitForFinished());
    QVERIFY2(process.exitCode() == 0, process.readAllStandardError());
    const Snapshot result = load_model(folder.filePath("out.tflite").toStdString());
    // The RELU can be fused only if the MUL is there by then.
    QCOMPARE(types_of(*result), "MUL");
    QVERIFY(same_outputs(model, *result));
  }

  void unfit_plugins_are_refused() {
    QVERIFY(error_of([] {
              passes::adopt_plugin(stale_entry, "old.so");
            }).startsWith("old.so was built for Passlens 0.0.1"));
    QVERIFY(error_of([] { passes::adopt_plugin(clashing_entry, "twin.so"); }).contains("already a pass"));
    QVERIFY(error_of([] { passes::load_plugin("absent.so"); }).contains("absent.so"));
  }
};

PASSLENS_TEST(CatalogueTest)

}  // namespace passlens::test

#include "catalogue_test.moc"
