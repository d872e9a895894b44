/* Gatelang for C, and for any language that can call it.
 *
 * Ownership. The caller owns every pointer that a function returns, and passes it to gatelang_free, in any order. A
 * gatelang_view is borrowed: it points into the handle that it came from. No argument is retained, except a callback's
 * context.
 *
 * Errors. A function that can fail takes `error` last. On failure it returns NULL or false and, unless `error` is
 * NULL, sets `*error`, which the caller frees. An invalid answer is never an error: it is reported in a result.
 *
 * Threads. An options, stream or climb handle is for one thread at a time. Every other handle is thread-safe.
 *
 * Text is UTF-8. A string with no size parameter is null-terminated. An optional argument may be NULL. */

#ifndef GATELANG_H
#define GATELANG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Changes only when a program that was built with the previous version would break. */
#define GATELANG_ABI_VERSION 1
int gatelang_abi_version(void);

typedef struct gatelang_error gatelang_error;
typedef struct gatelang_text gatelang_text;
typedef struct gatelang_options gatelang_options;
typedef struct gatelang_rules gatelang_rules;
typedef struct gatelang_guard gatelang_guard;
typedef struct gatelang_given gatelang_given;
typedef struct gatelang_result gatelang_result;
typedef struct gatelang_formula gatelang_formula;
typedef struct gatelang_formulas gatelang_formulas;
typedef struct gatelang_schema gatelang_schema;
typedef struct gatelang_tools gatelang_tools;
typedef struct gatelang_counters gatelang_counters;
typedef struct gatelang_account gatelang_account;
typedef struct gatelang_ladder gatelang_ladder;
typedef struct gatelang_climb gatelang_climb;
typedef struct gatelang_stream gatelang_stream;

/* Print it with `%.*s`: it is null-terminated only where a function says so. */
typedef struct gatelang_view {
  const char* data;
  size_t size;
} gatelang_view;

/* An error in a rule file or a schema. The views are null-terminated. */
typedef struct gatelang_diagnostic {
  gatelang_view file;
  /* One-based; columns count code points. `line` is 0 if the error applies to the entire file. */
  uint32_t line;
  uint32_t column;
  /* Byte offsets in the file. */
  size_t begin;
  size_t end;
  gatelang_view message;
  /* A suggested fix, which may be empty, and the source line with carets under the error. */
  gatelang_view hint;
  gatelang_view excerpt;
} gatelang_diagnostic;

/* Frees any handle. NULL is ignored. */
void gatelang_free(void* handle);

/* Both are null-terminated. */
gatelang_view gatelang_text_view(const gatelang_text* text);
gatelang_view gatelang_error_message(const gatelang_error* error);
/* `rules`, `given`, `formula`, `memory` or `usage`. */
gatelang_view gatelang_error_kind(const gatelang_error* error);
/* The code of a `formula` error, such as `syntax` or `unknown_name`. It is empty for any other kind. */
gatelang_view gatelang_error_get_code(const gatelang_error* error);
/* Sets `*diagnostic` to the diagnostic at `index` of a `rules` error. Returns false if `index` is past the last. */
bool gatelang_error_get_diagnostic(const gatelang_error* error, size_t index, gatelang_diagnostic* diagnostic);
/* Copies text for a callback to return. Returns NULL if allocation fails. */
gatelang_text* gatelang_text_new(const char* data, size_t size);

/* Options: see the C++ headers for the meaning of each. */

/* Receives a path, a URI, or a JSON list of arguments, and returns the text or the JSON value, which Gatelang frees.
 * NULL means that there is no such file, or that the function failed. */
typedef gatelang_text* (*gatelang_callback)(const char* argument, void* context);

gatelang_options* gatelang_options_new(gatelang_error** error);
bool gatelang_options_limit(gatelang_options* options, const char* name, size_t value, gatelang_error** error);
bool gatelang_options_today(gatelang_options* options, const char* date, gatelang_error** error);
/* `name` is `exact` or `junk`, for tools, or `formats`, for the JSON Schemas of rules and tools. */
bool gatelang_options_set_flag(gatelang_options* options, const char* name, bool value, gatelang_error** error);
/* The policy for tools: the current version of `rules`, whose guards are named after tools. */
bool gatelang_options_set_rules(gatelang_options* options, const gatelang_rules* rules, gatelang_error** error);
/* For a JSON Schema without `$schema`: `2020-12`, `2019-09`, `draft7`, `draft6` or `draft4`. */
bool gatelang_options_set_dialect(gatelang_options* options, const char* dialect, gatelang_error** error);
/* For imports, and for references in JSON Schemas, including those of tools. */
bool gatelang_options_reader(gatelang_options* options, gatelang_callback read, void* context, gatelang_error** error);
/* `types` is a NULL-terminated array: the return type, and then the type of each parameter. */
bool gatelang_options_function(gatelang_options* options, const char* name, const char* const* types,
                               gatelang_callback call, void* context, gatelang_error** error);

