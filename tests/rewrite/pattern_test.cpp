#include "rewrite/pattern.h"

#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {

using namespace pattern;
using enum Arithmetic::Form;

class PatternTest : public QObject {
  Q_OBJECT

  static std::optional<Match> match_at(const Net& net, TensorId result, const Pattern& pattern) {
    return match(net.graph(), *net.graph().producer(result), pattern);
  }

 private Q_SLOTS:
  void only_commutative_operands_swap() {
    for (const Format format : {Format::Tflite, Format::Tosa}) {
      Net net(format, DataType::Float32);
      const TensorId x = net.input();
      QCOMPARE(match_at(net, net.math(Mul, net.scalar(2), x), any("x") * constant(2)).value()["x"], x);
      QVERIFY(!match_at(net, net.math(Sub, net.scalar(2), x), any("x") - constant(2)));
      QVERIFY(!match_at(net, net.math(Mul, net.scalar(2.01F), x), any("x") * constant(2)));
    }
  }

  void a_repeated_name_is_one_tensor() {
    Net net(Format::Tflite, DataType::Float32);
    const TensorId x = net.input();
    const TensorId y = net.input();
    const Pattern pattern = (any("a") + any("b")) * any("a");
    // The first try binds "a" to x, and has to be undone.
    QCOMPARE(match_at(net, net.math(Mul, net.math(Add, x, y), y), pattern).value()["b"], x);
    QVERIFY(!match_at(net, net.math(Mul, net.math(Add, x, x), y), pattern));
  }

  void activations_are_never_overlooked() {
    Net net(Format::Tflite, DataType::Float32);
    const Pattern sum = any("x") + constant(3);
    const TensorId fused = net.math(Add, net.input(), net.scalar(3), Activation::Relu6);
    QVERIFY(!match_at(net, fused, sum));
    QVERIFY(match_at(net, fused, sum.activated()));
    QVERIFY(match_at(net, fused, clamped(sum, {0, 6})));
    QVERIFY(!match_at(net, net.clamp(fused, {0, 6}), clamped(sum, {0, 6})));
    QVERIFY(match_at(net, net.clamp(net.math(Add, net.input(), net.scalar(3)), {0, 6}), clamped(sum, {0, 6})));
  }

  void products_match_in_any_grouping() {
    Net net(Format::Tflite, DataType::Float32);
    const TensorIds factors{net.input(), net.scalar(2), net.scalar(5)};
    for (std::size_t last = 0; last < 3; ++last) {
      const TensorId inner = net.math(Mul, factors[(last + 1) % 3], factors[(last + 2) % 3]);
      const auto found =
          match_at(net, net.math(Mul, factors[last], inner), product({any("x"), constant(5), constant(2)}));
      QCOMPARE(found.value()["x"], factors[0]);
      QCOMPARE(found.value().operators().size(), 2U);
    }
  }
};

PASSLENS_TEST(PatternTest)

}  // namespace passlens::test

#include "pattern_test.moc"
