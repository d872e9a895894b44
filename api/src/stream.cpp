#include "gatelang/stream.hpp"

#include "gatelang/errors.hpp"
#include "internal/stream_session.hpp"

namespace gatelang {
namespace {

const runtime::Patch& unwrap_patch(const Patch& patch) { return reinterpret_cast<const runtime::Patch&>(patch); }

}  // namespace

PatchOperation Patch::operation() const { return unwrap_patch(*this).operation; }
std::string Patch::path() const { return runtime::format_pointer(unwrap_patch(*this)); }
Value Patch::value() const { return HandleAccess::wrap(unwrap_patch(*this).value); }

std::string Patch::json() const {
  std::string output = "{";
  runtime::write_patch_members(output, unwrap_patch(*this));
  return output + '}';
}

Stream Guard::stream(const Given& given, const StreamOptions& options) const {
  Stream started = HandleAccess::make_handle<Stream>(runtime::Pool<Stream::Data>::acquire_object());
  get_stream_data(started).start(*this, given, options);
  return started;
}

void Stream::PoolDeleter::operator()(Data* data) const noexcept {
  data->release();
  runtime::Pool<Data>::release_object(data);
}

std::span<const Patch> Stream::feed(std::string_view text) {
  if (data_->event_source != nullptr && !data_->is_finished() && data_->event_source->has_input()) [[unlikely]]
    throw Error("the stream has a provider's events, so it cannot also take text from `feed`");
  data_->begin_call();
  data_->append_text(text);
  return patches();
}

Result Stream::finish() { return data_->finish(); }
std::span<const Patch> Stream::patches() const { return wrap_patches(data_->get_patches()); }
Value Stream::value() const { return HandleAccess::wrap(data_->get_value()); }
bool Stream::should_abort() const { return data_->should_abort(); }
Gate Stream::abort_gate() const { return should_abort() ? data_->get_abort_finding()->gate : Gate::none; }

std::string_view Stream::abort_code() const {
  return should_abort() ? data_->get_abort_finding()->code.name() : std::string_view();
}

}  // namespace gatelang
