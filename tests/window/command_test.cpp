#include "tests/support/command.h"
#include "tests/support/test.h"

namespace passlens::test {

class WindowCommandTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() { QCOMPARE(shell_.passlens({"sample", "float", "-o", "model.tflite"}).status, 0); }

  void screenshots_show_what_was_asked_for() {
    const auto shot = [this](const QString& options) {
      const Reply reply = shell_.sh("passlens model.tflite --passes sink-transpose --screenshot shot.bmp " + options);
      return reply.status == 0 ? shell_.read("shot.bmp") : QByteArray();
    };
    QSet<QByteArray> pictures;
    for (const char* options : {"", "--step 0", "--step 1", "--step 0 --theme dark", "--panel memory", "--find softmax",
                                "--compare model.tflite"}) {
      const QByteArray picture = shot(options);
      QVERIFY2(picture.startsWith("BM") && !pictures.contains(picture), options);
      pictures.insert(picture);
    }
  }

  void refuses_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("cause");
    QTest::newRow("no display") << "passlens model.tflite" << "no display";
    QTest::newRow("no such file") << "passlens absent.tflite --screenshot a.png" << "absent.tflite";
    QTest::newRow("no such step") << "passlens model.tflite --step 999 --screenshot a.png" << "no step 999";
    QTest::newRow("picture format") << "passlens model.tflite --screenshot a.gif" << ".png or a .bmp";
    QTest::newRow("no such folder") << "passlens model.tflite --screenshot absent/a.png" << "absent/a.png";
    QTest::newRow("theme") << "passlens model.tflite --theme pink --screenshot a.png" << "light or dark";
  }
  void refuses() {
    QFETCH(const QString, line);
    QFETCH(const QString, cause);
    const Reply reply = shell_.sh(line);
    QCOMPARE(reply.status, 2);
    QVERIFY2(reply.err.contains(cause) && reply.err.count('\n') == 1, qPrintable(reply.err));
    QVERIFY(shell_.read("a.png").isEmpty());
  }

 private:
  Shell shell_;
};

PASSLENS_TEST(WindowCommandTest)

}  // namespace passlens::test

#include "command_test.moc"
