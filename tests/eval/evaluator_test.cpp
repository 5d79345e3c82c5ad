#include "eval/evaluator.h"

#include <cmath>
#include <set>

#include "eval/agreement.h"
#include "eval/inputs.h"
#include "eval/npy.h"
#include "ir/builder.h"
#include "ir/values.h"
#include "tests/support/files.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

using Floats = std::vector<float>;

Tensor floats(const Floats& values) {
  return make_constant(DataType::Float32, {static_cast<int>(values.size())}, values);
}

Floats run(eval::Evaluator& evaluator, const Floats& input) {
  return real_values(evaluator.run(std::vector{floats(input)}).at(0));
}

/// Applies each operator in turn, with its constant as the second operand, to an input of any length.
Model chain(const std::vector<std::pair<Kind, float>>& steps) {
  GraphBuilder builder;
  TensorId last = builder.add_input("x", Shape{1}.with(0, 1, true));
  for (const auto& [kind, operand] : steps) {
    last = builder.emit(Operator{.kind = kind, .inputs = {last, builder.add(floats({operand}))}});
    if (kind == Kind::Less) last = builder.quantize_as(last, DataType::Bool, {});
  }
  return builder.finish({last});
}

/// while (x < 100) x *= factor
Model loop(float factor) {
  auto main = std::make_shared<Graph>();
  main->inputs = {main->add(Tensor{.shape = {1}})};
  main->set_outputs({main->add(Tensor{.shape = {1}})});
  main->add(
      Operator{.kind = Kind::While,
               .inputs = main->inputs,
               .outputs = main->outputs(),
               .attributes = {{"body_subgraph_index", std::int64_t{2}}, {"cond_subgraph_index", std::int64_t{1}}}});
  return {.graphs = {main, chain({{Kind::Less, 100}}).graphs[0], chain({{Kind::Mul, factor}}).graphs[0]}};
}

std::string npy_file(std::string_view header, std::string_view data) {
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + std::string(header) +
         std::string(data);
}

}  // namespace

class EvaluatorTest : public QObject {
  Q_OBJECT

 private slots:
  void dynamicAxesTakeAnySizeAndTheObserverSeesEachStep() {
    const Model model = chain({{Kind::Add, 1}, {Kind::Mul, 2}});
    Floats seen;
    eval::Evaluator evaluator(
        model, {.observer = [&](const Operator&, const Tensor& value) { seen.push_back(real_values(value)[0]); }});
    QCOMPARE(run(evaluator, {1, 2, 3}), (Floats{4, 6, 8}));
    QCOMPARE(seen, (Floats{2, 4}));
  }

  void loopsEndOrMeetTheLimit() {
    const Model model = loop(3);
    eval::Evaluator evaluator(model, {.work_limit = 10'000'000});
    QVERIFY_THROWS_EXCEPTION(eval::Unsupported, run(evaluator, {-1}));
    QCOMPARE(run(evaluator, {2}), Floats{162});
  }

  void aRunCanBeCancelled() {
    const Model model = chain({{Kind::Add, 1}, {Kind::Mul, 2}});
    const Progress progress;
    eval::Evaluator evaluator(
        model, {.progress = progress, .observer = [&](const Operator&, const Tensor&) { progress.cancel(); }});
    QVERIFY_THROWS_EXCEPTION(Cancelled, run(evaluator, {1}));
  }