/* Rules */

/* These compile a rule file or a JSON Schema. */
gatelang_rules* gatelang_load(const char* path, const gatelang_options* options, gatelang_error** error);
gatelang_rules* gatelang_compile(const char* text, size_t size, const char* name, const gatelang_options* options,
                                 gatelang_error** error);
gatelang_rules* gatelang_from_schema(const char* json, size_t size, const gatelang_options* options,
                                     gatelang_error** error);
/* These read the file again, or take the rules of `newer`. Existing guard handles keep the previous rules, and so does
 * `rules` after an error. */
bool gatelang_reload(gatelang_rules* rules, gatelang_error** error);
bool gatelang_replace(gatelang_rules* rules, const gatelang_rules* newer, gatelang_error** error);
/* Returns the guard called `name`, or the file's first if `name` is NULL. */
gatelang_guard* gatelang_guard_named(const gatelang_rules* rules, const char* name, gatelang_error** error);
/* Returns a JSON list of strings. */
gatelang_text* gatelang_rules_get_guard_names(const gatelang_rules* rules, gatelang_error** error);
gatelang_view gatelang_guard_get_name(const gatelang_guard* guard);
uint32_t gatelang_guard_get_version(const gatelang_guard* guard);

/* Checks */

gatelang_given* gatelang_given_parse(const char* json, size_t size, gatelang_error** error);
/* Returns a copy that is validated and indexed once, for many checks with this guard. */
gatelang_given* gatelang_prepare(const gatelang_guard* guard, const gatelang_given* given, gatelang_error** error);

gatelang_result* gatelang_check(const gatelang_guard* guard, const char* text, size_t size, const gatelang_given* given,
                                gatelang_error** error);
/* Checks a provider's response: its text, or the arguments of its call of `tool`. */
gatelang_result* gatelang_check_response(const gatelang_guard* guard, const char* json, size_t size,
                                         const gatelang_given* given, const char* tool, gatelang_error** error);
/* `status` is the HTTP status, or 0 for a timeout or a lost connection. */
gatelang_result* gatelang_call_failed(const gatelang_guard* guard, int status, const char* detail,
                                      const gatelang_given* given, gatelang_error** error);

/* Both return false if `result` is NULL. */
bool gatelang_result_ok(const gatelang_result* result);
bool gatelang_result_retry(const gatelang_result* result);
gatelang_view gatelang_result_outcome(const gatelang_result* result);
gatelang_view gatelang_result_gate(const gatelang_result* result);
gatelang_view gatelang_result_code(const gatelang_result* result);
/* These return the value, and the complete result with its findings, as JSON. */
gatelang_text* gatelang_result_value(const gatelang_result* result, gatelang_error** error);
gatelang_text* gatelang_result_json(const gatelang_result* result, gatelang_error** error);
/* Returns the text to send back to the model. It is empty if the result is ok or the model call failed. */
gatelang_text* gatelang_result_get_feedback(const gatelang_result* result, gatelang_error** error);

/* Formulas */

/* `inputs` is a NULL-terminated array of alternating names and types. The formula may call the options' functions. */
gatelang_formula* gatelang_formula_compile(const char* text, size_t size, const char* const* inputs,
                                           const gatelang_options* options, gatelang_error** error);
/* Takes a JSON object of inputs, and returns a JSON value. */
gatelang_text* gatelang_formula_evaluate(const gatelang_formula* formula, const char* json, size_t size,
                                         gatelang_error** error);
/* Like gatelang_formula_evaluate, but returns {"ok": true, "value"} or {"ok": false, "code", "message"}. */
gatelang_text* gatelang_formula_try_evaluate(const gatelang_formula* formula, const char* json, size_t size,
                                             gatelang_error** error);
/* Returns {"name", "path", "text", "inputs", "calls"}. `inputs` maps each name to its type. `calls` is null if every
 * standard function is allowed. `name` and `path` are null unless the formula is from a result. */
gatelang_text* gatelang_formula_describe(const gatelang_formula* formula, gatelang_error** error);

