#include <algorithm>
#include <cmath>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "rewrite/export.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

const Context kAllowed{.allow_interface = true};
const Quantization kScale = Quantization::uniform(0.02F, 5);

TensorId quantized(GraphBuilder& builder, TensorId x) {
  return builder.quantize_as(builder.emit(Operator{.kind = Kind::Quantize, .inputs = {x}}), DataType::Int8, kScale);
}

TensorId dequantized(GraphBuilder& builder, TensorId x) {
  return builder.quantize_as(builder.emit(Operator{.kind = Kind::Dequantize, .inputs = {x}}), DataType::Float32, {});
}

TensorId handle(GraphBuilder& builder) {
  return builder.emit(Operator{.kind = Kind::VarHandle,
                               .outputs = {builder.add(Tensor{.type = DataType::Resource})},
                               .attributes = {{"shared_name", std::string("history")}}});
}

/// A convolution over its input and the last two, which a float variable remembers.
Model streaming(const std::vector<float>& start, bool also_read_as_floats = false) {
  const Shape state{1, 2, 1, 1};
  GraphBuilder first;
  first.add(Operator{.kind = Kind::AssignVariable, .inputs = {handle(first), test::add_floats(first, state, start)}});

  GraphBuilder builder;
  const TensorId x = builder.add_input("x", {1, 1, 1, 1}, DataType::Int8, kScale);
  builder.add(Operator{.kind = Kind::CallOnce, .attributes = {{"init_subgraph_index", 1}}});
  const TensorId variable = handle(builder);
  const TensorId old = builder.emit(
      Operator{.kind = Kind::ReadVariable, .inputs = {variable}, .outputs = {builder.add(Tensor{.shape = state})}});
  const TensorId frames =
      quantized(builder, builder.emit(Concatenation{.inputs = {old, dequantized(builder, x)}, .axis = 1}));
  const TensorId kept = builder.emit(Slice{.input = frames, .begin = {0, 1, 0, 0}, .size = state.sizes()});
  builder.add(Operator{.kind = Kind::AssignVariable, .inputs = {variable, dequantized(builder, kept)}});
  TensorIds outputs{test::add_layer(builder, {.input = frames, .window = {.kernel = {3, 1}}}, 4)};
  if (also_read_as_floats) outputs.push_back(builder.emit(Operator{.kind = Kind::Tanh, .inputs = {old}}));
  Model model = builder.finish(outputs);
  model.graphs.push_back(first.finish({}).graphs.front());
  return model;
}

Tensor seeded(const Model& model, std::uint64_t seed = 1) {
  return eval::seeded_value(model.main()[model.main().inputs.front()], seed);
}

Tensor result_of(const Model& model, const Tensor& input) {
  return eval::Evaluator(model).run({&input, 1}).front();
}

}  // namespace

class InterfaceTest : public QObject {
  Q_OBJECT

 private slots:
  void integerEdgesGiveTheSameValuesByTheStatedFormulas() {
    GraphBuilder builder;
    const TensorId x = builder.add_input("image", {1, 6, 6, 2});
    Model model = builder.finish({builder.rename(
        dequantized(builder, test::add_layer(builder, {.input = quantized(builder, x)}, 3)), "scores")});
    model.signatures = {{"serve", 0, {{"in", x}}, {{"out", model.main().outputs()[0]}}}};
    QCOMPARE(test::run(model, "strip-float-edges").last().declined.size(), 2U);

    const Export exported = prepare_export(test::run(model, "strip-float-edges", kAllowed), 1);
    const Graph& graph = exported.model->main();
    QCOMPARE(test::types_of(*exported.model), "CONV_2D");
    QVERIFY(exported.messages.at(0).starts_with("Input 'image' is now int8 with scale 0.02, zero point 5"));
    QVERIFY(exported.messages.at(1).starts_with("Output 'scores' is now int8 with scale 0.04, zero point 5"));
    QVERIFY((exported.model->signatures[0].inputs == std::vector<Signature::Port>{{"in", graph.inputs[0]}}));
    QCOMPARE(graph[graph.outputs()[0]].name, "scores");

    std::vector<float> levels = real_values(seeded(model));
    for (float& value : levels) value = std::round(value / 0.02F) + 5;
    const auto stored =
        stored_integers(result_of(*exported.model, make_constant(DataType::Int8, {1, 6, 6, 2}, levels)));
    const std::vector<float> expected = real_values(result_of(model, seeded(model)));
    for (std::size_t i = 0; i < expected.size(); ++i) QCOMPARE(static_cast<float>(stored[i] - 5) * 0.04F, expected[i]);
  }

