// Opening, stepping, editing the passes, pricing and exporting, through the real window.

#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QThreadPool>
#include <cmath>

#include "base/text.h"
#include "tests/support/models.h"
#include "tests/support/test.h"
#include "tests/window/driver.h"
#include "views/charts/chart.h"
#include "views/panels/pass_list.h"

namespace passlens::test {
namespace {

int row_of(const Driver& driver, const QString& pass) {
  const auto& rows = driver.the<views::PassList>("Pass list").rows();
  return static_cast<int>(std::ranges::find(rows, pass, &views::PassRow::name) - rows.begin());
}

app::PassRequest with_passes(std::vector<std::string> passes) {
  return {.selection = {.passes = std::move(passes)}};
}

/// An int8 layer behind a float input, whose QUANTIZE an Ethos-U leaves to the CPU.
Model with_float_edge() {
  GraphBuilder builder;
  const TensorId input = add_signal(builder, {1, 8, 8, 4});
  const TensorId stored = builder.quantize_as(builder.emit(Operator{.kind = Kind::Quantize, .inputs = {input}}),
                                              DataType::Int8, Quantization::uniform(0.05F, 3));
  return builder.finish({add_layer(builder, {.input = stored}, 8)});
}

}  // namespace

class MainJobTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void init() { QSettings("passlens", "passlens").clear(); }

  void opens_steps_exports_and_reopens() {
    Driver driver;
    driver.click(driver.the(std::string(samples::find("float").title).c_str()), {20, 20});
    const Snapshot original = driver.frame().after;
    QVERIFY(driver.canvas().isVisible());
    QVERIFY(std::ssize(driver.canvas().scene()->cards) > original->operator_count());

    driver.press("Right");
    QVERIFY(!driver.frame().step->rewrites.empty());
    QVERIFY(driver.text_of("Step report").contains(views::shown(driver.frame().step->verdict().text())));
    driver.press("Left");
    QCOMPARE(driver.frame().after, original);
    driver.press("Ctrl+End");
    const int operators = driver.frame().after->operator_count();
    QVERIFY(operators < original->operator_count() / 2);
    QVERIFY(driver.the("Figures").accessibleDescription().contains(
        QString("%1 → %2").arg(original->operator_count()).arg(operators)));

    driver.press("Ctrl+Shift+E");
    QVERIFY(read_file(driver.answer("graph.svg")).find("class=\"operator\"") != std::string::npos);
    driver.press("Ctrl+E");
    QVERIFY(same_outputs(*original, *load_model(driver.answer("out.tflite"))));
    driver.press("Ctrl+Home");
    driver.press("Ctrl+S");
    QCOMPARE(read_file(driver.answer("last.tflite")), read_file(driver.path("out.tflite")));
    QVERIFY(driver.banner().contains("Against the original"));
    driver.click(*driver.the("Banner").findChildren<QPushButton*>().back(), {5, 5});
    QCOMPARE(driver.frame().after->operator_count(), operators);
    QVERIFY(driver.window.windowTitle().startsWith("last.tflite"));
  }

