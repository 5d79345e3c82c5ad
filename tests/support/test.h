#pragma once

#include <QtTest/qtest.h>

#include <QObject>

namespace passlens::test {

/// Adds a test class to its executable, which runs them all or the one named by its first argument.
class TestRegistration {
 public:
  TestRegistration(const char* name, QObject* (*make)());
};

int run_tests(int argc, char** argv);

}  // namespace passlens::test

#define PASSLENS_TEST(Class) \
  const passlens::test::TestRegistration k##Class(#Class, []() -> QObject* { return new Class; }); /* NOLINT */
