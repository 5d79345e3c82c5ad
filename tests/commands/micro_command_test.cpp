#include <QJsonArray>

#include "tests/support/command.h"
#include "tests/support/test.h"

using passlens::test::Reply;
using passlens::test::Shell;

class MicroCommandTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() {
    QCOMPARE(shell_.sh("passlens sample int8 -o m.tflite && passlens sample tosa -o m.tosa").status, 0);
  }

  void estimatesInEachForm() {
    const QJsonObject json = estimate("m.tflite --json").json();
    QVERIFY(json["runs"].toBool());
    QCOMPARE(json["arena_bytes"].toInt(), json["head_bytes"].toInt() + json["tail_bytes"].toInt());
    QVERIFY(json["arena_bytes_32bit"].toInt() < json["arena_bytes"].toInt());
    QVERIFY(json["kernels"].toArray().contains("CONV_2D"));
    QCOMPARE(estimate("m.tflite --csv").out.count('\n'), json["operators"].toArray().size() + 1);
    QVERIFY(estimate("m.tflite").out.contains("resolver.AddConv2D();"));
    QCOMPARE(estimate("m.tosa").status, 2);
  }

  void meetsABudgetOrSaysWhatHoldsTheArena() {
    QCOMPARE(shell_.sh("passlens optimize m.tflite -o fits.tflite --pipeline micro --budget 128KiB").status, 0);
    const QJsonObject json = estimate("fits.tflite --json").json();
    QVERIFY(json["arena_bytes"].toInt() <= 128 * 1024);
    QVERIFY(json["plan_fault"].isNull());

    const Reply reply = shell_.sh("passlens optimize m.tflite -o best.tflite --pipeline micro --budget 16KiB");
    QCOMPARE(reply.status, 1);
    QVERIFY(reply.out.contains("Live memory peaks at"));
    QVERIFY(estimate("best.tflite --json").json()["arena_bytes"].toInt() < json["arena_bytes"].toInt());
  }

 private:
  Reply estimate(const QString& options) const {
    return shell_.sh("passlens estimate --target tflite-micro " + options);
  }

  Shell shell_;
};

PASSLENS_TEST(MicroCommandTest)
#include "micro_command_test.moc"
