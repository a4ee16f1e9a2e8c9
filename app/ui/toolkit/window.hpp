#pragma once

#include <imgui.h>

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct GLFWwindow;

namespace rangeline::ui {

/// The scale of the layout, which is 1 at 1280×720. A larger window gets larger type and more room
/// in equal parts, a dense monitor the type that it asks for, and the layout always fits.
float layout_scale(ImVec2 window_size, float monitor_scale);

/// The one window, with its OpenGL context and Dear ImGui's. It shows itself with its first frame.
class Window {
 public:
  /// What the user did since the last frame, other than to widgets.
  struct Input {
    std::vector<std::string> keys;  ///< As Shortcut::keys names them.
    std::vector<std::string> dropped;
    bool typing = false;  ///< A text field had the keys.
    bool close = false;
  };

  /// Throws an Error that points to `rangeline scan` if there is no display or no OpenGL 3.
  Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Ends wait(). Any thread may call it while the window lives.
  static void wake();
  /// Sleeps until there is input, wake() is called or the time is up. True if there was input.
  bool wait(double timeout_s);

  [[nodiscard]] bool visible() const;
  Input begin_frame();
  void end_frame(const std::string& title);
  void hide();

 private:
  struct Library;
  struct ButtonEvent {
    ImVec2 at;
    int button = 0;
    bool down = false;
  };
  /// A key that goes down or up, or a typed character.
  struct KeyEvent {
    int key = 0;
    int scancode = 0;
    int action = 0;
    int modifiers = 0;
    unsigned character = 0;
  };

  static Window& touched(GLFWwindow* handle);
  void install_callbacks();
  void deliver_keys();
  void deliver_buttons();
  void follow_scale();

  std::unique_ptr<Library> library_;
  GLFWwindow* handle_ = nullptr;  ///< Goes with the library.
  float scale_ = 0;
  std::string title_;
  bool had_input_ = true;
  Input input_;
  std::deque<KeyEvent> key_events_;
  std::deque<ButtonEvent> button_events_;
  std::array<bool, ImGuiMouseButton_COUNT> buttons_down_{};
  ImVec2 cursor_;
};

}  // namespace rangeline::ui
