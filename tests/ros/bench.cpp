#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/sim/scenes.hpp"
#include "core/sim/simulator.hpp"
#include "core/sinks/outputs.hpp"
#include "core/startup/pocl_environment.hpp"
#include "rangeline/ranger.hpp"
#include "tests/ros/peer/subscriber.hpp"

/// Measures the latency from a finished scan of 1,920 points to a Fast DDS subscriber, over UDP. It
/// must run within isolated.sh.
int main() {
  rangeline::set_pocl_environment();
  using namespace rangeline;
  using namespace std::chrono_literals;
  constexpr std::size_t frames = 300;
  sim::Scene scene = sim::make_scene("full-frame", {1920, 1080});
  scene.rig.mounting = Mounting{.height_m = 2};
  sim::Simulator simulator(scene);
  const Frame frame = simulator.render(0);
  const Result result{frame, Ranger(scene.rig).measure(frame),
                      std::make_shared<Setup>(Setup{scene.rig})};
  fmt::print("{} points\n", std::ranges::count(result.scan.points, Status::ok, &Point::status));

  for (const std::string topic : {"rt/scan", "rt/points", "rt/obstacles"}) {
    testing::Peer peer;
    peer.subscribe(topic, topic == "rt/scan" ? testing::laser_scan_type : testing::point_cloud_type,
                   testing::Peer::Profile::reliable);
    const Warn print = [](const std::string& message) { fmt::print("{}\n", message); };
    Outputs outputs(print, print, print);
    outputs.open({.ros = true}, {.live = true}, scene.rig);
    // Publish until the subscriber has been discovered.
    for (; peer.count(topic) == 0; std::this_thread::sleep_for(100ms)) outputs.write(result);

    const std::size_t earlier = peer.count(topic);
    std::vector<Clock::time_point> ready;
    for (; ready.size() < frames; std::this_thread::sleep_for(16ms)) {
      ready.push_back(Clock::now());
      outputs.write(result);
    }
    const auto messages = peer.messages(topic);
    if (messages.size() != earlier + frames) {
      fmt::print("{}: {} of {} arrived\n", topic, messages.size() - earlier, frames);
      return 1;
    }
    std::vector<double> delays_ms;
    for (std::size_t i = 0; i < frames; ++i)
      delays_ms.push_back(
          std::chrono::duration<double, std::milli>(messages[earlier + i].arrival - ready[i])
              .count());
    std::ranges::sort(delays_ms);
    fmt::print("{}: median {:.2f} ms, 99th percentile {:.2f} ms\n", topic.substr(2),
               delays_ms[frames / 2], delays_ms[frames * 99 / 100]);
  }
}
