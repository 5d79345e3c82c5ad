#include <algorithm>
#include <random>

#include "ir/values.h"
#include "ir/verifier.h"
#include "ir/workload.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;
using Numbers = std::vector<std::int64_t>;

class GraphTest : public QObject {
  Q_OBJECT

 private slots:
  void orderSurvivesCrowdedInsertions() {
    Graph graph;
    OperatorIds expected{graph.add(Operator{})};
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
      const auto place = expected.begin() + static_cast<int>(random() % std::min<std::size_t>(expected.size(), 3));
      expected.insert(place, graph.add(Operator{}, *place));
    }
    QVERIFY(std::ranges::equal(graph.operators(), expected, {}, &Operator::id));
    QVERIFY(std::ranges::adjacent_find(expected, [&](OperatorId a, OperatorId b) { return !graph.precedes(a, b); }) ==
            expected.end());
  }

  void composesPermutationsInOrder() { QCOMPARE(composed(Ints{0, 2, 3, 1}, Ints{0, 1, 3, 2}), (Ints{0, 2, 1, 3})); }

  void refusesShapesPastTheLimits() {
    QVERIFY_THROWS_EXCEPTION(Error, Shape(Ints(33, 1)));
    QVERIFY_THROWS_EXCEPTION(Error, (Shape{1 << 30, 0, 1 << 30}));
    QVERIFY_THROWS_EXCEPTION(Error, Shape{-2});
  }

  void packsNarrowAndWideIntegers() {
    const Tensor nibbles = make_constant(DataType::Int4, {3}, Numbers{-8, 7, 99});
    QCOMPARE(nibbles.data.bytes()[0], std::byte{0x78});
    QCOMPARE(stored_integers(nibbles), (Numbers{-8, 7, 7}));
    const Numbers wide{-(std::int64_t{1} << 46), 5};
    QCOMPARE(stored_integers(make_constant(DataType::Int48, {2}, wide)), wide);
  }

  void scalesFollowTheirAxis() {
    Tensor tensor = make_constant(DataType::Int8, {2, 3}, Numbers{1, 2, 3, 4, 5, 6});
    tensor.quantization = {{1, 10}, {0, 1}, 0};
    QCOMPARE(real_values(transposed(tensor, Ints{1, 0})), (std::vector<float>{1, 30, 2, 40, 3, 50}));
    QCOMPARE(real_values(gathered(tensor, 1, Ints{2, -1})), (std::vector<float>{3, 0, 50, 0}));
    QCOMPARE(reshaped(tensor, {1, 2, 3}).quantization.axis, 1);
    QVERIFY_THROWS_EXCEPTION(Error, reshaped(tensor, {3, 2}));
  }

  void expandsSparseRows() {
    Tensor tensor = make_ints({7, 8, 9});
    tensor.shape = {2, 3};
    tensor.sparsity =
        std::make_shared<Sparsity>(Sparsity{{0, 1}, {}, {{true, 2, {}, {}}, {false, 0, {0, 1, 3}, {2, 0, 1}}}});
    QCOMPARE(stored_integers(tensor), (Numbers{0, 0, 7, 8, 9, 0}));
  }

  void bothFormatsGiveTheSameView() {
    for (const Format format : {Format::Tflite, Format::Tosa}) {
      GraphBuilder builder(format);
      const Window window{.kernel = {3, 3}, .stride = {2, 2}, .mode = Window::Mode::Same};
      const TensorId y = test::add_layer(
          builder,
          {.form = Convolution::Form::Depthwise, .input = test::add_signal(builder, {1, 8, 7, 2}), .window = window},
          6);
      const Graph& graph = builder.graph();
      const Convolution view = as_convolution(graph, graph.producer(y)).value();
      QCOMPARE(graph[y].shape, (Shape{1, 4, 4, 6}));
      QCOMPARE(view.window.padding, (std::array<Margin, 2>{{{0, 1}, {1, 1}}}));
      QCOMPARE(view.output_channel_of(10), 4);
      QCOMPARE(view.input_channel_of(10), 1);
      QCOMPARE(macs_of(graph, *graph.producer(y)), 4 * 4 * 6 * 9);
    }
  }

  void aSliceReadsBackAsItWasBuilt() {
    GraphBuilder builder;
    const TensorId y = builder.emit(
        Slice{.input = test::add_signal(builder, {5, 6}), .begin = {4, 1}, .size = {3, 2}, .stride = {-2, 3}});
    const Slice view = as_slice(builder.graph(), builder.graph().producer(y)).value();
    QCOMPARE(view.begin, (Ints{4, 1}));
    QCOMPARE(view.size, (Ints{3, 2}));
    QCOMPARE(builder.graph()[y].shape, (Shape{3, 2}));
  }

  void anInconsistentOperatorIsSetAside() {
    GraphBuilder builder;
    const TensorId y = test::add_layer(builder, {.input = test::add_signal(builder, {1, 4, 4, 2})}, 3);
    Model model = builder.finish({y});
    auto graph = std::make_shared<Graph>(model.main());
    auto broken = std::make_shared<Operator>(*graph->producer(y));
    broken->attributes.set({"stride_w", 0});
    graph->put(broken);
    model.graphs = {graph};
    const Snapshot admitted = admit(model);
    QCOMPARE(admitted->main().producer(y)->kind, Kind::Doubtful);
    QCOMPARE(admitted->main().producer(y)->type_name(), "CONV_2D");
  }

  void refusesASubgraphThatCallsItself() {
    GraphBuilder builder;
    builder.add(Operator{.kind = Kind::CallOnce, .attributes = {{"init_subgraph_index", 0}}});
    QVERIFY_THROWS_EXCEPTION(Error, admit(builder.finish({})));
  }
};

PASSLENS_TEST(GraphTest)
#include "graph_test.moc"