  void anInputThatIsAlsoUsedAsFloatsStays() {
    GraphBuilder builder;
    const TensorId x = builder.add_input("x", {8});
    const Model model =
        builder.finish({quantized(builder, x), builder.emit(Operator{.kind = Kind::Tanh, .inputs = {x}})});
    QVERIFY(test::run(model, "strip-float-edges,use-nhwc-inputs", kAllowed).last().model->main().operator_count() == 2);
  }

  void anNhwcInputGivesTheSameValues() {
    GraphBuilder builder;
    const Ints order{0, 2, 3, 1};
    const TensorId image = builder.emit(Permutation{.input = builder.add_input("image", {1, 3, 4, 5}), .order = order});
    const Model model = builder.finish({test::add_layer(builder, {.input = image}, 2)});
    const Snapshot changed = test::run(model, "use-nhwc-inputs", kAllowed).last().model;
    QCOMPARE(test::types_of(*changed), "CONV_2D");
    QVERIFY(result_of(*changed, transposed(seeded(model), order)).data == result_of(model, seeded(model)).data);
  }

  void theBatchIsFixedOnlyByLeaveOrForARuntimeThatCannotResize() {
    GraphBuilder builder;
    const Model model = builder.finish(
        {test::add_layer(builder, {.input = builder.add_input("x", Shape{1, 4, 4, 2}.with(0, 1, true))}, 3)});
    QVERIFY(test::run(model, "freeze-shapes").last().rewrites.empty());
    for (const Context& context : {kAllowed, Context{.runtime = Runtime::Micro}}) {
      const Snapshot frozen = test::run(model, "freeze-shapes", context).last().model;
      QCOMPARE(frozen->main()[frozen->main().outputs()[0]].shape, (Shape{1, 4, 4, 3}));
      QVERIFY(test::same_outputs(model, *frozen));
    }
  }

  void aShapeGivenAsAnInputIsFixed() {
    GraphBuilder builder;
    const TensorId y = test::add_layer(builder,
                                       {.form = Convolution::Form::Transposed,
                                        .input = test::add_signal(builder, {1, 2, 3, 2}),
                                        .window = {.kernel = {2, 2}, .stride = {2, 2}}},
                                       2);
    const Model fixed = builder.finish({y});
    Operator open = *builder.graph().producer(y);
    open.inputs[0] = builder.add_input("shape", {4}, DataType::Int32);
    auto graph = std::make_shared<Graph>(builder.graph());
    graph->put(std::make_shared<const Operator>(open));
    const Model model{.graphs = {graph}};
    QVERIFY(test::run(model, "freeze-shapes", {.runtime = Runtime::EthosU}).last().rewrites.empty());
    QVERIFY(test::same_outputs(fixed, *test::run(model, "freeze-shapes", kAllowed).last().model));
  }

  void explicitStateGivesTheSameStream() {
    const Model model = streaming({0.25F, -0.5F});
    const Export exported = prepare_export(test::run(model, "make-state-explicit", kAllowed), 1);
    QCOMPARE(exported.model->graph_count(), 1);
    QCOMPARE(test::types_of(*exported.model), "DEQUANTIZE CONCATENATION QUANTIZE SLICE DEQUANTIZE CONV_2D");
    QVERIFY(exported.messages.at(0).find(
                "input 1 and output 1: start it with the bytes of the metadata entry 'history_initial'") !=
            std::string::npos);

    Tensor state{.shape = {1, 2, 1, 1}, .data = exported.model->metadata.at(0).data};
    eval::Evaluator original(model);
    for (std::uint64_t call = 1; call <= 20; ++call) {
      const std::vector<Tensor> results = eval::Evaluator(*exported.model).run(std::vector{seeded(model, call), state});
      QVERIFY(results[0].data == original.run(std::vector{seeded(model, call)})[0].data);
      state = results[1];
    }
  }

  void stateThatIsOnlyRequantisedIsStoredAsIntegers() {
    const std::string passes = "move-data-as-integers,store-state-as-integers";
    const Export exported = prepare_export(test::run(streaming({0.25F, -0.5F}), passes), 2);
    QCOMPARE(test::types_of(*exported.model),
             "CALL_ONCE VAR_HANDLE READ_VARIABLE CONCATENATION SLICE ASSIGN_VARIABLE CONV_2D");
    QCOMPARE(exported.verdict.outcome, Verdict::Outcome::Identical);
    QVERIFY(test::run(streaming({0, 0}, true), passes).last().rewrites.empty());
  }
};

PASSLENS_TEST(InterfaceTest)
#include "interface_test.moc"
