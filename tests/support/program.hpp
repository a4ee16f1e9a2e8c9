#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {

inline const std::string rangeline_program = RANGELINE_BINARY_DIR "/rangeline";

/// With this in its environment, PoCL compiles the kernels in a fifth of the time. It is for tests
/// of the kernel cache, which start from an empty one and do not care how fast the kernels run.
inline const std::string unoptimised_kernels =
    "POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable -Dalways_inline=noinline";

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal that killed it.
  std::string out;
  std::string err;
};

/// Starts a program that is found on PATH, and captures its output. The destructor kills the
/// program unless wait() has been called.
class Process {
 public:
  explicit Process(std::vector<std::string> words, const std::string& input_file = "/dev/null") {
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, input_file.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, (output_folder_ / "out").c_str(),
                                     O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, 2, (output_folder_ / "err").c_str(),
                                     O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawnp(&id_, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::runtime_error("cannot start " + words[0]);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (id_ == 0) return;
    signal(SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }

  void signal(int number) const {
    if (id_ != 0) ::kill(id_, number);
  }

  /// Stops the program with SIGSTOP, and waits until it has stopped. Send SIGCONT to resume it.
  void pause() const {
    signal(SIGSTOP);
    ::waitpid(id_, nullptr, WUNTRACED);
  }

  /// Waits until the stream "out" or "err" contains `text`. Returns false after two minutes.
  [[nodiscard]] bool await_output(const std::string& text, const char* stream = "out") const {
    for (int tries = 0; tries < 6000; ++tries) {
      if (content_of(output_folder_ / stream).find(text) != std::string::npos) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return false;
  }

  Outcome wait() {
    int status = 0;
    ::waitpid(id_, &status, 0);
    id_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            content_of(output_folder_ / "out"), content_of(output_folder_ / "err")};
  }

 private:
  TempFolder output_folder_;
  pid_t id_ = 0;
};

/// Runs the rangeline program from the build folder, and waits for it to exit.
inline Outcome run_rangeline(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), rangeline_program);
  return Process(arguments).wait();
}

}  // namespace rangeline::testing
