#include "tests/support/fake_camera.hpp"

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "core/sources/camera/modes.hpp"
#include "tests/support/fake_controls.hpp"

namespace rangeline::testing {

/// An open node of the fake camera. It implements the ioctls that rangeline uses.
class FakeCamera::File final : public DeviceFile {
 public:
  File(FakeCamera& camera, bool metadata)
      : camera_(camera),
        hardware_(camera.hardware_),
        metadata_(metadata),
        unplug_count_(camera.unplug_count_) {
    ++camera.open_files_;
  }

  ~File() override {
    const std::scoped_lock lock(camera_.mutex_);
    --camera_.open_files_;
    if (camera_.owner_ == this) camera_.owner_ = nullptr;
  }

  int ioctl(unsigned long request, void* argument) override {
    const std::scoped_lock lock(camera_.mutex_);
    if (is_unplugged()) return ENODEV;
    const auto call = [&]<typename Argument>(int (File::*handler)(Argument&)) {
      return (this->*handler)(*static_cast<Argument*>(argument));
    };
    const auto slot = [&]() -> auto& {
      return *static_cast<v4l2_ext_controls*>(argument)->controls;
    };
    switch (request) {
      case VIDIOC_QUERYCAP: return call(&File::describe);
      case VIDIOC_ENUM_FMT: return call(&File::list_format);
      case VIDIOC_ENUM_FRAMESIZES: return call(&File::list_size);
      case VIDIOC_ENUM_FRAMEINTERVALS: return call(&File::list_interval);
      case VIDIOC_S_FMT: return call(&File::set_format);
      case VIDIOC_S_PARM: parameters_ = *static_cast<v4l2_streamparm*>(argument); return 0;
      case VIDIOC_G_PARM: *static_cast<v4l2_streamparm*>(argument) = parameters_; return 0;
      case VIDIOC_REQBUFS: return call(&File::make_buffers);
      case VIDIOC_QUERYBUF: return call(&File::locate_buffer);
      case VIDIOC_QBUF: return call(&File::queue);
      case VIDIOC_DQBUF: return call(&File::dequeue);
      case VIDIOC_STREAMON: return call(&File::start);
      case VIDIOC_QUERY_EXT_CTRL:
        return fake_controls::query(camera_.controls_, hardware_.failing_control,
                                    *static_cast<v4l2_query_ext_ctrl*>(argument));
      case VIDIOC_QUERYMENU:
        return fake_controls::query_menu(*static_cast<v4l2_querymenu*>(argument));
      case VIDIOC_G_EXT_CTRLS: return fake_controls::get(camera_.controls_, slot());
      case VIDIOC_S_EXT_CTRLS: return fake_controls::set(camera_.controls_, slot());
      default: return ENOTTY;
    }
  }

  bool poll(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(camera_.mutex_);
    return camera_.changed_.wait_for(lock, timeout,
                                     [&] { return is_unplugged() || !filled_.empty(); });
  }

  std::span<const std::uint8_t> map(std::size_t offset, std::size_t size_bytes) override {
    return std::span(memory_).subspan(offset, size_bytes);
  }

  /// Returns whether the file is streaming and all of its buffers are queued.
  [[nodiscard]] bool idle() const { return streaming_ && queued_.size() == buffer_count; }

  bool fill(const FakeFrame& frame) {
    sequence_ += frame.skipped + 1;
    if (!streaming_ || queued_.empty()) return false;
    const auto taken = frame.taken.value_or(std::chrono::steady_clock::now()).time_since_epoch();
    const auto taken_us = std::chrono::duration_cast<std::chrono::microseconds>(taken).count();
    const auto bytes = frame.bytes.first(std::min<std::size_t>(frame.bytes.size(), buffer_bytes_));
    std::ranges::copy(bytes, &memory_.at(queued_.front() * buffer_bytes_));
    filled_.push_back(
        {.index = queued_.front(),
         .type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
         .bytesused = static_cast<std::uint32_t>(bytes.size()),
         .flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC | (frame.corrupt ? V4L2_BUF_FLAG_ERROR : 0U),
         .timestamp = {taken_us / 1'000'000, taken_us % 1'000'000},
         .sequence = sequence_ - 1});
    queued_.pop_front();
    camera_.changed_.notify_all();
    return true;
  }

