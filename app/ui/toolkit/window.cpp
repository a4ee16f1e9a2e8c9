#include "app/ui/toolkit/window.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "app/ui/toolkit/theme.hpp"
#include "rangeline/error.hpp"

namespace rangeline::ui {
namespace {

constexpr int design_width = 1280;
constexpr int design_height = 720;

[[noreturn]] void throw_no_window(std::string_view what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw Error(fmt::format(
      "cannot open a window: {} ({}).\nUse `rangeline scan SOURCE`, which needs no window. "
      "Its option `--out FILE.png` draws what it finds.",
      what, cause != nullptr ? cause : "no cause given"));
}

/// Creates a hidden 16:9 window of 5/6 of the monitor's height. It is at least the design size, if
/// the monitor has room for that.
GLFWwindow* create_window() {
  int width = design_width;
  int height = design_height;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    int free_width = 0;
    int free_height = 0;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &free_width, &free_height);
    if (free_width > 0 && free_height > 0) {
      height = std::min(free_height, std::max(height, free_height * 5 / 6));
      width = std::min(free_width, std::max(width, height * 16 / 9));
    }
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "rangeline");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "rangeline");
  GLFWwindow* handle = glfwCreateWindow(width, height, "rangeline", nullptr, nullptr);
  if (handle == nullptr) throw_no_window("the display has no OpenGL 3");
  glfwSetWindowSizeLimits(handle, 800, 480, GLFW_DONT_CARE, GLFW_DONT_CARE);
  return handle;
}

/// Returns the name that Shortcut::keys uses for a special key or a Ctrl combination. Other keys
/// have no name here: they arrive as typed characters, and so follow the keyboard's layout.
std::optional<std::string> name_of_key(int key, int scancode, int modifiers) {
  constexpr std::array<std::pair<int, const char*>, 9> named{{{GLFW_KEY_ESCAPE, "Esc"},
                                                              {GLFW_KEY_ENTER, "Enter"},
                                                              {GLFW_KEY_KP_ENTER, "Enter"},
                                                              {GLFW_KEY_LEFT, "Left"},
                                                              {GLFW_KEY_RIGHT, "Right"},
                                                              {GLFW_KEY_UP, "Up"},
                                                              {GLFW_KEY_DOWN, "Down"},
                                                              {GLFW_KEY_HOME, "Home"},
                                                              {GLFW_KEY_END, "End"}}};
  for (const auto& [code, name] : named) {
    if (key == code) return name;
  }
  if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) return fmt::format("F{}", key - GLFW_KEY_F1 + 1);
  const char* letter =
      (modifiers & GLFW_MOD_CONTROL) != 0 ? glfwGetKeyName(key, scancode) : nullptr;
  if (letter == nullptr) return std::nullopt;
  if (*letter == 'z' && (modifiers & GLFW_MOD_SHIFT) != 0) return "Ctrl+Y";
  return fmt::format("Ctrl+{:c}", std::toupper(static_cast<unsigned char>(*letter)));
}

}  // namespace

float layout_scale(ImVec2 window_size, float monitor_scale) {
  const float fitting = std::min(window_size.x / design_width, window_size.y / design_height);
  const float wished = std::max(monitor_scale, (1 + 2 * fitting) / 3);
  // Steps of 1/16 make the 16 px font a whole number of pixels high, and limit how often resizing
  // the window rebuilds the fonts.
  return std::max(0.625F, std::floor(16 * std::min(fitting, wished)) / 16);
}

/// Initialises GLFW for its lifetime.
struct Window::Library {
  Library() {
    if (glfwInit() == GLFW_FALSE) throw_no_window("there is no display");
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { glfwTerminate(); }
};

Window::Window() : library_(std::make_unique<Library>()), handle_(create_window()) {
  glfwMakeContextCurrent(handle_);
  glfwSwapInterval(1);
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigInputTextCursorBlink = false;  // Blinking would keep the window awake.
  ImGui_ImplGlfw_InitForOpenGL(handle_, false);
  ImGui_ImplOpenGL3_Init("#version 130");
  install_callbacks();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

/// Returns the Window that a GLFW callback is for, and records that it has had input.
Window& Window::note_input(GLFWwindow* handle) {
  auto& window = *static_cast<Window*>(glfwGetWindowUserPointer(handle));
  window.had_input_ = true;
  return window;
}

void Window::install_callbacks() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetKeyCallback(handle_, [](GLFWwindow* from, int key, int code, int action, int modifiers) {
    auto& events = note_input(from).key_events_;
    // Drop auto-repeats while keys are queued, or a held key would run ahead of slow drawing.
    if (action != GLFW_REPEAT || events.empty()) events.push_back({key, code, action, modifiers});
  });
  glfwSetCharCallback(handle_, [](GLFWwindow* from, unsigned character) {
    note_input(from).key_events_.push_back({.character = character});
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* from, int button, int action, int) {
    if (button >= ImGuiMouseButton_COUNT) return;
    Window& window = note_input(from);
    // A release is queued after one more "down" event, so that widgets see the drag reach its end.
    window.button_events_.push_back({window.cursor_, button, true});
    if (action == GLFW_RELEASE) window.button_events_.push_back({window.cursor_, button, false});
  });
  glfwSetCursorPosCallback(handle_, [](GLFWwindow* from, double x, double y) {
    note_input(from).cursor_ = {static_cast<float>(x), static_cast<float>(y)};
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow* from, double x, double y) {
    note_input(from);
    ImGui_ImplGlfw_ScrollCallback(from, x, y);
  });
  glfwSetCursorEnterCallback(handle_, [](GLFWwindow* from, int entered) {
    note_input(from);
    ImGui_ImplGlfw_CursorEnterCallback(from, entered);
  });
  glfwSetWindowFocusCallback(handle_, [](GLFWwindow* from, int focused) {
    note_input(from);
    ImGui_ImplGlfw_WindowFocusCallback(from, focused);
  });
  glfwSetDropCallback(handle_, [](GLFWwindow* from, int count, const char** paths) {
    note_input(from).input_.dropped.assign(paths, paths + count);
  });
  glfwSetWindowCloseCallback(handle_, [](GLFWwindow* from) {
    note_input(from).input_.close = true;
    glfwRestoreWindow(from);  // The dialog about unsaved changes must be visible.
  });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* from) { note_input(from); });
  glfwSetWindowIconifyCallback(handle_, [](GLFWwindow* from, int) { note_input(from); });
  glfwSetFramebufferSizeCallback(handle_, [](GLFWwindow* from, int, int) { note_input(from); });
  glfwSetWindowContentScaleCallback(handle_,
                                    [](GLFWwindow* from, float, float) { note_input(from); });
}

