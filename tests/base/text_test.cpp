#include "base/text.h"

#include <QTemporaryDir>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "tests/support/test.h"

using namespace passlens;

class TextTest : public QObject {
  Q_OBJECT

 private slots:
  void formatsNumbers() {
    QCOMPARE(with_commas(-1234567), "-1,234,567");
    QCOMPARE(with_commas(100), "100");
    QCOMPARE(short_count(999'700), "1.00M");
    QCOMPARE(short_bytes(73'728), "72.0 KiB");
    QCOMPARE(counted(2, "pass"), "2 passes");
  }

  void readsSizesAsPeopleTypeThem() {
    QCOMPARE(parse_bytes("256KiB"), 262'144);
    QCOMPARE(parse_bytes(" 256 k"), 262'144);
    QCOMPARE(parse_bytes("1.5MB"), 1'500'000);
    for (const char* bad : {"", "-4", "1,5M", "12 parsecs", "nan", "1e30"})
      QVERIFY_THROWS_EXCEPTION(Error, parse_bytes(bad));
  }

  void keepsNamesAsText() {
    QCOMPARE(printable("é\n\x01\xff"), "é\\n\\x01\\xff");
    QCOMPARE(csv_cell("=SUM(A1)"), "'=SUM(A1)");
    QCOMPARE(csv_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
    QCOMPARE(shell_word("it's here"), "'it'\\''s here'");
    QCOMPARE(Json::object({{"name", "a\"\xff"}}).text(), "{\n  \"name\": \"a\\\"\xEF\xBF\xBD\"\n}\n");
  }

  void anUnfinishedWriteLeavesTheEarlierFile() {
    const QTemporaryDir folder;
    const Path path = Path(folder.path().toStdString()) / "a file";
    write_file(path, "earlier");
    AtomicFile(path).write("half of a later one");
    QCOMPARE(read_file(path), "earlier");
    QCOMPARE(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
  }

  void writesThroughALink() {
    const QTemporaryDir folder;
    const Path root = folder.path().toStdString();
    write_file(root / "real", "old");
    std::filesystem::create_symlink("real", root / "link");
    write_file(root / "link", "new");
    QVERIFY(std::filesystem::is_symlink(root / "link"));
    QCOMPARE(read_file(root / "real"), "new");
  }
};

PASSLENS_TEST(TextTest)
#include "text_test.moc"