  void onlyLiveTensorsCountAgainstTheMemoryLimit() {
    const Model model = chain(std::vector(50, std::pair(Kind::Add, 1.0F)));
    eval::Evaluator evaluator(model, {.byte_limit = 16'000});
    QCOMPARE(run(evaluator, Floats(1000)), Floats(1000, 50));
    PASSLENS_FAILS_WITH("of memory", run(evaluator, Floats(3000)));
  }

  void variablesLastFromCallToCall() {
    GraphBuilder builder;
    const TensorId input = builder.add_input("x", {1, 1});
    const TensorId one = test::add_floats(builder, {1, 1}, {1});
    const TensorId state = builder.add(Tensor{.shape = {1, 1}, .is_variable = true});
    const Model model = builder.finish({builder.emit(
        Operator{.kind = Kind::Rnn, .inputs = {input, one, one, test::add_floats(builder, {1}, {0}), state}})});
    eval::Evaluator evaluator(model);
    const std::vector inputs{reshaped(floats({5}), {1, 1})};
    QCOMPARE(real_values(evaluator.run(inputs).at(0)), Floats{5});
    QCOMPARE(real_values(evaluator.run(inputs).at(0)), Floats{10});
  }

  void seededValuesRepeatAndCoverEveryLevel() {
    const Tensor input{.type = DataType::Int8, .shape = {3, 100}};
    const std::vector<std::int64_t> levels = stored_integers(eval::seeded_value(input, 0));
    QCOMPARE(std::set(levels.begin(), levels.end()).size(), 256);
    QCOMPARE(stored_integers(eval::seeded_value(input, 0)), levels);
    QVERIFY(stored_integers(eval::seeded_value(input, 1)) != levels);
  }

  void differencesTreatNanAsAValue() {
    const eval::Difference near = eval::difference(floats({NAN, INFINITY, -4}), floats({NAN, INFINITY, -3.5F}));
    QVERIFY(!near.identical && near.largest == 0.5 && near.magnitude == 4);
    QVERIFY(eval::difference(floats({NAN}), floats({NAN})).identical);
    QVERIFY(std::isinf(eval::difference(floats({NAN, 1}), floats({1, 2})).largest));
    QVERIFY(std::isinf(eval::difference(floats({1}), floats({1, 1})).largest));
  }

  void agreementNamesWhereModelsPart() {
    const Model model = chain({{Kind::Add, 1}, {Kind::Mul, 2}, {Kind::Sub, 3}});
    QVERIFY(eval::measure_agreement(model, chain({{Kind::Mul, 2}, {Kind::Sub, 1}})).holds());
    const Model other = chain({{Kind::Add, 1}, {Kind::Mul, 2.1F}, {Kind::Sub, 3}});
    const eval::Agreement agreement = eval::measure_agreement(model, other);
    QVERIFY(!agreement.holds());
    QVERIFY(agreement.parting_operator.starts_with("MUL"));
    QVERIFY(eval::measure_agreement(model, other, {.tolerance = 0.5}).holds());
  }

  void givenValuesAreFittedOrRefused() {
    const Tensor input{
        .name = "x", .type = DataType::Int8, .shape = {1, 2}, .quantization = Quantization::uniform(0.5F, 1)};
    QCOMPARE(stored_integers(eval::fitted(floats({1, -2}), input)), (std::vector<std::int64_t>{3, -3}));
    QCOMPARE(stored_integers(eval::fitted(make_ints({1, -2}), input)), (std::vector<std::int64_t>{1, -2}));
    PASSLENS_FAILS_WITH("cannot hold 200", eval::fitted(make_ints({1, 200}), input));
    PASSLENS_FAILS_WITH("has shape 1x2, not 3", eval::fitted(floats({1, 2, 3}), input));
  }

  void npyFilesComeInEveryOrder() {
    const std::string written = eval::npy_bytes(floats({1, 2}));
    QVERIFY(written.substr(10).starts_with("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"));
    QCOMPARE(written.size(), 128 + 8);
    QCOMPARE(real_values(eval::parse_npy(written)), (Floats{1, 2}));
    const std::string_view header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2)}";
    QCOMPARE(real_values(eval::parse_npy(npy_file(header, {"\0\1\0\2\0\3\1\0", 8}))), (Floats{1, 3, 2, 256}));
    PASSLENS_FAILS_WITH("3 bytes of data, not 8", eval::parse_npy(npy_file(header, "abc")));
    PASSLENS_FAILS_WITH("not a plain number", eval::parse_npy(npy_file("{'descr': '|O'}", "")));
    PASSLENS_FAILS_WITH("not a .npy file", eval::parse_npy("1, 2, 3"));
  }
};

PASSLENS_TEST(EvaluatorTest)
#include "evaluator_test.moc"
