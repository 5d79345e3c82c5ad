#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace passlens::passes {

/// The cheapest answers to yes-or-no questions, found as a minimum cut.
class Choices {
 public:
  explicit Choices(int count);

  /// Adds a cost that is paid once if any of the questions gets that answer.
  void charge_if_any(std::span<const int> questions, bool answer, std::int64_t cost);
  /// Of equally cheap answers, those with the fewest yeses.
  std::vector<bool> cheapest();

 private:
  struct Edge {
    std::size_t to = 0;
    std::int64_t room = 0;
  };

  void connect(std::size_t from, std::size_t to, std::int64_t capacity);
  /// Numbers nodes by their distance from the source. False if the sink is out of reach.
  bool find_levels();
  void saturate_shortest_paths();
  void push_along(std::vector<std::size_t>& path);

  std::size_t count_;
  std::size_t source_;
  std::size_t sink_;
  /// Edge n ^ 1 is the reverse of edge n.
  std::vector<Edge> edges_;
  std::vector<std::vector<std::size_t>> leaving_;
  std::vector<int> levels_;
};

}  // namespace passlens::passes
