// The main() of every GoogleTest program. It sets PoCL up as the rangeline program does.
#include <gmock/gmock.h>

#include "core/startup/pocl_environment.hpp"

int main(int argc, char** argv) {
  rangeline::set_pocl_environment();
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
