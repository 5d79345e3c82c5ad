#include "samples/samples.h"

#include <algorithm>
#include <set>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "passes/pipelines.h"
#include "tests/support/test.h"

using namespace passlens;

class SamplesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase_data() {
    QTest::addColumn<QString>("name");
    for (const samples::Sample& sample : samples::all()) QTest::newRow(sample.name.data()) << sample.name.data();
  }

  void signals_neither_fade_nor_saturate() {
    QFETCH_GLOBAL(QString, name);
    const Model model = samples::find(name.toStdString()).make();
    std::size_t fewest_levels = 256;
    const auto observe = [&](const Operator&, const Tensor& value) {
      const std::vector<float> values = real_values(value);
      if (values.size() > 1000) fewest_levels = std::min(fewest_levels, std::set(values.begin(), values.end()).size());
    };
    eval::Evaluator(model, {.observer = observe})
        .run(std::vector{eval::seeded_value(model.main()[model.main().inputs.at(0)], 0)});
    QVERIFY2(fewest_levels > 40, qPrintable(QString::number(fewest_levels)));
  }

  void its_pipeline_has_much_to_do() {
    QFETCH_GLOBAL(QString, name);
    const samples::Sample& sample = samples::find(name.toStdString());
    const History history = run_passes(std::make_shared<const Model>(sample.make()),
                                       passes::make_recipe({.pipeline = std::string(sample.pipeline)}));
    QCOMPARE(history.failure, "");
    QVERIFY(std::ranges::count_if(history.steps, [](const auto& step) { return !step->rewrites.empty(); }) >= 5);
    QVERIFY(std::ranges::all_of(history.steps, [](const auto& step) { return step->rolled_back.empty(); }));
  }
};

PASSLENS_TEST(SamplesTest)
#include "samples_test.moc"
