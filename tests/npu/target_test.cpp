#include "npu/target.h"

#include <QTemporaryDir>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "tests/support/test.h"

using namespace passlens;
using namespace passlens::npu;

namespace {

constexpr const char* kBoard = R"(; A board
[System_Config.Ethos_U55_Base]
core_clock=400e6
axi0_port=Sram
axi1_port=OffChipFlash
OffChipFlash_clock_scale=0.5
OffChipFlash_read_latency=64

[System_Config.Ethos_U55_Slow]
inherit=System_Config.Ethos_U55_Base
OffChipFlash_clock_scale=0.25

[Memory_Mode.Small]
inherit=Memory_Mode.Shared_Sram
arena_cache_size=65536
)";

}  // namespace

class TargetTest : public QObject {
  Q_OBJECT

  Target board(const QString& text) {
    const std::string path = folder_.filePath("my board.ini").toStdString();
    write_file(path, text.toStdString());
    return make_target({.name = "ethos-u55-64", .config = path, .system_config = "Ethos_U55_Slow"});
  }

  QTemporaryDir folder_;

 private Q_SLOTS:
  void defaultsAreVelas() {
    QCOMPARE(describe(make_target()),
             "ethos-u55-256 at 500 MHz, Ethos_U55_High_End_Embedded, Shared_Sram, optimised for Performance");
    const Target u85 = make_target({.name = "Ethos_U85_512"});
    QCOMPARE(u85.options.system_config, "Ethos_U85_SYS_DRAM_Mid");
    QVERIFY(u85.dedicated_sram());
    QCOMPARE(u85.sram_limit, 393216);
    QCOMPARE(u85.sram.bytes_per_cycle, 32.0);
    QCOMPARE(u85.external.bytes_per_cycle, 12.0);
  }

  void everyOfferedCombinationWorks() {
    int combinations = 0;
    for (const std::string& name : target_names()) {
      for (const std::string& system : system_config_names({.name = name})) {
        for (const std::string& mode : memory_mode_names({.name = name, .system_config = system})) {
          QCOMPARE(make_target({.name = name, .system_config = system, .memory_mode = mode}).options.memory_mode, mode);
          ++combinations;
        }
      }
    }
    QCOMPARE(combinations, 4 * 4 + 2 * 20 + 5 * 22);
  }

  void argumentsRepeatTheChoice() {
    const Target target = make_target({.name = "ethos-u65-256", .optimise = "size", .arena_cache_size = "128KiB"});
    QCOMPARE(joined(vela_arguments(target), " "),
             "--accelerator-config ethos-u65-256 --config Arm/vela.ini --system-config Ethos_U65_Client_Server "
             "--memory-mode Dedicated_Sram_384KB --optimise Size --arena-cache-size 131072");
  }

  void filesReadAlikeHoweverTheyWereSaved_data() {
    QTest::addColumn<QString>("text");
    const QString clean = kBoard;
    QTest::newRow("clean") << clean;
    QTest::newRow("CRLF and BOM") << QChar(0xFEFF) + QString(clean).replace("\n", "\r\n");
    QTest::newRow("no final newline") << clean.trimmed();
    QTest::newRow("spaces") << QString(clean).replace("=", " = ").replace("\n", " \t\n  ");
    QTest::newRow("comments") << QString(clean).replace("0.25", "0.25 ; measured").replace("64\n", "64 # cycles\n");
    QTest::newRow("quotes") << QString(clean).replace("=OffChipFlash", "=\"OffChipFlash\"");
    QTest::newRow("lower case keys") << QString(clean).replace("OffChipFlash", "offchipflash");
    QTest::newRow("colons") << QString(clean).replace("=", ": ");
  }

  void filesReadAlikeHoweverTheyWereSaved() {
    QFETCH(QString, text);
    const Target target = board(text);
    QCOMPARE(target.clock_hz, 400e6);
    QCOMPARE(target.external.name, "OffChipFlash");
    QCOMPARE(target.external.bytes_per_cycle, 2.0);
    QCOMPARE(target.external.read_latency, 64);
    QCOMPARE(target.options.memory_mode, "Small");
    QCOMPARE(target.sram_limit, 65536);
  }

  void mistakesAreNamed_data() {
    QTest::addColumn<QString>("from");
    QTest::addColumn<QString>("to");
    QTest::addColumn<QString>("message");
    QTest::newRow("key") << "read_latency" << "read_latancy" << "did you mean OffChipFlash_read_latency";
    QTest::newRow("number") << "0.25" << "0,25" << "OffChipFlash_clock_scale: '0,25' is not a number";
    QTest::newRow("zero") << "0.25" << "0" << "'0' is not a number from";
    QTest::newRow("memory") << "=Sram" << "=Ram" << "axi0_port: 'Ram' is not one of";
    QTest::newRow("section") << "U55_Slow" << "U55_Slov" << "did you mean Ethos_U55_Slov";
    QTest::newRow("parent") << "=System_Config.Ethos_U55_Base" << "=Base" << "there is no section [Base]";
    QTest::newRow("cycle") << "core_clock=400e6" << "inherit=System_Config.Ethos_U55_Slow" << "inherits from itself";
    QTest::newRow("no clock") << "core_clock=400e6" << "" << "does not set core_clock";
    QTest::newRow("no equals sign") << "core_clock=" << "core_clock " << "expected KEY=VALUE";
    QTest::newRow("arena in flash") << "Shared_Sram" << "Dedicated_Sram" << "arena_mem_area in OffChipFlash";
  }

  void mistakesAreNamed() {
    QFETCH(QString, from);
    QFETCH(QString, to);
    QFETCH(QString, message);
    try {
      board(QString(kBoard).replace(from, to));
      QFAIL("accepted");
    } catch (const Error& error) {
      QVERIFY2(QString(error.what()).contains(message), error.what());
    }
  }
};

PASSLENS_TEST(TargetTest)
#include "target_test.moc"
