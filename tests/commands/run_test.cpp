#include <QFileInfo>

#include "tests/support/command.h"
#include "tests/support/test.h"

using passlens::test::Reply;
using passlens::test::Shell;

class RunCommandTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    QCOMPARE(shell_.sh("passlens sample int8 -o a.tflite && passlens sample float -o b.tflite").status, 0);
  }

  void aSavedInputGivesTheSameOutputAgain() {
    QCOMPARE(shell_.sh("passlens run a.tflite --seed 5 -o 'first run' && passlens run a.tflite -o other").status, 0);
    QCOMPARE(shell_.sh("passlens run a.tflite --input '0=first run/input_0.npy' -o again").status, 0);
    QCOMPARE(shell_.read("again/output_0.npy"), shell_.read("first run/output_0.npy"));
    QVERIFY(shell_.read("other/input_0.npy") != shell_.read("first run/input_0.npy"));
  }

  void badInputsLeaveNoFiles() {
    for (const char* input : {"nobody=a.tflite", "0=a.tflite", "0=missing.npy"}) {
      QCOMPARE(shell_.sh(QString("passlens run a.tflite -o refused --input ") + input).status, 2);
    }
    QVERIFY(!QFileInfo::exists(shell_.path("refused")));
  }

  void verifyAnswersWithItsStatus() {
    const Reply same = shell_.sh("passlens verify a.tflite a.tflite");
    QCOMPARE(same.status, 0);
    QVERIFY(same.out.contains("bit-exact"));
    QCOMPARE(shell_.sh("passlens verify a.tflite b.tflite").status, 1);
    QCOMPARE(shell_.sh("passlens verify a.tflite a.tflite --tolerance much").status, 2);
  }

 private:
  Shell shell_;
};

PASSLENS_TEST(RunCommandTest)
#include "run_test.moc"
