#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

#include "tests/support/command.h"
#include "tests/support/test.h"

using passlens::test::Reply;
using passlens::test::Shell;

class OptimizeCommandTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    QCOMPARE(shell_.sh("passlens sample float -o 'mön modèle.TFLITE' && passlens sample int8 -o int8.tflite").status,
             0);
  }

  void theResultIsSmallerEquivalentAndFinal() {
    QCOMPARE(shell_
                 .sh("passlens optimize mön* -o once.tflite --report report.json && passlens optimize once.tflite -o "
                     "twice.tflite")
                 .status,
             0);
    QCOMPARE(shell_.sh("passlens diff once.tflite twice.tflite").status, 0);
    const Reply diff = shell_.sh("passlens diff mön* once.tflite --json");
    QCOMPARE(diff.status, 1);
    QVERIFY(diff.json()["removed"].toInt() > diff.json()["added"].toInt());

    const QJsonObject report = QJsonDocument::fromJson(shell_.read("report.json")).object();
    int checked = 0;
    for (const auto step : report["steps"].toArray()) {
      QCOMPARE(step.toObject()["checked"], step.toObject()["rewrites"]);
      checked += step.toObject()["checked"].toInt();
    }
    QVERIFY(checked > 0);
    for (const auto origin : report["origins"].toArray()) QVERIFY(!origin.toObject()["from"].toArray().isEmpty());
  }

  void aDumpHoldsEveryStep() {
    QCOMPARE(shell_
                 .sh("passlens optimize int8.tflite -o out.tflite --passes FUSE_ACTIVATIONS,mark-npu-block-type --dump "
                     "steps")
                 .status,
             0);
    QCOMPARE(QDir(shell_.path("steps")).entryList(QDir::Files).size(), 9);
    QVERIFY(shell_.read("steps/02-mark-npu-block-type.txt").size() >
            shell_.read("steps/01-fuse-activations.txt").size());
    QCOMPARE(shell_.read("steps/02-mark-npu-block-type.tflite"), shell_.read("out.tflite"));
  }

  void aBudgetThatIsNotMetGivesTheBestSizeAndStatus1() {
    const Reply reply = shell_.sh("passlens optimize int8.tflite -o small.tflite --pipeline micro --budget 1KiB");
    QCOMPARE(reply.status, 1);
    QVERIFY(reply.out.contains("The budget of 1,024 bytes is not met: the model needs"));
    QCOMPARE(shell_.sh("passlens verify int8.tflite small.tflite").status, 0);
  }

  void theEthosUPipelineSaysWhatToRunNext() {
    const Reply reply =
        shell_.sh("passlens optimize int8.tflite -o 'for vela.tflite' --pipeline ethos-u --target ethos-u85-256");
    QVERIFY2(reply.out.contains("Next: vela 'for vela.tflite' --accelerator-config"),
             qPrintable(reply.out + reply.err));
  }

  void badUsageGetsOneLine_data() {
    QTest::addColumn<QString>("cause");
    QTest::newRow("optimize int8.tflite -o never --passes sink-transpos") << "did you mean 'sink-transpose'";
    QTest::newRow("optimize int8.tflite -o never --pipeline mikro") << "did you mean 'micro'";
    QTest::newRow("optimize int8.tflite -o never --allow all") << "interface, lossy or growth";
    QTest::newRow("optimize int8.tflite -o never --budget lots") << "'lots' is not a size";
    QTest::newRow("optimize int8.tflite -o never --until 999") << "there is no step 999";
    QTest::newRow("optimize int8.tflite -o missing/never") << "its folder does not exist";
    QTest::newRow("optimize absent.tflite -o never") << "absent.tflite";
    QTest::newRow("optimize int8.tflite") << "--output is required";
    QTest::newRow("optimise int8.tflite") << "did you mean 'optimize'";
  }

  void badUsageGetsOneLine() {
    QFETCH(QString, cause);
    const Reply reply = shell_.passlens(QString(QTest::currentDataTag()).split(' '));
    QCOMPARE(reply.status, 2);
    QVERIFY2(reply.err.contains(cause) && reply.err.count('\n') == 1, qPrintable(reply.err));
    QVERIFY(!QFile::exists(shell_.path("never")));
  }

  void everyCommandShowsExamples() {
    for (const QString command :
         {"info", "passes", "optimize", "draw", "estimate", "diff", "verify", "run", "extract"}) {
      QVERIFY(shell_.passlens({command, "--help"}).out.contains("Examples:\n  passlens " + command));
    }
  }

 private:
  Shell shell_;
};

PASSLENS_TEST(OptimizeCommandTest)
#include "optimize_test.moc"
