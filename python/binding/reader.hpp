#pragma once

#include <future>
#include <set>
#include <thread>

#include "core/base/owning_process.hpp"
#include "core/sources/strobe/laser_switch.hpp"
#include "python/binding/binding.hpp"
#include "python/binding/warnings.hpp"
#include "python/binding/without_gil.hpp"

namespace rangeline::python {

inline SourceHealth health_of(const Source& source) { return source.health(); }
inline SourceHealth health_of(const Pipeline& pipeline) { return pipeline.source().health(); }

/// Makes a Source or a Pipeline a Python iterator of `Item`.
///
/// Opening and reading may block for any length of time. So they run on another thread, while the
/// Python thread waits without the GIL, issues the warnings and stays open to Ctrl-C. Every member
/// function needs the GIL.
template <typename Opened, typename Item>
class Reader {
 public:
  using Open = std::function<std::shared_ptr<Opened>(const Warn&)>;
  /// Returns nothing at the end.
  using Read = std::optional<Item> (*)(Opened&);

  Reader(const Open& open, Read read) : read_(read) {
    const Warn warn = [warnings = warnings_](const std::string& text) { warnings->add(text); };
    auto opening = start_thread([open, warn] { return open(warn); });
    opened_ = wait_for(opening);
    all().insert(this);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    all().erase(this);
    // A destructor cannot throw, and a laser that may be on must not go unmentioned.
    if (!release()) print_warning("the laser could not be switched off, so it may still be on.");
  }

  Item next() {
    owner_.require("this source");
    if (std::exchange(is_reading_, true)) throw Error("another thread is reading this source");
    const std::unique_ptr<bool, void (*)(bool*)> done(&is_reading_,
                                                      [](bool* flag) { *flag = false; });
    if (!opened_) throw py::stop_iteration();
    // After Ctrl-C, the item that was asked for then is still to come.
    if (!pending_.valid()) {
      pending_ = start_thread([opened = opened_, read = read_]() mutable {
        // The thread lets go of the source before the result is ready, so close() can free it.
        const auto held = std::move(opened);
        return read(*held);
      });
    }
    std::optional<Item> item = wait_for(pending_);
    if (!item) throw py::stop_iteration();
    return std::move(*item);
  }

  /// When this returns, the camera is free and a switched laser is off.
  void close() {
    if (!release())
      throw Error("the laser could not be switched off, so it may still be on. Cut its power.");
  }

  /// Closes what daemon threads still hold after the interpreter has ended. Those threads never run
  /// again. It makes no call into Python.
  static void close_all_at_exit() {
    for (Reader* const reader : all()) {
      reader->is_reading_ = false;
      std::ignore = reader->release();
    }
  }

  [[nodiscard]] SourceHealth health() const {
    owner_.require("this source");
    return opened_ ? health_of(*opened_) : last_health_;
  }

  /// Throws an Error after close().
  [[nodiscard]] Opened& opened() const {
    owner_.require("this source");
    if (!opened_) throw Error("this source is closed");
    return *opened_;
  }

  [[nodiscard]] const std::shared_ptr<PendingWarnings>& warnings() const { return warnings_; }

 private:
  static std::set<Reader*>& all() {
    static std::set<Reader*> readers;
    return readers;
  }

  /// The thread is detached, so that Ctrl-C need not wait for it.
  template <typename Work>
  static auto start_thread(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto outcome = task.get_future();
    std::thread(std::move(task)).detach();
    return outcome;
  }

  template <typename Value>
  Value wait_for(std::future<Value>& outcome) {
    for (bool ready = false; !ready;) {
      {
        const WithoutGil others_may_run;
        ready = outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
      }
      warnings_->issue();
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
    return outcome.get();
  }

  /// Returns false if the laser could not be switched off.
  bool release() {
    if (!opened_) return true;
    if (!owner_.is_current_process()) {
      // In a forked child, the camera and the laser still belong to the parent. So this copy is
      // leaked instead of destroyed.
      std::ignore = std::make_unique<std::shared_ptr<Opened>>(std::move(opened_)).release();
      return true;
    }
    const int failures = lasers_not_switched_off();
    last_health_ = health_of(*opened_);
    opened_->stop();
    if (pending_.valid() && !is_reading_) pending_.wait();
    opened_.reset();
    return lasers_not_switched_off() == failures;
  }

  OwningProcess owner_;
  Read read_;
  std::shared_ptr<PendingWarnings> warnings_ = std::make_shared<PendingWarnings>();
  std::shared_ptr<Opened> opened_;
  std::future<std::optional<Item>> pending_;
  bool is_reading_ = false;
  SourceHealth last_health_;
};

using SourceReader = Reader<Source, SourceFrame>;
using PipelineReader = Reader<Pipeline, Result>;

/// Adds what Python's Source and Pipeline have in common, but for `__next__`.
template <typename Class>
void add_reader_methods(Class& type) {
  using Self = typename Class::type;
  type.def("__iter__", [](const py::object& self) { return self; })
      .def("__enter__", [](const py::object& self) { return self; })
      .def("__exit__", [](Self& self, const py::args&) { self.close(); })
      .def("close", [](Self& self) { self.close(); })
      .def_property_readonly("health", [](const Self& self) { return self.health(); });
}

}  // namespace rangeline::python