 private:
  static constexpr std::uint32_t buffer_count = 4;

  static std::uint32_t fourcc_of(const CameraMode& mode) {
    return v4l2::parse_format(mode.pixel_format).fourcc;
  }

  [[nodiscard]] bool is_unplugged() const { return unplug_count_ != camera_.unplug_count_; }
  [[nodiscard]] bool busy() const { return camera_.owner_ != nullptr && camera_.owner_ != this; }

  /// Among the modes that pass `test`, returns the first with the `index`th distinct `key`, or
  /// null.
  template <typename Test, typename Key>
  const CameraMode* nth_mode(std::uint32_t index, Test test, Key key) const {
    std::vector<std::decay_t<std::invoke_result_t<Key, CameraMode>>> seen;
    for (const CameraMode& mode : hardware_.modes) {
      if (!test(mode) || std::ranges::count(seen, std::invoke(key, mode)) > 0) continue;
      if (seen.size() == index) return &mode;
      seen.push_back(std::invoke(key, mode));
    }
    return nullptr;
  }

  int describe(v4l2_capability& about) {
    std::ranges::copy(hardware_.model, about.card);
    std::ranges::copy("uvcvideo", about.driver);
    about.capabilities =
        V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING | V4L2_CAP_DEVICE_CAPS;
    about.device_caps = V4L2_CAP_STREAMING | hardware_.more_capabilities |
                        (metadata_ ? V4L2_CAP_META_CAPTURE : V4L2_CAP_VIDEO_CAPTURE);
    return 0;
  }

  int list_format(v4l2_fmtdesc& entry) {
    const CameraMode* mode = nth_mode(
        entry.index, [](auto&) { return true; }, fourcc_of);
    if (mode == nullptr) return EINVAL;
    entry.pixelformat = fourcc_of(*mode);
    return 0;
  }

  int list_size(v4l2_frmsizeenum& entry) {
    const auto fits = [&](const CameraMode& mode) { return fourcc_of(mode) == entry.pixel_format; };
    const CameraMode* mode = nth_mode(entry.index, fits, &CameraMode::size);
    if (mode == nullptr) return EINVAL;
    entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    entry.discrete = {static_cast<std::uint32_t>(mode->size.width),
                      static_cast<std::uint32_t>(mode->size.height)};
    return 0;
  }

  int list_interval(v4l2_frmivalenum& entry) {
    const Size size{static_cast<int>(entry.width), static_cast<int>(entry.height)};
    const auto fits = [&](const CameraMode& mode) {
      return fourcc_of(mode) == entry.pixel_format && mode.size == size;
    };
    const CameraMode* mode = nth_mode(entry.index, fits, &CameraMode::frames_per_s);
    if (mode == nullptr) return EINVAL;
    entry.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    entry.discrete = {1000, static_cast<std::uint32_t>(1000 * mode->frames_per_s)};
    return 0;
  }

  int set_format(v4l2_format& request) {
    if (busy()) return EBUSY;
    v4l2_pix_format& pix = request.fmt.pix;
    const Size size{static_cast<int>(pix.width), static_cast<int>(pix.height)};
    if (const auto pixels = v4l2::find_format(pix.pixelformat)->pixels) {
      const std::size_t row_bytes = FrameLayout::packed(*pixels, size).planes[0].stride_bytes;
      pix.bytesperline = static_cast<std::uint32_t>(row_bytes) + hardware_.padding_bytes;
    }
    pix.colorspace = hardware_.colorspace;
    pix.quantization = hardware_.quantization;
    buffer_bytes_ = 2 * std::max(pix.bytesperline, pix.width) * pix.height + 4096;
    return 0;
  }

  int make_buffers(v4l2_requestbuffers& request) {
    if (busy()) return EBUSY;
    camera_.owner_ = this;
    request.count = buffer_count;
    memory_.resize(buffer_count * buffer_bytes_);
    return 0;
  }

