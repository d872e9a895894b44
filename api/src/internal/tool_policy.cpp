#include "internal/tool_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "emit/emitter.hpp"
#include "free_text/masker.hpp"
#include "gatelang/errors.hpp"
#include "internal/compared_records.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/tool_given.hpp"
#include "ir/subschema.hpp"
#include "ir/type_queries.hpp"
#include "optimize/optimizer.hpp"
#include "schema/declared_keys.hpp"

namespace gatelang {
namespace {

/// Whether the rule file chose the guard's junk patterns, with a `junk` clause or its own list `default`.
bool has_explicit_junk(const lang::CompilationUnit& unit, const lang::GuardDeclaration& guard) {
  for (const lang::ParsedFile& file : unit.files) {
    if (file.source != guard.span.source) continue;
    for (const lang::Node* node : file.syntax->children) {
      if (node->is(lang::NodeKind::guard) && (*node)[0].text == guard.name &&
          node->find_child(lang::NodeKind::junk_choice) != nullptr)
        return true;
    }
  }
  return std::ranges::any_of(unit.declarations, [](const lang::Declaration* declaration) {
    return declaration->name == "default" && !declaration->junk.empty() && !declaration->span.source->is_standard();
  });
}

/// Compares the fields of a guard with the keys that a tool's schema allows, at every depth.
class PolicyFieldValidator {
 public:
  /// The schemas that may apply to one value.
  using Schemas = std::set<const lang::Subschema*>;

  PolicyFieldValidator(std::string_view tool_name, lang::DiagnosticSink& diagnostics)
      : tool_name_(tool_name), diagnostics_(diagnostics) {}

  void validate_output(const lang::GuardDeclaration& guard, const lang::Subschema* schema) {
    compared_records_ = collect_compared_records(guard);
    enqueue_type(*guard.output.type, {schema});
    while (!pending_.empty()) {
      const auto& [type, schemas] = *pending_.back();
      pending_.pop_back();
      if (type->is(lang::TypeKind::record)) validate_record(*type->record, type->strict, schemas);
      if (type->element != nullptr) enqueue_type(*type->element->type, collect_element_schemas(*type, schemas));
    }
  }

 private:
  using Position = std::pair<const lang::Type*, Schemas>;

  void enqueue_type(const lang::Type& type, Schemas schemas) {
    schemas.erase(nullptr);
    for (std::vector stack(schemas.begin(), schemas.end()); !stack.empty();) {
      const lang::Subschema* schema = stack.back();
      stack.pop_back();
      for (const lang::Subschema* part : schema->get_same_instance_subschemas()) {
        if (part != nullptr && schemas.insert(part).second) stack.push_back(part);
      }
    }
    if (schemas.empty()) return;
    for (const lang::Type* alternative : lang::flatten_union(type)) {
      if (const auto [entry, is_new] = visited_.emplace(alternative, schemas); is_new) pending_.push_back(&*entry);
    }
  }

  static Schemas collect_element_schemas(const lang::Type& container, const Schemas& schemas) {
    Schemas elements;
    for (const lang::Subschema* schema : schemas) {
      if (container.is(lang::TypeKind::list)) {
        elements.insert(schema->items);
        elements.insert(schema->prefix_items.begin(), schema->prefix_items.end());
        continue;
      }
      elements.insert(schema->additional_properties);
      for (const auto& property : schema->properties) elements.insert(property.schema);
    }
    return elements;
  }

  void validate_record(const lang::Record& record, bool is_strict, const Schemas& schemas) {
    bool has_properties = false;
    bool is_open = false;
    std::set<std::string_view> declared_keys;
    for (const lang::Subschema* schema : schemas) {
      has_properties = has_properties || lang::has_properties_keyword(*schema);
      is_open = is_open || lang::allows_other_keys(*schema);
      for (const auto& property : schema->properties) declared_keys.insert(property.key.text());
      for (const runtime::Value key : schema->required) declared_keys.insert(key.text());
    }
    const auto is_listed = [&](std::string_view key) { return record.find_field(key) != nullptr; };
    const bool lists_all_keys = has_properties && !is_open && std::ranges::all_of(declared_keys, is_listed);
    if (compared_records_.contains(&record) && !is_strict && !lists_all_keys) {
      diagnostics_.add(record.span,
                       fmt::format("the guard compares this record as a whole, but the tool {} allows other keys in it",
                                   lang::quote_code(tool_name_)),
                       "compare its fields, list every argument, or make the record `strict`");
    }
    for (const lang::Field& field : record.fields) {
      if (field.computed != nullptr) continue;
      Schemas field_schemas;
      for (const lang::Subschema* schema : schemas) field_schemas.insert(schema->find_property(field.key.text()));
      enqueue_type(*field.type, std::move(field_schemas));
      if (!has_properties || is_open || declared_keys.contains(field.key.text())) continue;
      lang::NameSuggester suggester(field.key.text());
      for (const std::string_view key : declared_keys) suggester.add_candidate(key);
      diagnostics_.add(field.span,
                       fmt::format("the schema of the tool {} does not declare {}", lang::quote_code(tool_name_),
                                   lang::quote_code(field.key.text())),
                       suggester.format_hint("no call can have this argument"));
    }
  }

