#pragma once

#include <atomic>
#include <cstring>
#include <deque>
#include <thread>

#include "tests/strobe/turn_frames.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/fake_ciclop.hpp"

namespace rangeline::testing {

/// A webcam that films a FakeCiclop's lasers, about 200 times a second. The first bytes of each
/// frame hold the scanner's state when the frame was taken.
class CiclopCamera {
 public:
  struct Note {
    FakeCiclop::State top;  ///< A rolling shutter shows a change in the lower half first.
    FakeCiclop::State bottom;
    int number = 0;
  };

  explicit CiclopCamera(const FakeCiclop& scanner)
      : thread_([this, &scanner](const std::stop_token& stop) { film(scanner, stop); }) {}

  static Note note_in(const Frame& frame) {
    Note note;
    std::memcpy(static_cast<void*>(&note), frame.bytes().data(), sizeof note);
    return note;
  }

  FakeCamera kernel{{.modes = {{"grey", turn_size, never_stalling_frames_per_s}}}};
  std::atomic<std::size_t> lag_frames = 3;
  std::atomic<bool> drops_frames = false;  ///< It then loses two frames in five.
  std::atomic<bool> hides_left_stripe = false;

 private:
  void film(const FakeCiclop& scanner, const std::stop_token& stop) {
    constexpr std::size_t kept_states = 32;
    std::deque<FakeCiclop::State> states(kept_states);
    std::uint32_t skipped = 0;
    for (int number = 0; !stop.stop_requested(); ++number) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      states.pop_back();
      states.push_front(scanner.state());
      const std::size_t lag = lag_frames;
      if (drops_frames && number % 5 < 2) {
        ++skipped;
      } else {
        kernel.expose(
            {picture_of({states.at(lag + 1), states.at(lag), number}), std::exchange(skipped, 0)});
      }
    }
  }

  [[nodiscard]] Bytes picture_of(const Note& note) const {
    constexpr std::array<std::uint8_t, 5> stripe{70, 150, 210, 150, 70};
    const auto [width, height] = turn_size;
    Bytes picture(static_cast<std::size_t>(width) * height, 40);
    for (int y = 0; y < height; ++y) {
      const FakeCiclop::State& state = y < height / 2 ? note.top : note.bottom;
      std::uint8_t* const row = &picture[static_cast<std::size_t>(y) * width];
      if (state.lasers[0] && !hides_left_stripe)
        std::memcpy(row + 48, stripe.data(), stripe.size());
      if (state.lasers[1]) std::memcpy(row + 108, stripe.data(), stripe.size());
    }
    std::memcpy(picture.data(), &note, sizeof note);
    return picture;
  }

  std::jthread thread_;
};

}  // namespace rangeline::testing
