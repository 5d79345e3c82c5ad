// The item models, and the logic behind the views.

#include <QtTest/qabstractitemmodeltester.h>

#include <QSemaphore>
#include <QThreadPool>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "tests/support/models.h"
#include "tests/support/test.h"
#include "views/job.h"
#include "views/panels/pass_list.h"
#include "views/search.h"
#include "views/tables/operator_table.h"
#include "views/tables/table.h"
#include "views/trace.h"
#include "views/weights/statistics.h"

namespace passlens::views {
namespace {

/// ADD(TANH(x), ABS(x)), then a convolution.
Frame diamond() {
  GraphBuilder builder;
  const TensorId x = builder.add_input("image", {1, 6, 7, 4});
  const TensorId left = builder.rename(builder.emit(Operator{.kind = Kind::Tanh, .inputs = {x}}), "=left(1)");
  const TensorId right = builder.rename(builder.emit(Operator{.kind = Kind::Abs, .inputs = {x}}), "right, \"quoted\"");
  const TensorId sum = builder.rename(builder.emit(Operator{.kind = Kind::Add, .inputs = {left, right}}), "sum");
  const TensorId result = builder.rename(test::add_layer(builder, {.input = sum}, 9), "head/result");
  const auto model = std::make_shared<const Model>(builder.finish({result}));
  return {.before = model, .after = model};
}

QString ids_of(const std::vector<Item>& items) {
  QStringList ids;
  for (const Item& item : items) ids << (item.is_tensor() ? "input" : QString::number(static_cast<int>(item.op)));
  return ids.join(' ');
}

void finish_jobs() {
  QThreadPool::globalInstance()->waitForDone();
  QCoreApplication::processEvents();
}

}  // namespace

class ViewModelsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void the_pass_model_is_consistent() {
    PassModel model;
    const QAbstractItemModelTester tester(&model);
    model.set_rows({{.name = "original", .editable = false, .step = 0}, {.name = "<b>a</b>"}});
    model.set_rows({{.name = "original", .editable = false, .step = 0}, {.name = "<b>a</b>", .ticked = false}});
    QCOMPARE(model.index(1).data(Qt::CheckStateRole).toInt(), Qt::Unchecked);
    QVERIFY(model.index(1).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;"));
    QVERIFY(!model.setData(model.index(0), Qt::Unchecked, Qt::CheckStateRole));
    model.set_rows({});
  }

  void the_table_model_is_consistent() {
    TableModel model;
    const QAbstractItemModelTester tester(&model);
    const Frame frame = diamond();
    const SearchIndex index(frame);
    for (int column = 0; column < 11; ++column) {
      model.set_table(OperatorTable::view_of(
          std::make_shared<const OperatorTable>(frame, nullptr, index, Arrangement{{}, column, true})));
      QCOMPARE(model.rowCount({}), 4);
    }
    model.set_table({.columns = {{"Value"}},
                     .rows = 2,
                     .cell = [](int row, int) { return QString::number(row); },
                     .row_title = [](int) { return "r"; }});
    QCOMPARE(model.headerData(1, Qt::Vertical, Qt::DisplayRole), "r");
    model.set_table({});
  }

  void names_stay_text_in_csv() {
    const Frame frame = diamond();
    const QString csv = QString::fromStdString(OperatorTable(frame, nullptr, SearchIndex(frame), {}).csv());
    QVERIFY(csv.contains(R"("right, ""quoted""")"));
    QVERIFY(!csv.contains(",=left"));
  }

  void search_data() {
    QTest::addColumn<QString>("query");
    QTest::addColumn<QString>("found");
    QTest::newRow("type") << "TaNh" << "0";
    QTest::newRow("name") << "head/" << "3";
    QTest::newRow("input") << "image" << "input";
    QTest::newRow("index") << "#1" << "1";
    QTest::newRow("shape") << "6x7x9" << "3";
    QTest::newRow("shape as a list") << "[1, 6, 7, 9]" << "3";
    QTest::newRow("shape as drawn") << "6×7×9" << "3";
    QTest::newRow("every word") << "float32 abs" << "1";
    QTest::newRow("expression") << "^(abs|add)$" << "1 2";
    QTest::newRow("not an expression") << "left(" << "0";
    QTest::newRow("nothing") << "softmax" << "";
  }
  void search() {
    QFETCH(const QString, query);
    QTEST(ids_of(SearchIndex(diamond()).find(query)), "found");
  }

  void traces_each_way() {
    const Frame frame = diamond();
    const Graph& graph = frame.after->main();
    QCOMPARE(ids_of(trace(graph, {0, OperatorId{3}}, Flow::Upstream)), "3 2 0 1");
    QCOMPARE(ids_of(trace(graph, {0, OperatorId{1}}, Flow::Downstream)), "1 2 3");
    QCOMPARE(ids_of(neighbours_of(graph, Item{}.with(graph.inputs[0]), Flow::Downstream)), "0 1");
  }

  void statistics_skip_what_is_not_finite() {
    const Statistics found = statistics_of(std::vector<float>{0, 2, NAN, 4, INFINITY, -2});
    QCOMPARE(found.minimum, -2);
    QCOMPARE(found.maximum, 4);
    QCOMPARE(found.mean, 1);
    QCOMPARE(found.deviation, std::sqrt(5.0));
    QCOMPARE(found.zeros, 1);
    QCOMPARE(found.not_finite, 2);
    QCOMPARE(statistics_of(std::vector<float>{3, 3}).histogram, std::vector<double>{2});
    QVERIFY(statistics_of({}).histogram.empty());
  }

  void evenly_used_levels_give_a_flat_histogram() {
    std::vector<float> levels(255);
    std::iota(levels.begin(), levels.end(), -127.0F);
    QCOMPARE(statistics_of(levels, 1).histogram, std::vector<double>(51, 5));
  }

  void only_a_jobs_latest_request_is_delivered() {
    QString delivered;
    QSemaphore gate;
    const auto work = [&](const QString& name) {
      return [&, name](const Job::Worker&) {
        gate.acquire();
        return [&delivered, name] { delivered += name; };
      };
    };
    Job job;
    job.start({}, work("superseded"));
    job.start({}, work("latest"));
    Job().start({}, work("orphaned"));
    gate.release(3);
    finish_jobs();
    QCOMPARE(delivered, "latest");
    QVERIFY(RunningJobs::instance().list().empty());

    connect(&job, &Job::failed, [&](const QString& message) { delivered = message; });
    job.start({}, [](const Job::Worker&) -> Job::Delivery { fail("no luck"); });
    finish_jobs();
    QCOMPARE(delivered, "no luck");
  }
};

PASSLENS_TEST(ViewModelsTest)

}  // namespace passlens::views

#include "models_test.moc"
