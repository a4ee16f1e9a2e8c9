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

/// Returns the scale of the layout, which is 1 at 1280×720. Part of a larger window goes to larger
/// text, and the rest to more room. A high-density monitor gets at least `monitor_scale`, provided
/// that the layout still fits the window.
float layout_scale(ImVec2 window_size, float monitor_scale);

/// The program's only window, with its OpenGL and Dear ImGui contexts. It stays hidden until its
/// first frame has been drawn.
class Window {
 public:
  /// The input since the last frame that is not handled by widgets.
  struct Input {
    std::vector<std::string> keys;     ///< Named as in Shortcut::keys.
    std::vector<std::string> dropped;  ///< The paths of files dropped on the window.
    bool typing = false;               ///< A text field had the keyboard focus.
    bool close = false;
  };

  /// Throws an Error that points to `rangeline scan` if there is no display or no OpenGL 3.
  Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Makes wait() return. Any thread may call it while the window exists.
  static void wake();
  /// Sleeps until there is input, wake() is called or the time is up. Returns true if there was
  /// input.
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

  static Window& note_input(GLFWwindow* handle);
  void install_callbacks();
  void deliver_keys();
  void deliver_buttons();
  void follow_scale();

  std::unique_ptr<Library> library_;
  GLFWwindow* handle_ = nullptr;  ///< Destroyed by glfwTerminate(), along with `library_`.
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