  void opens_by_dialog_and_by_drop_and_lists_recent_files() {
    Driver driver;
    driver.saved(samples::find("tosa").make(), "first.tosa");
    driver.press("Ctrl+O");
    driver.answer("first.tosa");
    QCOMPARE(driver.frame().after->format, Format::Tosa);

    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(views::path_text(driver.saved(with_float_edge(), "a <b> & c.tflite")))});
    QDragEnterEvent entering({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&driver.window, &entering);
    QDropEvent drop({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&driver.window, &drop);
    driver.settle();
    QVERIFY(driver.text_of("Inspector sheet").contains("a <b> & c.tflite"));

    driver.press("Ctrl+W");
    QVERIFY(!driver.canvas().isVisible());
    driver.click(driver.the("first.tosa"), {20, 20});
    QCOMPARE(driver.frame().after->format, Format::Tosa);
  }

  void a_bad_file_leaves_the_open_one_alone() {
    Driver driver;
    driver.open(with_float_edge());
    write_file(driver.path("empty.tflite"), "");
    driver.press("Ctrl+O");
    driver.answer("empty.tflite");
    QVERIFY(driver.banner().contains("empty.tflite"));
    QCOMPARE(driver.frame().after->operator_count(), 2);
  }

  void before_diff_and_after_share_coordinates() {
    Driver driver(with_passes({"sink-transpose"}));
    driver.open_sample("float");
    driver.press("Right");
    const diagram::OperatorRef convolution{diagram::Side::After, OperatorId{2}};
    const QRectF place = driver.canvas().rect_of(convolution);
    for (const auto& [key, view] :
         {std::pair("1", diagram::View::Before), {"3", diagram::View::After}, {"2", diagram::View::Diff}}) {
      driver.press(key);
      QCOMPARE(driver.canvas().appearance().view, view);
      QCOMPARE(driver.canvas().rect_of(convolution), place);
    }
    driver.press("4");
    const auto& before = driver.the<views::Canvas>("Graph before");
    driver.canvas().centre_on({100, 900});
    QVERIFY(before.isVisible());
    QCOMPARE(before.centre().y, driver.canvas().centre().y);
  }

  void walks_and_folds_the_changes() {
    Driver driver(with_passes({"merge-padding-with-convolution"}));
    driver.open_sample("int8");
    driver.press("Right");
    driver.press("N");
    QVERIFY(driver.the<QLabel>("Changes").text().startsWith("1 of"));
    QVERIFY(driver.text_of("Inspector sheet").contains("Removed in this step"));
    driver.press("N");
    QVERIFY(driver.text_of("Inspector sheet").contains(QRegularExpression("padding\\s+VALID\\s+SAME")));
    driver.press("Shift+N");
    driver.click_link("Inspector sheet", "CONV_2D #1");
    QCOMPARE(driver.workspace.navigator.current().op, OperatorId{1});

    const std::size_t cards = driver.canvas().scene()->cards.size();
    driver.press("U");
    QVERIFY(driver.canvas().scene()->cards.size() < cards / 2);
  }

  void a_step_keeps_the_selection_still_or_else_shows_a_change() {
    Driver driver(with_passes({"merge-padding-with-convolution"}));
    driver.open_sample("int8");
    const diagram::OperatorRef far{diagram::Side::After, OperatorId{20}};
    driver.click_operator(20);
    const QPoint place = driver.canvas().rect_of(far).center().toPoint();
    driver.press("Right");
    QVERIFY((driver.canvas().rect_of(far).center().toPoint() - place).manhattanLength() <= 2);
    driver.press("Left");
    driver.press("Esc");
    driver.press("Right");
    QVERIFY(QRectF(driver.canvas().rect()).contains(driver.canvas().rect_of({diagram::Side::After, OperatorId{1}})));
  }

  void a_declined_reason_leads_to_its_operator() {
    Driver driver;
    driver.open_sample("float");
    driver.click_cell("Pass list", row_of(driver, "fuse-activations"));
    const Refusal refusal = driver.frame().step->declined.at(0);
    QVERIFY(driver.text_of("Step report").contains(views::sentence(refusal.reason)));
    driver.click_link("Step report", views::shown(driver.frame().after->main()[refusal.op].label()));
    QCOMPARE(driver.workspace.navigator.current().op, refusal.op);
    QVERIFY(driver.canvas().rect().contains(
        driver.canvas().rect_of({diagram::Side::After, refusal.op}).center().toPoint()));
  }

  void unticking_and_moving_run_only_later_steps() {
    Driver driver(with_passes({"remove-dead-operators", "sink-transpose", "recover-hard-swish", "fuse-activations"}));
    driver.open_sample("float");
    const auto first = driver.workspace.document.history()->steps[1];
    const auto order = [&] {
      std::vector<std::string> names;
      for (const auto& step : driver.workspace.document.history()->steps) names.push_back(step->name());
      return joined(names, " ");
    };
    driver.click_cell("Pass list", 3);
    driver.press("Ctrl+Up");
    QCOMPARE(order(), "original remove-dead-operators recover-hard-swish sink-transpose fuse-activations");
    QCOMPARE(driver.frame().step->name(), "recover-hard-swish");

    auto& list = driver.the<views::PassList>("Pass list");
    driver.click(*list.viewport(), list.visualRect(list.model()->index(3, 0)).topLeft() + QPoint(18, 12));
    QCOMPARE(order(), "original remove-dead-operators recover-hard-swish fuse-activations");
    QCOMPARE(driver.workspace.document.history()->steps[1], first);

    driver.press("Ctrl+Shift+C");
    QVERIFY(QApplication::clipboard()->text().endsWith(
        "--passes remove-dead-operators,recover-hard-swish,sink-transpose,fuse-activations "
        "--skip sink-transpose --until recover-hard-swish"));
    driver.press("Space");
    QCOMPARE(order(), "original remove-dead-operators fuse-activations");
  }

  void passes_are_inserted_allowed_and_hidden() {
    Driver driver(with_passes({"combine-transposes"}));
    driver.open(with_float_edge());
    const auto& list = driver.the<views::PassList>("Pass list");
    QVERIFY(list.isRowHidden(1));
    driver.click(driver.the("Idle passes"), {20, 10});
    QVERIFY(!list.isRowHidden(1));

    driver.pick_from("Insert a pass after this step", "strip-float-edges");
    QCOMPARE(driver.frame().step->declined.size(), 1U);
    driver.pick_from("Allow", "Changes to inputs and outputs");
    QCOMPARE(driver.frame().step->name(), "strip-float-edges");
    QCOMPARE(driver.frame().after->operator_count(), 1);
  }

  void settings_that_do_not_suit_a_new_target_give_way() {
    Driver driver({.selection = {.pipeline = "ethos-u"}, .target = {.name = "ethos-u65-256"}});
    driver.open(with_float_edge());
    const auto target = [&] { return QString::fromStdString(driver.workspace.circumstances().cost_after->target); };
    driver.pick_from("Vela settings", "Ethos_U65_High_End");
    driver.pick_from("Vela settings", "Size");
    QVERIFY(target().contains("Ethos_U65_High_End") && target().contains("Size"));
    driver.choose("Target", "ethos-u55-64");
    QVERIFY(target().contains("Ethos_U55") && target().contains("Size"));
    driver.choose("Target", "tflite-micro");
    QCOMPARE(driver.the<QComboBox>("Pipeline").currentText(), "micro");
    driver.choose("Pipeline", "ethos-u");
    QVERIFY(target().startsWith("ethos-u"));
    QCOMPARE(driver.banner(), "");
  }

  void the_target_changes_every_figure() {
    Driver driver(with_passes({"none"}));
    driver.open_sample("int8");
    const auto cycles = [&] { return driver.workspace.circumstances().cost_after->cycles; };
    const std::int64_t on_default = cycles();
    const QString figures = driver.the("Figures").accessibleDescription();
    driver.choose("Target", "ethos-u55-32");
    QVERIFY(cycles() > on_default);
    QVERIFY(driver.the("Figures").accessibleDescription() != figures);

    for (const char* colouring : {"Cycles", "Memory", "Placement", "MACs", "Weights"}) {
      driver.choose("Colour by", colouring);
      QVERIFY(driver.canvas().appearance().overlay.find({diagram::Side::After, OperatorId{1}}) != nullptr);
    }
    driver.choose("Target", "tflite-micro");
    QVERIFY(driver.the("Figures").accessibleDescription().contains("Arena"));
    QVERIFY(driver.text_of("Inspector sheet").contains("AddConv2D"));
  }

  void lowered_steps_cost_what_their_export_would() {
    Driver driver({.selection = {.pipeline = "ethos-u"}});
    driver.open_sample("int8");
    driver.press("Ctrl+End");
    const History& history = *driver.workspace.document.history();
    QCOMPARE(driver.frame().step->stage(), Stage::Lowering);
    const Snapshot exported = without_lowering(history, driver.workspace.navigator.step()).last().model;
    QCOMPARE(driver.workspace.circumstances().cost_after->cycles, driver.workspace.costs.of(exported)->cycles);
    driver.press("Ctrl+E");
    driver.answer("out.tflite");
    QVERIFY(driver.banner().contains("Next: vela "));
  }

  void the_cost_chart_leads_to_its_steps() {
    Driver driver;
    driver.open_sample("int8");
    driver.press("Ctrl+3");
    driver.choose("Metric", "Operators");
    auto& chart = driver.the<views::Chart>("Cost chart");
    driver.click(chart, chart.point_of(2));
    QCOMPARE(chart.marked(), 2);
    QCOMPARE(chart.plot().series.back().values[2], driver.frame().after->operator_count());
    QCOMPARE(chart.plot().labels[2].text, views::shown(driver.frame().step->name()));
  }

  void the_peak_names_its_tensors_and_a_budget_lowers_it() {
    Driver driver({.target = {.name = "tflite-micro"}});
    driver.open_sample("int8");
    driver.press("Ctrl+2");
    driver.trigger("go-peak");
    QCOMPARE(driver.frame().after->main()[driver.workspace.navigator.current().op].kind, Kind::Pad);
    const QString largest = driver.cell("Live tensors", 0, 0);
    driver.click_cell("Live tensors", 0);
    const Tensor& tensor = driver.frame().after->main()[driver.workspace.navigator.current().tensor];
    QCOMPARE(views::shown(tensor.name) + ", 1x65x65x32", largest);

    driver.type("Budget", "150KiB");
    driver.press("Return");
    QVERIFY(driver.workspace.circumstances().cost_after->memory_bytes <= 150 * 1024);
    QCOMPARE(driver.the<views::Chart>("Memory timeline").plot().series.size(), 2U);
    auto& curve = driver.the<views::Chart>("Trade-off");
    driver.click(curve, curve.point_of(0));
    QCOMPARE(driver.workspace.document.request().budget,
             std::to_string(std::llround(curve.plot().series[0].values[0])));

    driver.type("Budget", "1KiB");
    driver.press("Return");
    QVERIFY(driver.the<QLabel>("Budget verdict").text().contains("over"));
    QVERIFY(driver.the<QLabel>("Budget obstacle").text().contains("peak"));
    driver.type("Budget", "plenty");
    driver.press("Return");
    QVERIFY(driver.banner().contains("plenty"));
  }

  void a_problem_applies_its_fix_and_shows_the_diff() {
    Driver driver;
    driver.open(with_float_edge());
    driver.press("Ctrl+4");
    QCOMPARE(driver.cell("Problem list", 0, 0), "QUANTIZE #0");
    driver.trigger("cut-problems");
    QVERIFY(driver.banner("Cut").contains("1 operator from int8"));
    QCOMPARE(driver.cell("Problem list", 0, 3), "Change ports: strip-float-edges");
    driver.click_cell("Problem list", 0, 3);
    QCOMPARE(driver.frame().step->name(), "strip-float-edges");
    QCOMPARE(driver.rows("Problem list"), 0);
    QVERIFY(driver.text_of("Inspector sheet").contains("Removed in this step"));
  }

  void compares_two_files() {
    Driver driver;
    driver.saved(*run(samples::find("float").make(), "sink-transpose").last().model, "other.tflite");
    driver.open_sample("float");
    driver.press("Ctrl+D");
    driver.answer("other.tflite");
    const diff::Counts counts = diff::count_changes(*driver.frame().comparison);
    QVERIFY(counts.removed > 0);
    QVERIFY(driver.text_of("Step report").contains(QRegularExpression(QString("Removed\\s+%1").arg(counts.removed))));
    QVERIFY(!driver.the<QAction>("export-model").isEnabled());
    driver.trigger("stop-comparing");
    QVERIFY(!driver.frame().of_files);
  }

  void reloads_a_changed_file_and_keeps_the_view() {
    Driver driver(with_passes({"fuse-activations"}));
    driver.open_sample("float");
    driver.press("Right");
    driver.canvas().centre_on({0, 1500});
    const double scrolled = driver.canvas().centre().y;
    Model changed = samples::find("float").make();
    changed.description = "converted again";
    driver.saved(changed);
    Driver::wait_until([&] { return driver.frame().after->description == changed.description; });
    driver.settle();
    QCOMPARE(driver.frame().step->name(), "fuse-activations");
    QCOMPARE(driver.canvas().centre().y, scrolled);
  }

  void remembers_docks_switches_and_the_theme() {
    {
      Driver driver;
      driver.open(with_float_edge());
      driver.trigger("theme-dark");
      driver.trigger("left-to-right");
      QCOMPARE(driver.canvas().appearance().theme.background, diagram::Theme::dark().background);
      driver.the<QDockWidget>("Inspector").close();
      driver.window.close();
    }
    Driver driver;
    driver.open(with_float_edge());
    QVERIFY(!driver.the<QDockWidget>("Inspector").isVisible());
    QVERIFY(driver.the<QDockWidget>("Passes").isVisible());
    QVERIFY(views::theme().dark);
    QCOMPARE(driver.canvas().scene()->direction, diagram::Direction::LeftToRight);
  }

  void cancelling_switching_and_closing_in_mid_job_are_safe() {
    Driver driver({.selection = {.pipeline = "micro"}});
    app::Document& document = driver.workspace.document;
    const Path path = driver.saved(samples::find("int8").make());
    const auto when_passes_start = [&](const std::function<void()>& act) {
      const QObject once;
      bool done = false;
      connect(&document, &app::Document::history_changed, &once, [&] {
        if (document.history()->steps.size() == 2 && !std::exchange(done, true)) act();
      });
      document.open(path);
      Driver::wait_until([&] { return done; });
      driver.settle();
    };
    when_passes_start([&] { driver.the<QAction>("cancel").trigger(); });
    QVERIFY(document.was_cancelled());
    driver.trigger("resume-passes");
    QCOMPARE(document.history()->steps.size(), document.plan().size() + 1);

    when_passes_start([&] { document.open(driver.saved(with_float_edge(), "small.tflite")); });
    QCOMPARE(document.history()->steps.front()->model->operator_count(), 2);
    {
      Driver closing;
      closing.workspace.document.open(path);
      Driver::wait_until([&] { return closing.workspace.document.is_open(); });
    }
    QThreadPool::globalInstance()->waitForDone();
    driver.settle();
  }
};

PASSLENS_TEST(MainJobTest)

}  // namespace passlens::test

#include "main_job_test.moc"