/* Compiles the formulas in the result's value, in document order, with the inputs and functions that were checked. */
gatelang_formulas* gatelang_result_get_formulas(const gatelang_result* result, gatelang_error** error);
size_t gatelang_formulas_get_count(const gatelang_formulas* formulas);
gatelang_formula* gatelang_formulas_get_item(const gatelang_formulas* formulas, size_t index, gatelang_error** error);

/* JSON Schema and tools */

/* Returns {"schema", "local"}. `target` is `json-schema`, `openai`, `anthropic` or `gemini`. */
gatelang_text* gatelang_export(const gatelang_guard* guard, const char* target, const gatelang_given* given,
                               gatelang_error** error);
/* Like gatelang_export, with a list of tool definitions, one for each guard, as "schema". */
gatelang_text* gatelang_export_tools(const gatelang_rules* rules, const char* target, const gatelang_given* given,
                                     gatelang_error** error);
gatelang_schema* gatelang_schema_compile(const char* json, size_t size, bool formats, const gatelang_options* options,
                                         gatelang_error** error);
gatelang_result* gatelang_validate(const gatelang_schema* schema, const char* json, size_t size,
                                   gatelang_error** error);
gatelang_tools* gatelang_tools_compile(const char* definitions, size_t size, const gatelang_options* options,
                                       gatelang_error** error);
/* Returns a JSON list of strings. A member of a namespace is named `namespace.name`. */
gatelang_text* gatelang_tools_get_names(const gatelang_tools* tools, gatelang_error** error);
/* Compiles the tool now, and returns the reason that its definition is unusable, or empty text. */
gatelang_text* gatelang_tools_get_definition_error(const gatelang_tools* tools, const char* name,
                                                   gatelang_error** error);
/* Checks one call, whose arguments are JSON, or a custom tool's free text. */
gatelang_result* gatelang_tools_check_call(const gatelang_tools* tools, const char* name, const char* arguments,
                                           size_t size, const gatelang_given* given, gatelang_error** error);
/* Checks every call in a response, and returns {"ok", "failure", "calls"}. */
gatelang_text* gatelang_tools_check(const gatelang_tools* tools, const char* response, size_t size,
                                    gatelang_error** error);
/* Like gatelang_tools_check, with the host's data for the policy. */
gatelang_text* gatelang_tools_check_response(const gatelang_tools* tools, const char* response, size_t size,
                                             const gatelang_given* given, gatelang_error** error);

/* Streams: see gatelang/stream.hpp and gatelang/tool_stream.hpp for the details. */

/* With events, the answer is the arguments of the call of `tool`, unless that is NULL. `starts_in_reasoning` means that
 * the prompt has opened a reasoning block. */
gatelang_stream* gatelang_stream_start(const gatelang_guard* guard, const gatelang_given* given, const char* tool,
                                       bool starts_in_reasoning, gatelang_error** error);
/* This stream takes only events. Its partial value is a list of {"id", "name", "arguments"}. */
gatelang_stream* gatelang_tools_start_stream(const gatelang_tools* tools, const gatelang_given* given,
                                             gatelang_error** error);
/* These take the next bytes of the model's text, one of the provider's events, or the next bytes of the provider's
 * server-sent events or JSON Lines. Bytes may end anywhere. */
bool gatelang_stream_feed(gatelang_stream* stream, const char* text, size_t size, gatelang_error** error);
bool gatelang_stream_feed_event(gatelang_stream* stream, const char* json, size_t size, gatelang_error** error);
bool gatelang_stream_feed_body(gatelang_stream* stream, const char* bytes, size_t size, gatelang_error** error);
/* Reports that the call failed while it was read, as for gatelang_call_failed. Finish the stream next. */
bool gatelang_stream_fail(gatelang_stream* stream, int status, const char* detail, gatelang_error** error);
/* The first finishes the stream of a guard. The second finishes that of tools, and returns {"ok", "failure", "calls"}.
 */
gatelang_result* gatelang_stream_finish(gatelang_stream* stream, gatelang_error** error);
gatelang_text* gatelang_stream_finish_calls(gatelang_stream* stream, gatelang_error** error);

/* The changes that were made when the stream was last fed or finished: a JSON list of {"op", "path", "value"}. */
size_t gatelang_stream_get_patch_count(const gatelang_stream* stream);
gatelang_text* gatelang_stream_get_patches(const gatelang_stream* stream, gatelang_error** error);
/* Returns the whole partial value as JSON, at a cost in proportion to its size. */
gatelang_text* gatelang_stream_get_value(const gatelang_stream* stream, gatelang_error** error);
/* True if the answer has failed. The gate and the code are empty before that, and valid until the next input. */
bool gatelang_stream_should_abort(const gatelang_stream* stream);
gatelang_view gatelang_stream_get_abort_gate(const gatelang_stream* stream);
gatelang_view gatelang_stream_get_abort_code(const gatelang_stream* stream);

