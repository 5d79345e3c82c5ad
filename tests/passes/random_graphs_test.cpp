// Random graphs in both formats, through random orders of every registered pass.

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "rewrite/export.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

/// Grows a graph of rank-four tensors, mostly as a chain, out of the pieces that passes look for.
class RandomNet {
 public:
  RandomNet(Format format, DataType type, unsigned seed) : net_(format, type), random_(seed) {
    values_ = {net_.input({1, 4 + pick(5), 4 + pick(5), 1 + pick(4)})};
  }

  Model build() {
    for (int count = 4 + pick(10); count > 0; --count)
      values_.push_back(grow(pick(6) == 0 ? any_value() : values_.back()));
    TensorIds outputs{values_.back()};
    if (const TensorId extra = any_value(); pick(3) == 0 && extra != outputs.front() && extra != values_.front()) {
      outputs.push_back(extra);
    }
    return net_.finish(outputs);
  }

 private:
  using Form = Arithmetic::Form;

  int pick(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[pick(static_cast<int>(choices.size()))];
  }
  TensorId any_value() { return values_[static_cast<std::size_t>(pick(static_cast<int>(values_.size())))]; }
  bool is_tosa() const { return net_.format() == Format::Tosa; }
  Activation activation() {
    return is_tosa() || pick(4) != 0 ? Activation::None : one_of({Activation::Relu, Activation::Relu6});
  }

  /// Another tensor of the same shape, or else the same one.
  TensorId partner(TensorId x) {
    const TensorId other = any_value();
    return net_[other].shape == net_[x].shape ? other : x;
  }

  TensorId operand(const Shape& shape) {
    Shape sizes{1, 1, 1, 1};
    if (const int axis = one_of({0, 2, 3, 3}); axis != 0) sizes = sizes.with(axis, shape[axis]);
    std::vector<float> values(static_cast<std::size_t>(sizes.elements()));
    for (float& value : values) value = one_of({-1.0F, 0.0F, 0.25F, 0.7F, 1.0F, 2.0F});
    return net_.constant(sizes, values);
  }

  Window window(const Shape& shape) {
    Window result{.mode = one_of({Window::Mode::Valid, Window::Mode::Same})};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      result.kernel[axis] = 1 + pick(std::min(3, shape.sizes()[axis + 1]));
      // TOSA wants strides that divide exactly.
      result.stride[axis] = !is_tosa() && pick(4) == 0 ? 2 : 1;
    }
    return result;
  }

  TensorId arithmetic(TensorId x) {
    const bool is_narrow_tosa = is_tosa() && is_integer(net_[x].type);
    const Form form =
        is_narrow_tosa ? Form::Maximum : one_of({Form::Add, Form::Mul, Form::Add, Form::Mul, Form::Sub, Form::Maximum});
    TensorId other = pick(4) == 0 ? partner(x) : operand(net_[x].shape);
    if (pick(3) == 0) std::swap(x, other);
    return net_.math(form, x, other, form == Form::Maximum ? Activation::None : activation());
  }

  TensorId layer(TensorId x) {
    using Layer = Convolution::Form;
    const Shape shape = net_[x].shape;
    const Layer form = one_of({Layer::Plain, Layer::Plain, Layer::Depthwise, Layer::Transposed});
    const Window kernel = window(shape);
    return net_.layer(x, form, kernel, form == Layer::Depthwise ? shape[3] * (1 + pick(2)) : 1 + pick(5));
  }

  TensorId pool(TensorId x) {
    const Pool::Form form = one_of({Pool::Form::Max, Pool::Form::Average});
    return net_.pool(x, form, window(net_[x].shape));
  }

  TensorId padded(TensorId x) {
    const Margin rows{pick(2), pick(3)};
    const Margin columns{pick(3), pick(2)};
    return net_.pad(x, rows, columns, pick(6) == 0 ? std::optional(-128.0) : std::nullopt);
  }

  TensorId joined(TensorId x) {
    const int axis = 1 + pick(3);
    if (pick(4) == 0) return net_.concat({x}, axis);
    return net_.concat({x, pick(2) == 0 ? partner(x) : net_.constant(net_[x].shape.with(axis, 1), {0})}, axis);
  }

  TensorId sliced(TensorId x) {
    Slice slice{.input = x, .begin = Ints(4), .size = net_[x].shape.sizes()};
    const std::size_t axis = 1 + static_cast<std::size_t>(pick(3));
    slice.begin[axis] = pick(slice.size[axis]);
    slice.size[axis] -= slice.begin[axis];
    return net_.emit(slice);
  }

  TensorId grow(TensorId x) {
    const Shape shape = net_[x].shape;
    switch (pick(14)) {
      case 0:
      case 1: return layer(x);
      case 2: return pick(2) == 0 ? layer(padded(x)) : pool(padded(x));
      case 3: return pool(x);
      case 4: return padded(x);
      case 5: return net_.clamp(x, *bounds_of(one_of({Activation::Relu, Activation::Relu, Activation::Relu6})));
      case 6: return joined(x);
      case 7: return sliced(x);
      case 8: return net_.reshape(x, shape.permuted(one_of({Ints{0, 1, 2, 3}, Ints{0, 2, 1, 3}})));
      case 9:
      case 10:
        return net_.emit(
            Permutation{.input = x, .order = one_of({Ints{0, 3, 1, 2}, Ints{0, 2, 3, 1}, Ints{0, 1, 3, 2}})});
      default: return arithmetic(x);
    }
  }

  Net net_;
  std::mt19937 random_;
  TensorIds values_;
};