void Window::wake() { glfwPostEmptyEvent(); }

bool Window::wait(double timeout_s) {
  if (had_input_ || timeout_s <= 0) {
    glfwPollEvents();
  } else {
    glfwWaitEventsTimeout(timeout_s);
  }
  return std::exchange(had_input_, false);
}

bool Window::visible() const { return glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) == GLFW_FALSE; }

void Window::hide() { glfwHideWindow(handle_); }

/// Passes queued key events to Dear ImGui. It samples the keys once per frame, and would miss a key
/// that went down and up in between. So each event of a special key gets a frame of its own.
void Window::deliver_keys() {
  input_.typing = ImGui::GetIO().WantTextInput;
  for (bool frame_taken = false; !frame_taken && !key_events_.empty(); key_events_.pop_front()) {
    const KeyEvent& event = key_events_.front();
    if (event.character != 0) {
      ImGui_ImplGlfw_CharCallback(handle_, event.character);
      if (event.character > '~') continue;
      const std::string typed(1, static_cast<char>(event.character));
      input_.keys.push_back(typed == " " ? "Space" : typed);
      continue;
    }
    ImGui_ImplGlfw_KeyCallback(handle_, event.key, event.scancode, event.action, event.modifiers);
    const auto name = name_of_key(event.key, event.scancode, event.modifiers);
    if (name && event.action != GLFW_RELEASE) input_.keys.push_back(*name);
    frame_taken = (event.key >= GLFW_KEY_ESCAPE && event.key <= GLFW_KEY_KP_ENTER) ||
                  (event.modifiers & GLFW_MOD_CONTROL) != 0;
  }
  had_input_ |= !key_events_.empty();
}

/// Passes at most one queued mouse-button event to Dear ImGui per frame, at the position where the
/// event happened. Otherwise a click or drag that is quicker than a frame would be lost.
void Window::deliver_buttons() {
  ImGuiIO& io = ImGui::GetIO();
  std::optional<ButtonEvent> event;
  if (!button_events_.empty()) {
    event = button_events_.front();
    button_events_.pop_front();
    had_input_ = true;
  }
#if IMGUI_VERSION_NUM >= 18700
  // From 1.87 on, the back end no longer polls the cursor once it has entered the window.
  io.ConfigInputTrickleEventQueue = false;
  if (event || glfwGetWindowAttrib(handle_, GLFW_HOVERED) == GLFW_TRUE || ImGui::IsAnyMouseDown()) {
    const ImVec2 at = event ? event->at : cursor_;
    io.AddMousePosEvent(at.x, at.y);
  }
  if (event) io.AddMouseButtonEvent(event->button, event->down);
#else
  if (event) {
    io.MousePos = event->at;
    buttons_down_.at(event->button) = event->down;
  }
  std::ranges::copy(buttons_down_, io.MouseDown);
#endif
}

/// Rebuilds the style and the fonts if the window's size or monitor calls for another scale.
void Window::follow_scale() {
  int width = 0;
  int height = 0;
  glfwGetWindowSize(handle_, &width, &height);
  float monitor_scale = 1;
  glfwGetWindowContentScale(handle_, &monitor_scale, nullptr);
  // Leave out any scaling that the window system does itself, as Wayland does.
  monitor_scale /= std::max(1.0F, ImGui::GetIO().DisplayFramebufferScale.x);
  const float scale =
      layout_scale({static_cast<float>(width), static_cast<float>(height)}, monitor_scale);
  if (std::exchange(scale_, scale) == scale) return;
  apply_theme(scale);
#if IMGUI_VERSION_NUM < 19200
  // Recreate only the font texture. Dear ImGui 1.86 loses track of its buffers' sizes if all its
  // OpenGL objects are recreated.
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

Window::Input Window::begin_frame() {
  deliver_keys();
  ImGui_ImplOpenGL3_NewFrame();
  follow_scale();
  ImGui_ImplGlfw_NewFrame();
  deliver_buttons();
  ImGui::NewFrame();
  return std::exchange(input_, {});
}

void Window::end_frame(const std::string& title) {
  ImGui::Render();
  if (title_.empty()) glfwShowWindow(handle_);
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(colour::backdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(handle_);
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle_, title.c_str());
}

}  // namespace rangeline::ui
