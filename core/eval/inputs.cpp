#include "eval/inputs.h"

#include <algorithm>
#include <exception>

#include "base/text.h"
#include "eval/evaluator.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

/// A multiple of 3, so that all inputs get the same kind of signal.
constexpr std::uint64_t kSeedStep = 3'000'009;

/// Of made-up inputs, as floats.
constexpr double kMostBytes = 1 << 29;

bool is_index(const Tensor& input) {
  return is_integer(input.type) && bits_of(input.type) >= 32 && !input.is_quantized();
}

bool has_open_size(const Tensor& input) {
  return input.shape.rank() > 1 && !input.shape.with(0, 1).is_static();
}

Shape fitted(const Shape& given, const Tensor& input) {
  Ints sizes = given.sizes();
  // People often leave out a batch of one.
  if (given.rank() + 1 == input.shape.rank()) sizes.insert(sizes.begin(), 1);
  if (!std::ranges::equal(sizes, input.shape.signature(),
                          [](int size, int wanted) { return wanted < 0 || size == wanted; })) {
    fail("input '{}' has shape {}, not {}", printable(input.name), input.shape.text(), given.text());
  }
  return Shape(sizes);
}

}  // namespace

std::vector<Tensor> seeded_inputs(const Graph& graph, std::uint64_t seed, const Guess& guess,
                                  const std::map<std::size_t, Tensor>& given) {
  std::vector<Tensor> values;
  double bytes = 0;
  for (const TensorId id : graph.inputs) {
    if (const auto found = given.find(values.size()); found != given.end()) {
      values.push_back(found->second);
      continue;
    }
    Tensor input = graph[id];
    for (int axis = 1; guess.size && axis < input.shape.rank(); ++axis) {
      if (input.shape.is_dynamic(axis)) input.shape = input.shape.with(axis, *guess.size);
    }
    bytes += static_cast<double>(input.shape.elements()) * sizeof(float);
    if (bytes > kMostBytes) throw Unsupported(fmt::format("input '{}' is too large to make up", printable(input.name)));
    if (guess.index && is_index(input)) {
      values.push_back(with_stored_integers(input, input.shape.frozen(),
                                            std::vector<std::int64_t>(input.shape.elements(), *guess.index)));
    } else {
      values.push_back(seeded_value(input, seed + kSeedStep * values.size()));
    }
  }
  return values;
}

void try_guesses(const Graph& graph, const std::function<void(const Guess&)>& attempt) {
  const auto any_input = [&](bool (*test)(const Tensor&)) {
    return std::ranges::any_of(graph.inputs, [&](TensorId id) { return test(graph[id]); });
  };
  std::vector<Guess> guesses(1);
  if (any_input(is_index)) guesses.insert(guesses.end(), {{.index = 1}, {.index = 0}});
  if (any_input(has_open_size)) guesses.push_back({.size = 64});
  std::exception_ptr first;
  for (const Guess& guess : guesses) {
    try {
      return attempt(guess);
    } catch (const Unsupported&) {
      throw;
    } catch (const Error&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

Tensor fitted(const Tensor& value, const Tensor& input) {
  const Shape shape = fitted(value.shape, input);
  if (value.type == input.type && (value.quantization.empty() || same_encoding(value, input))) {
    return {input.id, input.name, input.type, shape, input.quantization, value.data};
  }
  const bool takes_reals = is_float(input.type) || input.is_quantized();
  if (is_float(value.type) && !takes_reals) {
    fail("input '{}' takes {}, not {}", printable(input.name), name_of(input.type), name_of(value.type));
  }
  if (is_float(value.type) || is_float(input.type) || (takes_reals && value.is_quantized())) {
    return with_real_values(input, shape, real_values(value));
  }
  const std::vector<std::int64_t> numbers = stored_integers(value);
  const IntegerRange range = range_of(input.type);
  for (const std::int64_t number : numbers) {
    if (number < range.lowest || number > range.highest) {
      fail("input '{}' takes {}, which cannot hold {}", printable(input.name), name_of(input.type), number);
    }
  }
  return with_stored_integers(input, shape, numbers);
}

}  // namespace passlens::eval
