#include "cut/cut.h"

#include <map>
#include <random>

#include "eval/evaluator.h"
#include "formats/model_file.h"
#include "samples/samples.h"
#include "tests/support/files.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

TensorId unary(GraphBuilder& builder, Kind kind, TensorId x) {
  return builder.emit(Operator{.kind = kind, .inputs = {x}});
}

std::shared_ptr<const Graph> graph_of(Kind kind) {
  GraphBuilder builder;
  return builder.finish({unary(builder, kind, test::add_signal(builder, {4}))}).graphs.front();
}

TensorId handle(GraphBuilder& builder, const std::string& name) {
  const TensorId id = builder.add(Tensor{.type = DataType::Resource});
  return builder.emit(Operator{.kind = Kind::VarHandle, .outputs = {id}, .attributes = {{"shared_name", name}}});
}

/// Adds the variable to x, and stores the sum in it through a second handle.
TensorId accumulate(GraphBuilder& builder, TensorId x, const std::string& name) {
  const TensorId earlier = builder.emit(Operator{
      .kind = Kind::ReadVariable, .inputs = {handle(builder, name)}, .outputs = {builder.add_like(x, {4}, name)}});
  const TensorId sum = builder.emit(Arithmetic{.left = x, .right = earlier});
  builder.add(Operator{.kind = Kind::AssignVariable, .inputs = {handle(builder, name), sum}});
  return sum;
}

std::map<TensorId, Tensor> every_value(const Model& model) {
  const TensorId input = model.main().inputs.front();
  std::map<TensorId, Tensor> values{{input, eval::seeded_value(model.main()[input], 1)}};
  const auto keep = [&](const Operator& op, const Tensor& value) { values[op.output()] = value; };
  eval::Evaluator(model, {.observer = keep}).run(std::vector{values.at(input)});
  return values;
}

}  // namespace

class CutTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void any_selection_gives_the_values_of_the_whole_data() {
    QTest::addColumn<QString>("sample");
    for (const samples::Sample& sample : samples::all()) QTest::newRow(sample.name.data()) << sample.name.data();
  }
  void any_selection_gives_the_values_of_the_whole() {
    QFETCH(QString, sample);
    const Model model = samples::find(sample.toStdString()).make();
    const std::map<TensorId, Tensor> values = every_value(model);
    std::mt19937 random(1);
    for (unsigned trial = 0; trial < 6; ++trial) {
      OperatorIds chosen;
      for (const Operator* op : model.main().operators()) {
        if (random() % 7 <= trial) chosen.push_back(op->id);
      }
      const cut::Boundary boundary = cut::boundary_of(model, 0, chosen);
      const Snapshot part = parse_model(serialize_model(cut::extract(model, boundary).model));
      QCOMPARE(part->operator_count(), std::ssize(chosen));
      std::vector<Tensor> inputs;
      for (const TensorId id : boundary.inputs) inputs.push_back(values.at(id));
      const std::vector<Tensor> outputs = eval::Evaluator(*part).run(inputs);
      QCOMPARE(outputs.size(), boundary.outputs.size());
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        QVERIFY(eval::difference(values.at(boundary.outputs[index]), outputs[index]).identical);
      }
    }
  }

  void the_signature_follows_the_cut() {
    const Model model = samples::find("int8").make();
    const TensorId features = cut::find_tensor(model.main(), "head/pool");
    const Model part = cut::extract(model, {.outputs = {features}}).model;
    QVERIFY(part.interface_changed);
    QVERIFY(part.signatures.at(0).inputs == model.signatures.at(0).inputs);
    QVERIFY(part.signatures.at(0).outputs == (std::vector<Signature::Port>{{"head/pool", features}}));
    QVERIFY(!cut::extract(model, {}).model.interface_changed);
  }

  void one_result_of_a_split_becomes_an_input() {
    GraphBuilder builder;
    const TensorId x = test::add_signal(builder, {4});
    const TensorIds halves{builder.add_like(x, {2}, "/0"), builder.add_like(x, {2}, "/1")};
    builder.add(Operator{.kind = Kind::Split,
                         .inputs = {builder.add_indices({0}, "axis"), x},
                         .outputs = halves,
                         .attributes = {{"num_splits", 2}}});
    const Model model = builder.finish({builder.emit(Arithmetic{.left = halves[0], .right = halves[1]})});
    const cut::Part part = cut::extract(model, {.inputs = {halves[1]}});
    QVERIFY(part.model.main().inputs == TensorIds({halves[1], x}));
    QVERIFY(!part.model.main().producer(halves[1]));
    QCOMPARE(part.messages.size(), 1);
  }

  void state_comes_along_with_what_sets_it() {
    GraphBuilder setup;
    setup.add(Operator{.kind = Kind::AssignVariable, .inputs = {handle(setup, "a"), test::add_random(setup, {4})}});
    GraphBuilder builder;
    builder.add(Operator{.kind = Kind::CallOnce, .attributes = {{"init_subgraph_index", 1}}});
    const TensorId first = accumulate(builder, test::add_signal(builder, {4}), "a");
    const TensorId second = accumulate(builder, first, "b");
    Model model = builder.finish({unary(builder, Kind::Abs, second)});
    model.graphs.push_back(setup.finish({}).graphs.front());

    const Model front = cut::extract(model, {.outputs = {first}}).model;
    QCOMPARE(test::types_of(front), "CALL_ONCE VAR_HANDLE READ_VARIABLE ADD VAR_HANDLE ASSIGN_VARIABLE");
    QCOMPARE(front.graph_count(), 2);
    const Model back = cut::extract(model, {.inputs = {second}}).model;
    QCOMPARE(test::types_of(back), "ABS");
    QCOMPARE(back.graph_count(), 1);
  }

  void subgraphs_are_renumbered() {
    GraphBuilder builder;
    const TensorId flag = builder.add_input("flag", {1}, DataType::Bool);
    const auto branch = [&](TensorId x, int first) {
      return builder.emit(Operator{.kind = Kind::If,
                                   .inputs = {flag, x},
                                   .outputs = {builder.add_like(x, {4}, "/if")},
                                   .attributes = {{"then_subgraph_index", first + 1}, {"else_subgraph_index", first}}});
    };
    const TensorId middle = branch(test::add_signal(builder, {4}), 1);
    Model model = builder.finish({branch(middle, 3)});
    for (const Kind kind : {Kind::Abs, Kind::Neg, Kind::Sin, Kind::Cos}) model.graphs.push_back(graph_of(kind));

    const Snapshot part = parse_model(serialize_model(cut::extract(model, {.inputs = {middle}}).model));
    QCOMPARE(part->graph_count(), 3);
    const int taken = part->main().operators().front()->attributes.integer("then_subgraph_index");
    QCOMPARE(part->graph(taken).operators().front()->kind, Kind::Cos);
    QCOMPARE(test::types_of(cut::extract(model, {.subgraph = 2}).model), "NEG");
  }

  void says_why_it_cannot_cut() {
    const Model model = samples::find("int8").make();
    const auto named = [&](std::string_view name) { return TensorIds{cut::find_tensor(model.main(), name)}; };
    PASSLENS_FAILS_WITH("it is a constant", cut::extract(model, {.inputs = named("stem/conv.weight")}));
    PASSLENS_FAILS_WITH("no output depends on 'head/pool'",
                        cut::extract(model, {0, named("head/pool"), named("stem/conv")}));
    PASSLENS_FAILS_WITH("no operator lies between", cut::extract(model, {0, named("head/pool"), named("head/pool")}));
    PASSLENS_FAILS_WITH("did you mean 'head/pool'", named("head/pol"));
    PASSLENS_FAILS_WITH("no tensor 99999999999", named("99999999999"));
    PASSLENS_FAILS_WITH("no result", cut::boundary_of(model, 0, {}));
  }

  void finds_tensors_by_name_or_index() {
    GraphBuilder builder;
    for (const char* name : {"a,b", "0", "twin", "twin"}) builder.add_input(name, {1});
    const std::vector<std::string> words{"a", "b", "0", "#0", "3"};
    QVERIFY(cut::find_tensors(builder.graph(), words) ==
            TensorIds({TensorId{0}, TensorId{1}, TensorId{0}, TensorId{3}}));
    PASSLENS_FAILS_WITH("give an index", cut::find_tensor(builder.graph(), "twin"));
  }
};

PASSLENS_TEST(CutTest)
#include "cut_test.moc"
