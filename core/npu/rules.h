// What an Ethos-U accepts, as tables of rules.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"
#include "npu/target.h"

namespace passlens::npu {

/// An operator under test.
struct Subject {
  const Graph& graph;
  const Operator& op;
  /// Its data inputs, then its outputs.
  std::vector<const Tensor*> data;
  bool on_u85 = false;

  const Tensor& input() const { return *data.front(); }
  const Tensor& output() const { return *data.back(); }
};

/// The U65 accepts what the U55 does.
enum class Npus : std::uint8_t { All, U55, U85 };

struct Rule {
  Npus npus = Npus::All;
  /// Empty for every kind but those in `except`.
  std::vector<Kind> kinds;
  std::string_view text;
  /// What breaks the rule; empty if nothing does.
  std::string (*offence)(const Subject& subject) = nullptr;
  std::string_view fix{};
  std::vector<Kind> except{};
  /// Vela does not fall back on the CPU for this, but fails.
  bool stops_vela = false;
};

/// The kinds that the NPU can run at all.
bool has_kernel(Kind kind, bool on_u85);
/// In the order in which they are tried. A rule may rely on those before it.
std::span<const Rule> tflite_rules();
std::span<const Rule> tosa_rules();

/// Checks that both formats share.
namespace checks {

/// The first data tensor that `is_wrong`, with its type.
std::string type_where(const Subject& subject, bool (*is_wrong)(DataType));
std::string no_view(const Subject& subject);
std::string weight_sum(const Subject& subject);
std::string pool_size(const Subject& subject);
std::string padded_average_size(const Subject& subject);
std::string stride(const Subject& subject);
std::string transposed_stride(const Subject& subject);
std::string arg_max_axis(const Subject& subject);
std::string arg_max_depth(const Subject& subject);
std::string wide_transpose(const Subject& subject);
std::string large_transpose(const Subject& subject);
std::string resize_factor(const Subject& subject);
std::string narrow_matmul(const Subject& subject);

}  // namespace checks
}  // namespace passlens::npu