  // NOLINTNEXTLINE(readability-make-member-function-const): all handlers have one type.
  int locate_buffer(v4l2_buffer& buffer) {
    buffer.m.offset = buffer.index * buffer_bytes_;
    buffer.length = buffer_bytes_;
    return 0;
  }

  int queue(v4l2_buffer& buffer) {
    queued_.push_back(buffer.index);
    camera_.changed_.notify_all();
    return 0;
  }

  int dequeue(v4l2_buffer& buffer) {
    if (filled_.empty()) return EAGAIN;
    buffer = filled_.front();
    filled_.pop_front();
    return 0;
  }

  int start(std::uint32_t& /*type*/) {
    streaming_ = true;
    ++camera_.streams_started_;
    if (hardware_.forgets_controls) camera_.controls_ = fake_controls::defaults();
    camera_.changed_.notify_all();
    return 0;
  }

  FakeCamera& camera_;
  const FakeHardware hardware_;
  const bool metadata_;
  const int unplug_count_;
  v4l2_streamparm parameters_{};
  std::uint32_t buffer_bytes_ = 0;
  std::vector<std::uint8_t> memory_;
  std::deque<std::uint32_t> queued_;
  std::deque<v4l2_buffer> filled_;
  std::uint32_t sequence_ = hardware_.first_sequence;
  bool streaming_ = false;
};

FakeCamera::FakeCamera(FakeHardware hardware)
    : hardware_(std::move(hardware)), controls_(fake_controls::defaults()) {}

void FakeCamera::send(const FakeFrame& frame) {
  std::unique_lock lock(mutex_);
  const auto await_idle = [&] {
    const auto idle = [&] { return owner_ != nullptr && owner_->idle(); };
    if (!changed_.wait_for(lock, std::chrono::minutes(1), idle)) {
      throw std::runtime_error("nobody takes the fake camera's frames");
    }
  };
  await_idle();
  owner_->fill(frame);
  await_idle();
}

bool FakeCamera::expose(const FakeFrame& frame) {
  const std::scoped_lock lock(mutex_);
  return owner_ != nullptr && owner_->fill(frame);
}

void FakeCamera::unplug() {
  const std::scoped_lock lock(mutex_);
  node_number_.reset();
  ++unplug_count_;
  owner_ = nullptr;
  changed_.notify_all();
}

void FakeCamera::plug_in(int node_number, const std::string& model) {
  const std::scoped_lock lock(mutex_);
  node_number_ = node_number;
  hardware_.model = model;
  controls_ = fake_controls::defaults();
}

void FakeCamera::refuse_opening(int error_number) {
  const std::scoped_lock lock(mutex_);
  open_error_ = error_number;
}

int FakeCamera::control(std::uint32_t id) const {
  const std::scoped_lock lock(mutex_);
  return controls_.at(id);
}

int FakeCamera::streams_started() const {
  const std::scoped_lock lock(mutex_);
  return streams_started_;
}

int FakeCamera::open_files() const {
  const std::scoped_lock lock(mutex_);
  return open_files_;
}

std::string FakeCamera::node(int index) const {
  return node_number_ ? "/dev/video" + std::to_string(*node_number_ + index) : "";
}

std::unique_ptr<DeviceFile> FakeCamera::open(const std::string& path) {
  const std::string target = resolve(path);
  const std::scoped_lock lock(mutex_);
  const int error = target == node(0) || target == node(1) ? open_error_ : ENOENT;
  if (error != 0) throw std::system_error(error, std::generic_category());
  return std::make_unique<File>(*this, target == node(1));
}

std::vector<std::string> FakeCamera::list(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  if (node_number_ && folder == "/dev") return {"/dev/null", node(1), node(0)};
  if (node_number_ && folder == "/dev/v4l/by-id") return {link, metadata_link};
  return {};
}

std::string FakeCamera::resolve(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (!node_number_ || (path != link && path != metadata_link)) return path;
  return node(path == link ? 0 : 1);
}

}  // namespace rangeline::testing
