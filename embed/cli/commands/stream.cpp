#include "gatelang/stream.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "command.hpp"
#include "gatelang/errors.hpp"
#include "internal/stream_events.hpp"
#include "io/answer_input.hpp"
#include "io/files.hpp"
#include "json/syntax_errors.hpp"
#include "options/rule_options.hpp"
#include "rendering/stream_printer.hpp"

namespace gatelang::cli {
namespace {

class StreamCommand : public Command {
 public:
  CommandSpec make_spec() override {
    return {"Guard an answer while it arrives, and show each checked part",
            "gatelang stream recipe.guard answer.txt --chunk-bytes 16\n"
            "curl --no-buffer ... | gatelang stream recipe.guard --events --json",
            rule_options_.append_to({
                {"RULES", &rules_path_, "The rule file"},
                {"[ANSWER]", &answer_path_, "The text that the model writes (default: standard input)"},
                {"--given FILE", &given_path_, "The host's data, as a JSON object"},
                {"--chunk-bytes N", &chunk_bytes_, "Check after at most N bytes (default: after each read)"},
                {"--events", &has_events_, "ANSWER is a provider's stream, as server-sent events or JSON Lines"},
                {"--tool NAME", &options_.tool, "Guard the arguments of this tool's call; implies --events"},
                {"--starts-in-reasoning", &options_.starts_in_reasoning, "The prompt has opened a reasoning block"},
                {"--json", &json_, "Print each patch, the abort and the result as one line of JSON"},
                rule_options_.make_guard_argument(),
            })};
  }

  ExitCode run() override {
    if (given_path_ == "-" && answer_path_ == "-")
      throw Error("the answer and --given cannot both come from standard input");
    if (chunk_bytes_ == 0) throw Error("--chunk-bytes must be at least 1");
    has_events_ = has_events_ || !options_.tool.empty();
    const Guard guard = rule_options_.load_guard(rules_path_);
    const Given given = prepare_given(guard, load_given(given_path_), given_path_);
    max_answer_bytes_ = HandleAccess::get_data(guard)->limits->answer_bytes;
    if (json_) {
      printer_ = std::make_unique<tooling::JsonStreamPrinter>();
    } else {
      printer_ = std::make_unique<tooling::TextStreamPrinter>(tooling::Styler::for_stdout());
    }
    stream_ = guard.stream(given, options_);
    read_input();

    // An empty chunk tells the stream that the input did not end because of an abort.
    feed_chunk({});
    Stream::Data& data = get_stream_data(*stream_);
    const bool is_too_long = !has_events_ && is_over_limit();
    const std::string text(json_ || is_too_long ? "" : data.get_text());
    const Result result =
        is_too_long ? data.finish_with([&] { return tooling::reject_long_answer(guard, given); }) : stream_->finish();
    print_patches();
    const std::string answer_name = has_events_ ? "the answer" : tooling::get_display_name(answer_path_);
    tooling::print(printer_->format_result(result, {answer_name, text}, offset_));
    return result.ok() ? ExitCode::ok : ExitCode::negative;
  }

 private:
  void read_input() {
    tooling::InputFile input(answer_path_);
    std::string pending;
    char block[16384];
    for (bool is_at_end = false; !is_at_end && !is_over_limit();) {
      const std::size_t count = input.read(block, sizeof block);
      is_at_end = count == 0;
      pending.append(block, count);
      if (offset_ == 0 && pending.starts_with(runtime::byte_order_mark)) {
        offset_ = runtime::byte_order_mark.size();
        pending.erase(0, offset_);
      }
      if (offset_ == 0 && runtime::byte_order_mark.starts_with(pending) && !is_at_end) continue;
      feed_bytes(pending);
      pending.clear();
      tooling::get_standard_output().flush();
    }
  }

  /// Returns true if no further input can change the result, so that endless input is not read.
  bool is_over_limit() const { return has_events_ ? ignores_further_events(*stream_) : fed_bytes_ > max_answer_bytes_; }

  void feed_bytes(std::string_view bytes) {
    while (!bytes.empty()) {
      std::string_view chunk = bytes.substr(0, chunk_bytes_ - offset_ % chunk_bytes_);
      // Each event has its own offset, even if one read returns several.
      if (const std::size_t end = has_events_ ? chunk.find('\n') : chunk.npos; end != chunk.npos)
        chunk = chunk.substr(0, end + 1);
      bytes.remove_prefix(chunk.size());
      feed_chunk(chunk);
    }
  }

  void feed_chunk(std::string_view chunk) {
    offset_ += chunk.size();
    fed_bytes_ += chunk.size();
    has_events_ ? stream_->feed_body(chunk) : stream_->feed(chunk);
    print_patches();
    if (!std::exchange(was_aborted_, stream_->should_abort()) && was_aborted_)
      tooling::print(printer_->format_abort(stream_->abort_gate(), stream_->abort_code(), offset_));
  }

  void print_patches() const {
    for (const Patch& patch : stream_->patches()) tooling::print(printer_->format_patch(patch, offset_));
  }

  RuleOptions rule_options_;
  std::string rules_path_;
  std::string answer_path_ = "-";
  std::string given_path_;
  std::size_t chunk_bytes_ = SIZE_MAX;
  StreamOptions options_;
  bool has_events_ = false;
  bool json_ = false;

  std::size_t max_answer_bytes_ = 0;
  std::optional<Stream> stream_;
  std::unique_ptr<tooling::StreamPrinter> printer_;
  /// Unlike `fed_bytes_`, it counts a byte-order mark.
  std::size_t offset_ = 0;
  std::size_t fed_bytes_ = 0;
  bool was_aborted_ = false;
};

}  // namespace

std::unique_ptr<Command> make_stream_command() { return std::make_unique<StreamCommand>(); }

}  // namespace gatelang::cli
