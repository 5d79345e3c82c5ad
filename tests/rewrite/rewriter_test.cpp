#include "ir/describe.h"
#include "ir/values.h"
#include "ir/verifier.h"
#include "rewrite/export.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;
using Outcome = Verdict::Outcome;

namespace {

/// input -> TANH -> RELU -> NEG -> output
Model chain(const Shape& shape = {1, 8}) {
  GraphBuilder builder;
  TensorId x = test::add_signal(builder, shape);
  for (const Kind kind : {Kind::Tanh, Kind::Relu, Kind::Neg}) x = builder.emit(Operator{.kind = kind, .inputs = {x}});
  return builder.finish({x});
}

const Operator& second(const Rewriter& rewriter) {
  return *rewriter.graph().operators().at(1);
}

/// Bodies for the one test pass, which must be a plain function.
std::function<void(Rewriter&)> current_body;
const Pass kTestPass{"test-pass", "", [](Rewriter& rewriter) { current_body(rewriter); }};

History run(const Model& model, std::function<void(Rewriter&)> body, const Context& context = {}) {
  current_body = std::move(body);
  return run_passes(admit(model), {{{&kTestPass}}, context});
}

History edit_relu(const Model& model, const Claim& claim, const std::function<void(Edit&, const Operator&)>& body,
                  const Context& context = {}) {
  return run(
      model,
      [=](Rewriter& rewriter) {
        const Operator& relu = second(rewriter);
        rewriter.rewrite(relu, claim, [&](Edit& edit) { body(edit, relu); });
      },
      context);
}

void drop(Edit& edit, const Operator& op) {
  edit.forward(op.output(), op.input());
}

void as_maximum(Edit& edit, const Operator& relu) {
  edit.emit(Arithmetic{Arithmetic::Form::Maximum, relu.input(), test::add_floats(edit, {1}, {0}), relu.output()});
}

}  // namespace

class RewriterTest : public QObject {
  Q_OBJECT

 private slots:
  void aRightRewriteIsKeptWithItsOrigin() {
    const History history = edit_relu(chain(), {}, as_maximum);
    QCOMPARE(test::types_of(*history.last().model), "TANH MAXIMUM NEG");
    QCOMPARE(history.last().verdict().outcome, Outcome::Identical);
    QCOMPARE(history.last().model->main().operators()[1]->origins, Ints{1});
    QCOMPARE(test::types_of(*history.steps[0]->model), "TANH RELU NEG");
  }

  void aWrongRewriteIsCaughtAndRolledBack() {
    std::string after;
    const History history = run(chain(), [&](Rewriter& rewriter) {
      rewriter.rewrite(second(rewriter), {}, [&](Edit& edit) { drop(edit, second(rewriter)); });
      after = listing(rewriter.model());
    });
    QCOMPARE(history.last().rolled_back.size(), 1U);
    QCOMPARE(history.last().model, history.steps[0]->model);
    QCOMPARE(after, listing(chain()));
  }

  void aRewriteThatHoldsOnlyAtOneBatchIsCaught() {
    const History history = edit_relu(chain(Shape{1, 8}.with(0, 1, true)), {}, [](Edit& edit, const Operator& relu) {
      Operator pinned = relu;
      pinned.inputs = {edit.emit(ReshapeTo{relu.input(), {1, 8}})};
      edit.update(pinned);
    });
    QCOMPARE(history.last().rolled_back.size(), 1U);
  }

  void aFaultAtOneLevelOfAByteIsCaught() {
    GraphBuilder builder;
    const TensorId x = builder.add_input("x", {1}, DataType::Int8, Quantization::uniform(1, 0));
    const auto level = [&](int value) {
      return builder.add(with_stored_integers(builder.graph()[x], {1}, std::vector<std::int64_t>{value}));
    };
    const TensorId low = builder.emit(Arithmetic{Arithmetic::Form::Minimum, x, level(127)});
    const TensorId high = builder.emit(Arithmetic{Arithmetic::Form::Maximum, low, level(-127)});
    const History history =
        edit_relu(builder.finish({builder.emit(Operator{.kind = Kind::Abs, .inputs = {high}})}), {}, drop);
    QCOMPARE(history.last().rolled_back.size(), 1U);
  }

  void aDifferenceIsNotForgottenWhenTheWiderRegionCannotRun() {
    GraphBuilder builder;
    const TensorId x = test::add_signal(builder, {4});
    const TensorId y = builder.add_like(x, {4}, "/custom");
    builder.add(Operator{.kind = Kind::Custom, .inputs = {x}, .outputs = {y}, .custom_name = "Mystery"});
    const TensorId sum = builder.emit(Arithmetic{Arithmetic::Form::Add, x, y});
    const History history = edit_relu(builder.finish({sum}), {}, [](Edit& edit, const Operator& add) {
      Operator doubling = add;
      doubling.inputs[1] = add.input();
      edit.update(doubling);
    });
    QCOMPARE(history.last().model, history.steps[0]->model);
    QVERIFY(history.last().declined.at(0).reason.starts_with("its results differ"));
  }

  void equalNumbersAtAnotherScaleAreCaught() {
    GraphBuilder builder;
    const TensorId x = builder.emit(ReshapeTo{test::add_signal(builder, {2, 4}, DataType::Int8), {8}});
    const TensorId y = builder.add(Tensor{
        .name = "relabelled", .type = DataType::Int8, .shape = {8}, .quantization = Quantization::uniform(1, 0)});
    builder.emit(ReshapeTo{x, {8}, y});
    const TensorId reals = builder.add(Tensor{.name = "reals", .type = DataType::Float32, .shape = {8}});
    builder.add(Operator{.kind = Kind::Dequantize, .inputs = {y}, .outputs = {reals}});
    const History history = edit_relu(builder.finish({reals}), {}, drop);
    QCOMPARE(history.last().rolled_back.size(), 1U);
    QVERIFY(history.last().rolled_back[0].reason.ends_with("changes its type or scale"));
  }