  std::string_view tool_name_;
  lang::DiagnosticSink& diagnostics_;
  std::set<const lang::Record*> compared_records_;
  std::set<Position> visited_;
  std::vector<const Position*> pending_;
};

}  // namespace

std::string make_policy_guard_name(std::string_view qualified_name) {
  const auto is_replaced = [](char byte) {
    return !(byte >= 'a' && byte <= 'z') && !(byte >= 'A' && byte <= 'Z') && !(byte >= '0' && byte <= '9');
  };
  std::string guard_name(qualified_name);
  std::ranges::replace_if(guard_name, is_replaced, '_');
  return guard_name;
}

ToolPolicy::ToolPolicy(Rules rules, std::string_view guard_name, bool exact)
    : rules_(std::move(rules)),
      declared_guard_(rules_.guard(guard_name)),
      exact_(exact),
      reads_earlier_calls_(uses_earlier_calls(declared_guard_)) {}

const Guard& ToolPolicy::get_argument_guard() const {
  struct EmittedGuard {
    /// Keeps the IR alive.
    Guard original;
    Guard::Data data;
    runtime::Program program = {};
    runtime::GuardEntry entry = {};
  };
  std::call_once(is_emitted_, [&] {
    const Guard::Data& original = *HandleAccess::get_data(declared_guard_);
    lang::GuardDeclaration declaration = *original.declaration;
    declaration.exact = declaration.exact || exact_;
    // The default list is for prose. The schema stage has already applied the list `ToolArguments`.
    if (!has_explicit_junk(*original.unit, declaration)) declaration.junk.clear();
    const auto owner = std::make_shared<EmittedGuard>(declared_guard_, original);
    lang::DiagnosticSink diagnostics;
    try {
      lang::Emitter emitter(owner->program, {.declarations = original.unit->declarations, .tool_policy = true});
      owner->entry = emitter.emit_guard(declaration, diagnostics);
    } catch (const lang::ProgramTooLargeError& error) {
      diagnostics.add(declaration.span, error.what());
    }
    if (!diagnostics.empty()) throw RuleError(diagnostics.to_diagnostics());
    lang::finish_program(owner->program, HandleAccess::get_data(rules_)->compile_options.fast_paths);
    owner->data.program = &owner->program;
    owner->data.entry = &owner->entry;
    argument_guard_ = HandleAccess::make_handle<Guard>(std::shared_ptr<const Guard::Data>(owner, &owner->data));
  });
  return *argument_guard_;
}

void ToolPolicy::validate_against_tool(std::string_view tool_name, const Guard& schema_guard, bool is_custom,
                                       lang::DiagnosticSink& diagnostics) const {
  const lang::GuardDeclaration& guard = *HandleAccess::get_data(declared_guard_)->declaration;
  if (guard.takes_text && !is_custom) {
    diagnostics.add(guard.span,
                    fmt::format("the guard's output is free text, but the tool {} takes JSON arguments",
                                lang::quote_code(tool_name)),
                    "write `output { … }` with a field for each argument to check");
  }
  PolicyFieldValidator(tool_name, diagnostics)
      .validate_output(guard, HandleAccess::get_data(schema_guard)->declaration->output.type->schema);
}

void ToolPolicy::adopt_schema_result(Result& schema_result, std::string_view arguments) const {
  const runtime::GuardEntry& entry = *HandleAccess::get_data(declared_guard_)->entry;
  Result::Data& data = *HandleAccess::get_data(schema_result);
  data.check_result.version = entry.version;
  if (entry.masker == nullptr || data.check_result.findings.empty()) return;
  data.arena.set_limit(runtime::Arena::unlimited);
  const std::string_view input = data.arena.copy_text(arguments.substr(0, data.guard->limits->answer_bytes));
  entry.masker->mask_findings(data.check_result, runtime::Value::string(input), data.arena);
}

Result ToolPolicy::check_arguments(Result schema_result, const Given& given, std::size_t byte_count) const {
  const runtime::CheckResult& schema_stage = HandleAccess::get_data(schema_result)->check_result;
  CheckSession session(get_argument_guard());
  runtime::GuardRunner runner = session.begin(given, byte_count);
  if (schema_stage.value.is(runtime::Kind::string) && !HandleAccess::get_data(declared_guard_)->entry->takes_text) {
    runner.check_text(schema_result.value().json(), true);
  } else {
    runner.check_value(schema_stage.value, true);
  }

  runtime::CheckResult& combined = session.check_result();
  combined.guard = schema_stage.guard;
  combined.findings.insert(combined.findings.begin(), schema_stage.findings.begin(), schema_stage.findings.end());
  combined.findings_omitted += schema_stage.findings_omitted;
  if (combined.outcome == Outcome::accepted) combined.outcome = schema_stage.outcome;

  // The value and the findings point into `schema_result`, so the result owns it along with the given data.
  Result result = session.finish();
  const auto owner = std::make_shared<std::pair<Given, Result>>(given, std::move(schema_result));
  HandleAccess::get_data(result)->given = {owner, HandleAccess::get_data(owner->first).get()};
  return result;
}

}  // namespace gatelang
