#include <QCoreApplication>

#include "tests/support/test.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  return passlens::test::run_tests(argc, argv);
}