/* Counters and the ladder. Times are Unix seconds, and an amount of money is a decimal string. */

gatelang_counters* gatelang_counters_new(gatelang_error** error);
bool gatelang_counters_record(gatelang_counters* counters, const gatelang_result* result, const char* tier,
                              const char* model, gatelang_error** error);
bool gatelang_counters_merge(gatelang_counters* counters, const char* json, size_t size, gatelang_error** error);
gatelang_text* gatelang_counters_json(const gatelang_counters* counters, gatelang_error** error);
gatelang_text* gatelang_counters_prometheus(const gatelang_counters* counters, gatelang_error** error);

/* `saved` is the output of gatelang_account_json, or NULL for an empty account. */
gatelang_account* gatelang_account_new(const char* saved, gatelang_error** error);
gatelang_text* gatelang_account_json(const gatelang_account* account, gatelang_error** error);

/* `plan` is JSON that overrides the guard's `ladder` block. `plan`, `account` and `counters` may be NULL. */
gatelang_ladder* gatelang_ladder_new(const gatelang_guard* guard, const char* plan, gatelang_account* account,
                                     gatelang_counters* counters, gatelang_error** error);
gatelang_climb* gatelang_climb_start(const gatelang_ladder* ladder, const gatelang_given* given,
                                     gatelang_error** error);

/* The views are null-terminated, and valid until the next call of gatelang_climb_next. */
typedef struct gatelang_model_call {
  gatelang_view tier;
  gatelang_view model;
  gatelang_view correction;
} gatelang_model_call;

/* The usage and cost of a call, as far as the host knows them. Any member may be zero. */
typedef struct gatelang_bill {
  uint64_t input_tokens;
  uint64_t output_tokens;
  const char* cost;
} gatelang_bill;

/* Sets `*call` to the call to make. Returns false once the climb has stopped, and on failure, which
 * gatelang_climb_get_stop tells apart. */
bool gatelang_climb_next(gatelang_climb* climb, int64_t now, gatelang_model_call* call, gatelang_error** error);
/* Report each call with one of these three, or with gatelang_climb_report_stream. */
bool gatelang_climb_answer(gatelang_climb* climb, const char* text, size_t size, const gatelang_bill* bill,
                           gatelang_error** error);
bool gatelang_climb_respond(gatelang_climb* climb, const char* json, size_t size, const char* tool,
                            const gatelang_bill* bill, gatelang_error** error);
bool gatelang_climb_fail(gatelang_climb* climb, int status, const char* detail, const gatelang_bill* bill,
                         gatelang_error** error);
/* Like gatelang_climb_answer, with the parts of the bill's input tokens that were read from and written to a cache. */
bool gatelang_climb_answer_cached(gatelang_climb* climb, const char* text, size_t size, const gatelang_bill* bill,
                                  uint64_t cache_read_tokens, uint64_t cache_write_tokens, gatelang_error** error);
/* Like gatelang_climb_fail, with the value of the Retry-After header, or NULL. */
bool gatelang_climb_fail_retry_after(gatelang_climb* climb, int status, const char* detail, const char* retry_after,
                                     const gatelang_bill* bill, gatelang_error** error);
/* To stream a call, feed the stream that the first returns until it ends or aborts, and report it with the second,
 * which finishes it. If another call follows, its last patches set its value to null. */
gatelang_stream* gatelang_climb_start_stream(gatelang_climb* climb, const char* tool, bool starts_in_reasoning,
                                             gatelang_error** error);
bool gatelang_climb_report_stream(gatelang_climb* climb, gatelang_stream* stream, const gatelang_bill* bill,
                                  gatelang_error** error);
/* The milliseconds to wait before gatelang_climb_next; 0 if the provider requested no delay. */
int64_t gatelang_climb_get_retry_delay_ms(const gatelang_climb* climb, gatelang_error** error);
/* Why the climb stopped, which is `answered`, `escalated`, `exhausted`, `budget` or `abandoned`. Empty until then. */
gatelang_view gatelang_climb_get_stop(const gatelang_climb* climb);
/* After the climb has stopped, these return its result, which can be taken only once, and its receipt as JSON. */
gatelang_result* gatelang_climb_result(gatelang_climb* climb, gatelang_error** error);
gatelang_text* gatelang_climb_receipt(const gatelang_climb* climb, gatelang_error** error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