  void aReaderLeftWithoutAWriterIsRolledBack() {
    const History history = edit_relu(chain(), {}, [](Edit& edit, const Operator& relu) {
      edit.remove(relu);
      edit.proved_by_structure();
    });
    QCOMPARE(history.last().rolled_back.size(), 1U);
  }

  void aBrokenModelStopsThePipeline() {
    const History history = edit_relu(chain(), {}, [](Edit& edit, const Operator&) {
      edit.model().signatures.push_back({"call", 0, {{"x", static_cast<TensorId>(99)}}, {}});
    });
    QVERIFY(history.failure.starts_with("test-pass stopped"));
    QCOMPARE(history.steps.size(), 1U);
  }

  void exportCatchesWhatAPassVouchedFor() {
    const History history = edit_relu(chain(), {}, [](Edit& edit, const Operator& relu) {
      drop(edit, relu);
      edit.proved_by_structure();
    });
    QCOMPARE(history.last().rewrites.size(), 1U);
    QVERIFY_THROWS_EXCEPTION(Error, prepare_export(history, 1));
  }

  void exportCatchesInputsChangedWithoutLeave() {
    const History history = edit_relu(chain(), {}, [](Edit& edit, const Operator& relu) {
      const TensorId input = edit.graph().inputs.front();
      edit.set_interface({input, edit.add_like(relu.input(), {1}, "/extra")}, edit.graph().outputs());
      edit.proved_by_structure();
    });
    QCOMPARE(history.last().rewrites.size(), 1U);
    QVERIFY_THROWS_EXCEPTION(Error, prepare_export(history, 1));
  }

  void exportCatchesAPlanThatOverwritesALiveValue() {
    GraphBuilder builder;
    const TensorId x = test::add_signal(builder, {1, 8});
    const TensorId y = builder.emit(Operator{.kind = Kind::Tanh, .inputs = {x}});
    const Model model = builder.finish({builder.emit(Arithmetic{Arithmetic::Form::Add, x, y})});
    const auto planned = [&](const Ints& offsets) {
      return edit_relu(model, {},
                       [=](Edit& edit, const Operator&) { edit.model().memory_plan = MemoryPlan{{offsets}}; });
    };
    QCOMPARE(prepare_export(planned({0, 32, 0}), 1).verdict.outcome, Outcome::Identical);
    QVERIFY_THROWS_EXCEPTION(Error, prepare_export(planned({0, 16, 64}), 1));
  }

  void aStalePlanIsDroppedWithAMessage() {
    Model model = chain();
    model.memory_plan = MemoryPlan{{{0, 32, 0, 32}}};
    const Export exported = prepare_export(edit_relu(model, {}, as_maximum), 1);
    QVERIFY(!exported.model->memory_plan);
    QVERIFY(exported.messages.at(0).find("memory plan") != std::string::npos);
    QVERIFY(exported.messages.at(1).find("MAXIMUM") != std::string::npos);
  }

  void aLoweringIsShownButNotExported() {
    const History history = edit_relu(chain(), {.stage = Stage::Lowering}, as_maximum);
    QCOMPARE(test::types_of(*history.last().model), "TANH MAXIMUM NEG");
    QCOMPARE(test::types_of(*prepare_export(history, 1).model), "TANH RELU NEG");
  }

  void aLossyRewriteNeedsLeave() {
    const Claim claim{.exactness = Exactness::Lossy, .gain = "one operator less"};
    QVERIFY(edit_relu(chain(), claim, drop).last().declined.at(0).reason.ends_with("--allow lossy; one operator less"));
    const History allowed = edit_relu(chain(), claim, drop, {.allow_lossy = true});
    QCOMPARE(test::types_of(*prepare_export(allowed, 1).model), "TANH NEG");
    QVERIFY(allowed.last().verdict().largest_difference > 0);
  }

  void whatCannotBeRunCountsAsUnchecked() {
    GraphBuilder builder;
    const TensorId x = test::add_signal(builder, {4});
    const TensorId y = builder.add_like(x, {4}, "/custom");
    builder.add(Operator{.kind = Kind::Custom, .inputs = {x}, .outputs = {y}, .custom_name = "Mystery"});
    const TensorId z = builder.emit(Operator{.kind = Kind::Relu, .inputs = {y}});
    const History history = edit_relu(builder.finish({z}), {}, [](Edit& edit, const Operator& relu) {
      edit.rely_on(*edit.graph().producer(relu.input()));
      as_maximum(edit, relu);
    });
    QCOMPARE(history.last().unchecked(), 1);
  }

  void onlyLaterStepsRunAgain() {
    const History first = edit_relu(chain(), {}, as_maximum);
    Recipe longer = first.recipe;
    longer.entries.push_back({&find_pass("Remove_Dead_Operators")});
    const History again = rerun_passes(first, longer);
    QCOMPARE(again.steps.at(1), first.steps.at(1));
    QCOMPARE(again.find_step("remove-dead-operators"), 2);
  }

  void cancellingEndsTheRun() {
    const Context context;
    context.progress.cancel();
    QVERIFY_THROWS_EXCEPTION(Cancelled, edit_relu(chain(), {}, as_maximum, context));
  }
};

PASSLENS_TEST(RewriterTest)
#include "rewriter_test.moc"
