#include "tests/support/test.h"

#include <cstdio>
#include <map>
#include <memory>
#include <string>

namespace passlens::test {
namespace {

std::map<std::string, QObject* (*)()>& test_classes() {
  static std::map<std::string, QObject* (*)()> classes;
  return classes;
}

}  // namespace

TestRegistration::TestRegistration(const char* name, QObject* (*make)()) {
  test_classes()[name] = make;
}

int run_tests(int argc, char** argv) {
  const bool narrowed = argc > 1 && argv[1][0] != '-';
  if (narrowed && !test_classes().contains(argv[1])) {
    std::fprintf(stderr, "There is no test class %s.\n", argv[1]);
    return 1;
  }
  int failures = 0;
  for (const auto& [name, make] : test_classes()) {
    if (narrowed && name != argv[1]) continue;
    const std::unique_ptr<QObject> test(make());
    failures += narrowed ? QTest::qExec(test.get(), argc - 1, argv + 1) : QTest::qExec(test.get(), argc, argv);
  }
  return failures == 0 ? 0 : 1;
}

}  // namespace passlens::test
