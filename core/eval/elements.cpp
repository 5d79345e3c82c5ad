#include "eval/elements.h"

#include <algorithm>
#include <cstring>

namespace passlens::eval {
namespace {

bool is_packed(DataType type) {
  return is_integer(type) && bits_of(type) < 8;
}

std::size_t width_of(const Call& call) {
  const DataType type = call.output().type;
  if (is_packed(type)) return sizeof(std::int32_t);
  if (bits_of(type) == 0 || bits_of(type) % 8 != 0) call.refuse_types();
  return bits_of(type) / 8;
}

Elements elements_of(const Call& call, const Tensor& value) {
  if (!is_packed(value.type)) return {bytes_of(value), width_of(call)};
  const Array<const std::int32_t> wide = decode<std::int32_t>(call.budget(), value);
  return {{wide.owner(), reinterpret_cast<const std::byte*>(wide.data()), wide.size_bytes()}, width_of(call)};
}

}  // namespace

Elements read_elements(const Call& call, std::size_t index) {
  if (call.input(index).type != call.output().type) call.refuse_types();
  return elements_of(call, call.input(index));
}

MutableElements make_elements(const Call& call, std::int64_t count) {
  const std::size_t width = width_of(call);
  return {call.make<std::byte>(count * static_cast<std::int64_t>(width)), width};
}

void write_elements(Call& call, const MutableElements& elements, std::size_t output) {
  const Array<std::byte>& bytes = elements.bytes;
  if (call.output(output).type != call.output().type) call.refuse_types();
  if (is_packed(call.output().type)) {
    call.write(Array<std::int32_t>(bytes.owner(), reinterpret_cast<std::int32_t*>(bytes.data()),
                                   bytes.size() / elements.width),
               output);
  } else {
    call.write(Constant(bytes.owner(), bytes), output);
  }
}

void write_walk(Call& call, const Elements& from, const Walk& walk, std::int64_t first, std::size_t output) {
  const MutableElements to = make_elements(call, call.elements(output));
  if (!to.bytes.empty()) gather_strided(to.at(0), from.at(first), walk, from.width);
  write_elements(call, to, output);
}

void copy_elements(const MutableElements& to, std::int64_t to_index, const Elements& from, std::int64_t from_index,
                   std::int64_t count) {
  if (count > 0) std::memcpy(to.at(to_index), from.at(from_index), count * to.width);
}

MutableElements filled_elements(const Call& call, std::int64_t count, const Elements& value) {
  MutableElements elements = make_elements(call, count);
  copy_elements(elements, 0, value, 0, std::min<std::int64_t>(count, 1));
  for (std::int64_t done = 1; done < count; done *= 2) {
    copy_elements(elements, done, {elements.bytes, elements.width}, 0, std::min(done, count - done));
  }
  return elements;
}

Elements zero_element(const Call& call) {
  const Tensor& output = call.output();
  if (!output.is_quantized()) {
    const MutableElements zero = make_elements(call, 1);
    std::ranges::fill(zero.bytes, std::byte());
    return {zero.bytes, zero.width};
  }
  const auto zero_point = call.make<std::int64_t>(1);
  zero_point[0] = output.quantization.zero_point();
  return elements_of(call, {.type = output.type, .data = encode<std::int64_t>(call.budget(), zero_point, output.type)});
}

void write_picked(Call& call, std::span<const std::vector<std::int64_t>> indices) {
  const Shape& shape = call.shape();
  const Elements from = read_elements(call);
  const MutableElements to = make_elements(call, call.elements());
  const std::vector<std::int64_t> strides = strides_of(shape);
  const std::int64_t run = size_between(shape, static_cast<int>(indices.size()), shape.rank());
  std::int64_t written = 0;
  const auto visit = [&](const auto& self, std::size_t axis, std::int64_t offset) -> void {
    if (axis == indices.size()) {
      copy_elements(to, written, from, offset, run);
      written += run;
      return;
    }
    for (const std::int64_t index : indices[axis]) self(self, axis + 1, offset + index * strides[axis]);
  };
  visit(visit, 0, 0);
  write_elements(call, to);
}

std::int64_t size_between(const Shape& shape, int first, int end) {
  return Shape(Ints(shape.sizes().begin() + first, shape.sizes().begin() + end)).elements();
}

}  // namespace passlens::eval
