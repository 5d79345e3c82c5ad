#include <algorithm>

#include "diff/changes.h"
#include "ir/values.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

/// Two alike branches, joined.
Model branches(DataType type, bool with_relu = false) {
  GraphBuilder builder;
  TensorId x = test::add_signal(builder, {1, 4, 4, 3}, type);
  const TensorId left = test::add_layer(builder, {.input = x}, 3);
  if (with_relu) x = builder.emit(Operator{.kind = Kind::Relu, .inputs = {x}});
  const TensorId right = test::add_layer(builder, {.input = x}, 3);
  return builder.finish({builder.emit(Arithmetic{Arithmetic::Form::Sub, left, right})});
}

Model edited(Model model, const std::function<void(Graph&)>& edit) {
  auto graph = std::make_shared<Graph>(model.main());
  edit(*graph);
  model.graphs = {graph};
  return model;
}

/// Added, removed, changed, unchanged.
Ints counts_of(const diff::Comparison& comparison) {
  const diff::Counts counts = count_changes(comparison);
  return {counts.added, counts.removed, counts.changed, counts.unchanged};
}

diff::Comparison compared(const Model& before, const Model& after) {
  return diff::compare_files(before, after).front();
}

}  // namespace

class ComparisonTest : public QObject {
  Q_OBJECT

 private slots:
  void equalModelsDoNotDiffer() {
    QCOMPARE(counts_of(compared(branches(DataType::Int8), branches(DataType::Int8))), (Ints{0, 0, 0, 3}));
    QVERIFY(diff::describe_interface_change(branches(DataType::Int8), branches(DataType::Int8)).empty());
  }

  void aQuantisedModelPairsWithItsOriginal() {
    QCOMPARE(counts_of(compared(branches(DataType::Float32), branches(DataType::Int8, true))), (Ints{1, 0, 3, 0}));
    QCOMPARE(diff::describe_interface_change(branches(DataType::Float32), branches(DataType::Int8)).size(), 2U);
  }

  void oneChangedWeightIsFoundAndMeasured() {
    const Model model = branches(DataType::Float32);
    const diff::Comparison comparison =
        compared(model, edited(model, [](Graph& graph) {
                   auto weights = std::make_shared<Tensor>(graph[graph.operators()[1]->input(1)]);
                   std::vector<float> values = real_values(*weights);
                   values[4] += 0.5F;
                   weights->data = with_real_values(*weights, weights->shape, values).data;
                   graph.put(weights);
                 }));
    QCOMPARE(counts_of(comparison), (Ints{0, 0, 1, 2}));
    QVERIFY(
        describe_change(comparison, comparison.entries[1]).at(0).after.ends_with("1 of 9 values differ, by up to 0.5"));
  }

  void swappedOperandsAreAChange() {
    const Model model = branches(DataType::Float32);
    QCOMPARE(counts_of(compared(model, edited(model,
                                              [](Graph& graph) {
                                                auto difference = std::make_shared<Operator>(*graph.operators()[2]);
                                                std::ranges::reverse(difference->inputs);
                                                graph.put(difference);
                                              }))),
             (Ints{0, 0, 1, 2}));
  }

  void aMovedOperatorStandsTwiceAndCountsOnce() {
    const Model model = branches(DataType::Float32);
    const Model moved =
        edited(model, [](Graph& graph) { graph.move(graph.operators()[1]->id, graph.operators()[0]->id); });
    const diff::Comparison comparison = diff::compare_steps(model.graphs[0], moved.graphs[0]);
    QCOMPARE(comparison.entries.size(), 4U);
    QCOMPARE(std::ranges::count(comparison.entries, -1, &diff::Entry::moved_to), 2);
    QCOMPARE(counts_of(comparison), (Ints{0, 0, 0, 3}));
  }
};

PASSLENS_TEST(ComparisonTest)
#include "comparison_test.moc"