std::string random_order(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::string> names;
  for (const Pass* pass : all_passes()) {
    // Inserting at random is a shuffle that is the same in every standard library.
    names.insert(names.begin() + static_cast<std::ptrdiff_t>(random() % (names.size() + 1)), pass->name);
  }
  return joined(names, ",");
}

bool moves_values(const History& history) {
  return std::any_of(history.steps.begin(), history.steps.end(), [](const auto& step) {
    const auto is_lossy = [](const Rewrite& rewrite) { return rewrite.exactness == Exactness::Lossy; };
    return std::any_of(step->rewrites.begin(), step->rewrites.end(), is_lossy);
  });
}

}  // namespace

class RandomGraphsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void outputs_survive_any_order_data() {
    QTest::addColumn<bool>("is_tosa");
    QTest::addColumn<bool>("is_float");
    QTest::addRow("float32") << false << true;
    QTest::addRow("int8") << false << false;
    QTest::addRow("TOSA float32") << true << true;
    QTest::addRow("TOSA int8") << true << false;
  }

  /// PASSLENS_SEEDS asks for a longer run.
  void outputs_survive_any_order() {
    QFETCH(bool, is_tosa);
    QFETCH(bool, is_float);
    const auto seeds = static_cast<unsigned>(std::max(qEnvironmentVariableIntValue("PASSLENS_SEEDS"), 60));
    std::set<std::string> fired;
    std::vector<std::string> faults;
    for (unsigned seed = 0; seed < seeds && faults.size() < 8; ++seed) {
      try {
        const Model model =
            RandomNet(is_tosa ? Format::Tosa : Format::Tflite, is_float ? DataType::Float32 : DataType::Int8, seed)
                .build();
        const History history = run(model, random_order(seed));
        if (!moves_values(history) && !same_outputs(model, *history.last().model)) fail("the last step differs");
        const int last = static_cast<int>(history.steps.size()) - 1;
        if (!same_outputs(model, *without_lowering(history, last).last().model)) fail("the export differs");
        for (const auto& step : history.steps) {
          if (!step->rewrites.empty()) fired.insert(step->name());
        }
      } catch (const Error& error) {
        faults.push_back(fmt::format("seed {}: {}", seed, error.what()));
      }
    }
    QVERIFY2(faults.empty(), joined(faults, "\n").c_str());
    QVERIFY2(fired.size() >= 15, joined(std::vector(fired.begin(), fired.end())).c_str());
  }
};

PASSLENS_TEST(RandomGraphsTest)

}  // namespace passlens::test

#include "random_graphs_test.moc"
