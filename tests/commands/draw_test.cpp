#include <utility>

#include "tests/support/command.h"
#include "tests/support/test.h"

using passlens::test::Reply;
using passlens::test::Shell;

class DrawCommandTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    QCOMPARE(shell_.sh("passlens sample float -o m.tflite && passlens sample tosa -o m.tosa").status, 0);
  }

  void writesEachKindOfFileSilentlyWithoutADisplay() {
    for (const auto& [name, start] :
         {std::pair("a.svg", "<?xml"), {"a.dot", "digraph"}, {"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}}) {
      const Reply reply = shell_.sh(QString("QT_QPA_PLATFORM=xcb passlens draw m.tosa -o ") + name);
      QCOMPARE(reply.status, 0);
      QCOMPARE(reply.out + reply.err, "");
      QVERIFY(shell_.read(name).startsWith(start));
    }
  }

  void drawsAStepOrWhatItChanged() {
    const auto drawn = [&](const QString& options) {
      const Reply reply = shell_.sh("passlens draw m.tflite -o a.svg --passes fuse-activations " + options);
      return reply.status == 0 ? shell_.read("a.svg") : QByteArray();
    };
    const qsizetype before = drawn("").count("class=\"operator");
    const qsizetype after = drawn("--step fuse-activations").count("class=\"operator");
    QVERIFY(after > 0 && after < before);
    QCOMPARE(drawn("--step 1 --diff").count("class=\"operator removed"), before - after);
    QVERIFY(drawn("--step last --diff --fold").contains("unchanged operators"));
  }

  void refusesInOneLineAndWritesNothing() {
    for (const char* options : {"-o b.jpg", "-o b.svg --subgraph 3", "-o b.svg --subgraph -1", "-o b.svg --diff",
                                "-o b.svg --fold", "-o b.svg --step 9999", "-o missing/b.svg"}) {
      const Reply reply = shell_.sh(QString("passlens draw m.tflite ") + options);
      QCOMPARE(reply.status, 2);
      QCOMPARE(reply.err.count(u'\n'), 1);
      QCOMPARE(shell_.sh("ls -A | grep -c 'b\\.'").out, "0\n");
    }
  }

 private:
  Shell shell_;
};

PASSLENS_TEST(DrawCommandTest)
#include "draw_test.moc"
