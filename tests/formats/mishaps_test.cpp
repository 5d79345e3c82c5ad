// What can go wrong between opening a file and exporting it.

#include <sys/resource.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QProcess>
#include <QScopeGuard>
#include <csignal>
#include <fstream>

#include "formats/model_file.h"
#include "formats/source.h"
#include "samples/samples.h"
#include "tests/support/files.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;
namespace fs = std::filesystem;

namespace {

/// Just too large to be read whole.
constexpr int kLargeElements = formats::Source::kLargestReadWhole / sizeof(float) + 1;

Model large_model(std::byte filling) {
  GraphBuilder builder;
  const Shape shape{kLargeElements};
  const TensorId x = test::add_signal(builder, shape);
  const TensorId weights =
      builder.add(Tensor{.shape = shape, .data = Constant(Bytes(kLargeElements * sizeof(float), filling))});
  return builder.finish({builder.emit(Arithmetic{.left = x, .right = weights})});
}

int last_weight_byte(const Model& model) {
  const Constant& data = model.main()[model.main().operators().front()->input(1)].data;
  std::byte last{};
  data.read(data.size() - 1, {&last, 1});
  return std::to_integer<int>(last);
}

void start_export(QProcess& process, const Path& model, const Path& output) {
  process.start(QCoreApplication::applicationDirPath() + "/passlens",
                {"optimize", model.c_str(), "-o", output.c_str(), "--passes", "none"});
}

}  // namespace

class MishapsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void an_ordinary_file_may_change_while_it_is_open() {
    const test::Folder folder;
    const Model sample = samples::find("int8").make();
    save_model(sample, folder / "open.tflite");
    const Snapshot open = load_model(folder / "open.tflite");
    fs::resize_file(folder / "open.tflite", 0);
    save_model(*open, folder / "open.tflite");
    QVERIFY(serialize_model(*load_model(folder / "open.tflite")) == serialize_model(sample));
  }

  void a_large_file_may_be_replaced_or_exported_over() {
    const test::Folder folder;
    save_model(large_model(std::byte{1}), folder / "open.tflite");
    const Snapshot open = load_model(folder / "open.tflite");
    save_model(large_model(std::byte{2}), folder / "open.tflite");
    QCOMPARE(last_weight_byte(*open), 1);
    save_model(*open, folder / "open.tflite");
    QCOMPARE(last_weight_byte(*load_model(folder / "open.tflite")), 1);
  }

  void a_large_file_that_was_written_into_is_not_exported_data() {
    QTest::addColumn<bool>("truncate");
    QTest::newRow("truncated") << true;
    QTest::newRow("same size") << false;
  }
  void a_large_file_that_was_written_into_is_not_exported() {
    QFETCH(bool, truncate);
    const test::Folder folder;
    const Path path = folder / "open.tflite";
    save_model(large_model(std::byte{1}), path);
    const Snapshot open = load_model(path);
    write_file(folder / "out.tflite", "earlier");
    std::fstream(path, truncate ? std::ios::out : std::ios::in | std::ios::out).seekp(1 << 20) << "other weights";
    PASSLENS_FAILS_WITH("open.tflite has changed", save_model(*open, folder / "out.tflite"));
    QCOMPARE(read_file(folder / "out.tflite"), "earlier");
    QCOMPARE(folder.entry_count(), 2);
  }

  /// A limit on file size makes a write fail part of the way, as a full disk does.
  void running_out_of_room_leaves_the_earlier_file() {
    const test::Folder folder;
    save_model(samples::find("int8").make(), folder / "model.tflite");
    write_file(folder / "out.tflite", "earlier");
    QProcess process;
    process.setChildProcessModifier([] {
      const rlimit limit{4096, 4096};
      setrlimit(RLIMIT_FSIZE, &limit);
    });
    start_export(process, folder / "model.tflite", folder / "out.tflite");
    QVERIFY(process.waitForFinished());
    QCOMPARE(process.exitCode(), 2);
    QVERIFY(process.readAllStandardError().contains("out.tflite: File too large"));
    QCOMPARE(read_file(folder / "out.tflite"), "earlier");
    QCOMPARE(folder.entry_count(), 2);
  }

  void a_read_only_folder_is_reported() {
    const test::Folder folder;
    const Model model = samples::find("tosa").make();
    write_file(folder / "out.tosa", "earlier");
    fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::remove);
    {
      // Root may write anywhere, so it plays an ordinary user for a moment.
      constexpr uid_t kNobody = 65534;
      const uid_t self = geteuid();
      const auto restore = qScopeGuard([&] { QCOMPARE(seteuid(self), 0); });
      if (self == 0 && seteuid(kNobody) != 0) QSKIP("cannot give up root");
      PASSLENS_FAILS_WITH("out.tosa: Permission denied", save_model(model, folder / "out.tosa"));
    }
    fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::add);
    QCOMPARE(read_file(folder / "out.tosa"), "earlier");
  }

  void control_c_leaves_the_earlier_file() {
    const test::Folder folder;
    save_model(large_model(std::byte{1}), folder / "model.tflite");
    write_file(folder / "out.cc", "earlier");
    QProcess process;
    start_export(process, folder / "model.tflite", folder / "out.cc");
    while (folder.entry_count() == 2) QVERIFY(!process.waitForFinished(1) && process.state() != QProcess::NotRunning);
    QCOMPARE(kill(static_cast<pid_t>(process.processId()), SIGINT), 0);
    QVERIFY(process.waitForFinished());
    QCOMPARE(process.exitCode(), 128 + SIGINT);
    QCOMPARE(read_file(folder / "out.cc"), "earlier");
    QCOMPARE(folder.entry_count(), 2);
  }

  void cancelling_leaves_nothing_behind() {
    const test::Folder folder;
    SaveOptions options;
    options.progress = Progress([&](std::string_view, double) { options.progress.cancel(); });
    QVERIFY_THROWS_EXCEPTION(Cancelled, save_model(samples::find("int8").make(), folder / "out.tflite", options));
    QCOMPARE(folder.entry_count(), 0);
  }
};

PASSLENS_TEST(MishapsTest)
#include "mishaps_test.moc"
