// Finding one's way, understanding and cutting, through the real window.

#include <QClipboard>
#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QPushButton>
#include <QSettings>
#include <QTableView>
#include <numeric>
#include <random>

#include "eval/npy.h"
#include "ir/values.h"
#include "tests/support/models.h"
#include "tests/support/test.h"
#include "tests/window/driver.h"
#include "views/charts/chart.h"

namespace passlens::test {
namespace {

app::PassRequest no_passes() {
  return {.selection = {.passes = {"none"}}};
}

Model repeated_layers(int repeats) {
  GraphBuilder builder;
  TensorId x = add_signal(builder, {1, 8, 8, 4});
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const std::string scope = "layer_" + std::to_string(repeat) + '/';
    x = builder.rename(add_layer(builder, {.input = x}, 4), scope + "conv");
    x = builder.rename(builder.emit(Operator{.kind = Kind::Tanh, .inputs = {x}}), scope + "tanh");
    x = builder.rename(builder.emit(Operator{.kind = Kind::Abs, .inputs = {x}}), scope + "<b>abs</b>");
  }
  return builder.finish({x});
}

Model with_branches() {
  GraphBuilder builder;
  const TensorId condition = builder.add_input("condition", {1}, DataType::Bool);
  const TensorId x = add_signal(builder, {1, 8, 8, 4});
  const TensorId y = builder.add_like(x, {1, 8, 8, 4}, "/chosen");
  builder.add(
      Operator{.kind = Kind::If,
               .inputs = {condition, x},
               .outputs = {y},
               .attributes = {{"then_subgraph_index", std::int64_t{1}}, {"else_subgraph_index", std::int64_t{2}}}});
  Graph main = builder.graph();
  main.set_outputs({y});
  Model model{
      .graphs = {std::make_shared<const Graph>(main), repeated_layers(1).graphs[0], repeated_layers(2).graphs[0]}};
  model.signatures.push_back({"twice", 2, {{"x", model.graph(2).inputs[0]}}, {{"y", model.graph(2).outputs()[0]}}});
  return model;
}

template <typename List>
auto pick(const List& list, std::mt19937& random) {
  return *std::next(list.begin(), static_cast<std::ptrdiff_t>(random() % static_cast<std::size_t>(list.size())));
}

void act_at_random(Driver& driver, std::mt19937& random) {
  if (random() % 2 == 0) {
    QAction* action = pick(driver.window.findChildren<QAction*>(
                               QRegularExpression("^(?!quit|about|keys|open|compare|export|theme|choose-target).")),
                           random);
    if (!action->text().endsWith(u'…')) action->trigger();
  } else if (random() % 8 == 0) {
    QComboBox* box = pick(driver.window.findChildren<QComboBox*>(), random);
    if (box->count() == 0 || !box->isVisible()) return;
    box->setCurrentIndex(static_cast<int>(random() % static_cast<unsigned>(box->count())));
    Q_EMIT box->activated(box->currentIndex());
  } else {
    const QPoint point(static_cast<int>(random() % 1440), static_cast<int>(random() % 900));
    QWidget* target = driver.window.childAt(point);
    if (target == nullptr || target->inherits("QAbstractButton") || target->inherits("QComboBox") ||
        target->inherits("QMenuBar"))
      return;
    QTest::mouseClick(target, Qt::LeftButton, {}, target->mapFrom(&driver.window, point));
  }
}

QImage picture(const Driver& driver) {
  return driver.canvas().grab().toImage();
}

}  // namespace

class ExploringTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void init() { QSettings("passlens", "passlens").clear(); }

  void searches_and_retraces() {
    Driver driver(no_passes());
    driver.open(repeated_layers(4));
    const auto selected = [&] { return static_cast<int>(driver.workspace.navigator.current().op); };
    const QImage unlit = picture(driver);
    driver.press("Ctrl+F");
    QVERIFY(driver.the("Search").hasFocus());
    driver.type("Search", "tanh");
    QCOMPARE(driver.the<QLabel>("Matches").text(), "4");
    QVERIFY(picture(driver) != unlit);
    driver.press("Return");
    driver.press("Return");
    QCOMPARE(selected(), 4);
    driver.press("Shift+Return");
    driver.press("Shift+Return");
    QCOMPARE(selected(), 10);
    driver.press("Esc");
    QVERIFY(driver.canvas().hasFocus());
    driver.press("Alt+Left");
    driver.press("Alt+Left");
    QCOMPARE(selected(), 4);
    driver.press("Alt+Right");
    QCOMPARE(selected(), 1);
  }

  void follows_edges_and_traces() {
    Driver driver(no_passes());
    driver.open(repeated_layers(4));
    driver.click_operator(1);
    driver.press("C");
    QCOMPARE(driver.workspace.navigator.current().op, OperatorId{2});
    QVERIFY(driver.text_of("Inspector sheet").contains("layer_0/<b>abs</b>"));
    driver.press("P");
    const QImage with_minimap = picture(driver);
    driver.press("M");
    const QImage plain = picture(driver);
    QVERIFY(plain != with_minimap);
    driver.press("Shift+C");
    QVERIFY(picture(driver) != plain);

    const QRectF card = driver.canvas().rect_of({diagram::Side::After, OperatorId{1}});
    driver.click(driver.canvas(), {card.center().x(), card.bottom() + 14});
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("Written by\\s+TANH #1")));
    driver.trigger("copy-name");
    QCOMPARE(QApplication::clipboard()->text(), "layer_0/tanh");
    driver.click_link("Inspector sheet", "ABS #2");
    QCOMPARE(driver.canvas().selection().operators.at(0).id, OperatorId{2});
  }

  void collapses_and_expands_blocks() {
    Driver driver(no_passes());
    driver.open(repeated_layers(6));
    const auto cards = [&] { return driver.canvas().scene()->cards.size(); };
    const std::size_t all = cards();
    driver.trigger("collapse-scopes");
    QCOMPARE(cards(), 6U + 2);
    driver.press("Ctrl+[");
    QCOMPARE(cards(), 1U + 2);
    driver.press("Ctrl+]");
    QCOMPARE(cards(), all);
    driver.click_operator(1);
    driver.press("B");
    QCOMPARE(cards(), all - 2);
  }

  void steps_into_subgraphs_and_chooses_by_signature() {
    Driver driver(no_passes());
    driver.open(with_branches());
    driver.click_operator(0);
    driver.press("Return");
    QVERIFY(driver.frame().subgraph > 0);
    driver.press("Alt+Left");
    QCOMPARE(driver.frame().subgraph, 0);
    driver.choose("Subgraph", "twice");
    QCOMPARE(driver.canvas().scene()->after->operator_count(), 6);
    QCOMPARE(driver.rows("Operator table"), 6);
  }

  void the_table_sorts_filters_selects_and_exports() {
    Driver driver(no_passes());
    driver.open_sample("int8");
    constexpr int kMacs = 4;
    QHeaderView& header = *driver.the<QTableView>("Operator table").horizontalHeader();
    for (int click = 0; click < 2; ++click)
      driver.click(*header.viewport(), QPointF(header.sectionViewportPosition(kMacs) + 30, 8));
    driver.type("Filter", "depthwise_conv");
    const auto macs = [&](int row) { return driver.cell("Operator table", row, kMacs).remove(',').toLongLong(); };
    const int rows = driver.rows("Operator table");
    QCOMPARE(rows, count_types(driver.frame().after->main()).at("DEPTHWISE_CONV_2D"));
    QVERIFY(macs(0) > macs(rows - 1));
    driver.click_cell("Operator table", 0);
    const Graph& graph = driver.frame().after->main();
    QCOMPARE(macs_of(graph, graph[driver.canvas().selection().operators.at(0).id]), macs(0));

    driver.trigger("export-table");
    const QJsonArray records =
        QJsonDocument::fromJson(QByteArray::fromStdString(read_file(driver.answer("table.json"))))["operators"]
            .toArray();
    QCOMPARE(records.size(), rows);
    QCOMPARE(records[0]["macs"].toInteger(), macs(0));
    driver.trigger("export-table");
    QCOMPARE(std::ranges::count(read_file(driver.answer("table.csv")), '\n'), rows + 1);
  }

  void shows_quantisation_and_weights() {
    Driver driver(no_passes());
    driver.open_sample("int8");
    driver.click_link("Inspector sheet", "image");
    QVERIFY(driver.text_of("Inspector sheet").contains("0.0156863 × (q + 1)"));
    QVERIFY(driver.text_of("Inspector sheet").contains("-1.992 to 2.008"));

    driver.click_operator(1);
    driver.click_link("Inspector sheet", "stem/conv.weight");
    const Tensor& weights = driver.frame().after->main()[driver.workspace.navigator.current().tensor];
    const std::vector<double> bins = driver.the<views::Chart>("Histogram").plot().series.at(0).values;
    QCOMPARE(std::accumulate(bins.begin(), bins.end(), 0.0), weights.shape.elements());
    QCOMPARE(driver.rows("Channels"), weights.shape[0]);
    QCOMPARE(driver.cell("Values", 1, 2).toInt(), stored_integers(weights)[weights.shape[-1] + 2]);
    driver.trigger("export-weights");
    QCOMPARE(stored_integers(eval::load_npy(driver.answer("weights.npy"))), stored_integers(weights));
  }

  void shows_custom_options_metadata_and_attached_files() {
    // The FlexBuffer of {"k": 7}.
    const std::string options{'k', 0, 1, 3, 1, 1, 1, 7, 4, 2, 0x24, 1};
    const auto constant = [](std::string_view text) {
      const auto bytes = std::as_bytes(std::span(text));
      return Constant(Bytes(bytes.begin(), bytes.end()));
    };
    GraphBuilder builder;
    const TensorId x = add_signal(builder, {4});
    const TensorId y = builder.add_like(x, {4}, "/out");
    builder.add(Operator{.kind = Kind::Custom,
                         .inputs = {x},
                         .outputs = {y},
                         .custom_name = "Mine",
                         .custom_options = constant(options)});
    Model model = builder.finish({y});
    model.metadata.push_back({"author", constant("somebody")});
    // A zip of labels.txt, which holds "cat".
    model.attachments =
        constant(QByteArray::fromBase64(
                     "UEsDBBQAAAAAAAAAIQCoQ16eAwAAAAMAAAAKAAAAbGFiZWxzLnR4dGNhdFBLAQIUAxQAAAAAAAAAIQCoQ16eAwAAAA"
                     "MAAAAKAAAAAAAAAAAAAACAAQAAAABsYWJlbHMudHh0UEsFBgAAAAABAAEAOAAAACsAAAAAAA==")
                     .toStdString());

    Driver driver(no_passes());
    driver.open(model);
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("author\\s+somebody")));
    driver.click_link("Inspector sheet", "labels.txt");
    QCOMPARE(read_file(driver.answer("saved.txt")), "cat");
    driver.click_operator(0);
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("CUSTOM OPTIONS\\s+k\\s+7")));
  }

  void tells_an_operators_history() {
    Driver driver({.selection = {.passes = {"recover-hard-swish"}}});
    driver.open_sample("float");
    driver.click_operator(7);
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("Removed by\\s+recover-hard-swish")));
    driver.click_link("Inspector sheet", "HARD_SWISH");
    QCOMPARE(driver.workspace.navigator.step(), 1);
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("(Made|Changed) by\\s+recover-hard-swish")));
    driver.click_link("Inspector sheet", "RELU6 #7");
    QCOMPARE(driver.workspace.navigator.step(), 0);
  }

  void cuts_at_marks_and_from_a_selection() {
    Driver driver(no_passes());
    driver.open(repeated_layers(4));
    driver.click_operator(3);
    driver.press("I");
    driver.click_operator(7);
    driver.press("Shift+O");
    QVERIFY(driver.banner("Cut").contains("4 operators"));
    driver.click(*driver.the("Cut").findChildren<QPushButton*>().back(), {5, 5});
    QCOMPARE(types_of(*load_model(driver.answer("cut.tflite"))), "CONV_2D TANH ABS CONV_2D");

    driver.click_operator(1);
    driver.click_operator(2, Qt::ControlModifier);
    driver.trigger("export-selection");
    QCOMPARE(types_of(*load_model(driver.answer("part.tflite"))), "TANH ABS");
    driver.trigger("export-selection-diagram");
    QCOMPARE(QByteArray::fromStdString(read_file(driver.answer("part.svg"))).count("class=\"operator\""), 2);
  }

  void a_failed_export_says_why() {
    Driver driver(no_passes());
    driver.open(repeated_layers(1));
    driver.press("Ctrl+Shift+E");
    QVERIFY(!std::filesystem::exists(driver.answer("graph.jpeg")));
    QVERIFY(driver.banner().startsWith("Could not export graph.jpeg"));
  }

  // Nothing waits for the act before it, so acts meet jobs at every stage.
  void survives_impatient_use() {
    const int seeds = std::max(qEnvironmentVariableIntValue("PASSLENS_SEEDS"), 1);
    for (int seed = 0; seed < seeds; ++seed) {
      Driver driver;
      const std::vector<Path> files{driver.saved(with_branches(), "branches.tflite"),
                                    driver.saved(samples::find("float").make()),
                                    driver.saved(samples::find("tosa").make(), "model.tosa")};
      std::mt19937 random(static_cast<unsigned>(seed));
      for (int act = 0; act < 400; ++act) {
        if (!driver.workspace.document.is_open() || random() % 50 == 0) {
          driver.workspace.document.open(pick(files, random), random() % 4 == 0 ? pick(files, random) : Path());
        }
        act_at_random(driver, random);
        QTest::qWait(static_cast<int>(random() % 8));
      }
      driver.workspace.document.open(files.front());
      driver.settle();
      QCOMPARE(driver.canvas().scene()->after,
               driver.workspace.document.history()->steps.front()->model->graphs.front());
    }
  }

  void keys_are_distinct_and_listed() {
    Driver driver;
    driver.trigger("keys");
    QSet<QKeySequence> taken;
    for (const QAction* action : driver.window.findChildren<QAction*>()) {
      if (action->shortcut().isEmpty()) continue;
      QVERIFY2(!taken.contains(action->shortcut()), qPrintable(action->text()));
      taken.insert(action->shortcut());
      QVERIFY(driver.text_of("Keys").contains(action->text().remove('&')));
    }
    QVERIFY(taken.size() > 30);
  }
};

PASSLENS_TEST(ExploringTest)

}  // namespace passlens::test

#include "exploring_test.moc"
