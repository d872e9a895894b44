// The checks `free_*`, `model_total` and `missing_rows`. A field is reported if its name suggests a fact and neither
// its type nor a rule verifies the value.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "ir/free_text.hpp"
#include "ir/type_queries.hpp"
#include "lint/field_names.hpp"
#include "lint/lint_context.hpp"

namespace gatelang::tooling {
namespace {

/// Returns `type`, or its element type if it is a list, without the `null` and `blank` alternatives.
const lang::Type& get_content_type(const lang::Type& type, bool unwraps_list = true) {
  if (type.is(lang::TypeKind::list) && unwraps_list) return get_content_type(*type.element->type, false);
  const lang::Type* sole_type = nullptr;
  for (const lang::Type* alternative : type.alternatives) {
    if (alternative->is(lang::TypeKind::null) || alternative->is(lang::TypeKind::blank)) continue;
    if (sole_type != nullptr) return type;
    sole_type = alternative;
  }
  return sole_type == nullptr || !type.conditions.empty() ? type : get_content_type(*sole_type, unwraps_list);
}

bool is_numeric(const lang::Type& type) { return type.is(lang::TypeKind::integer) || type.is(lang::TypeKind::number); }

bool is_quote(const lang::Type& type) {
  return std::ranges::contains(type.constraints, lang::StringConstraint::Kind::quote, &lang::StringConstraint::kind);
}

/// Returns true if `links in` or `cites` checks the facts of `category` in a string of `type`.
bool has_free_text_check(const lang::Type& type, FieldCategory category) {
  const lang::FreeTextRules* rules = lang::find_free_text_rules(type);
  if (rules == nullptr) return false;
  if (category == FieldCategory::url) return !rules->link_lists.empty();
  return (category == FieldCategory::id || category == FieldCategory::quote) && !rules->citation_lists.empty();
}

bool is_list_with_numbers(const lang::Field& field) {
  if (!lang::strip_nullable(*field.type).is(lang::TypeKind::list)) return false;
  const lang::Type& element = get_content_type(*field.type);
  const auto holds_number = [](const lang::Field& inner) { return is_numeric(lang::strip_nullable(*inner.type)); };
  return is_numeric(element) ||
         (element.record != nullptr && std::ranges::any_of(element.record->fields, holds_number));
}

/// Returns the first required `ref` field of `record`, which identifies the host row that it describes, or null.
const lang::Field* find_subject_ref(const lang::Record& record) {
  const auto is_subject = [](const lang::Field& field) {
    return field.type->is(lang::TypeKind::ref) && !field.optional && field.computed == nullptr;
  };
  const auto found = std::ranges::find_if(record.fields, is_subject);
  return found == record.fields.end() ? nullptr : &*found;
}

class FieldLinter {
 public:
  explicit FieldLinter(LintContext& context) : context_(context) {
    for (const lang::Declaration* declaration : context.unit.declarations) {
      if (declaration->given != nullptr) collect_host_keys(*declaration);
    }
    for (const lang::Record* record : context.reachable.records) {
      for (const lang::Field& field : record->fields) {
        if (field.computed != nullptr ? reads_host_data(*field.computed) : is_quote(get_content_type(*field.type)))
          host_derived_fields_.insert(context_.get_original(&field));
      }
    }
    for (const lang::Record* record : context.reachable.records) collect_checked_fields(*record);
    for (const lang::Slot* slot : context.reachable.slots) collect_list_keys(lang::strip_nullable(*slot->type));
  }

  void run() {
    for (const lang::Record* record : context_.reachable.records) {
      const bool has_subject_ref = find_subject_ref(*record) != nullptr;
      const auto numeric_field_count = std::ranges::count_if(
          record->fields, [](const lang::Field& field) { return is_numeric(lang::strip_nullable(*field.type)); });
      const bool has_addends = numeric_field_count > 2 || std::ranges::any_of(record->fields, is_list_with_numbers);
      for (const lang::Field& member : record->fields) {
        const lang::Field& field = *context_.get_original(&member);
        if (field.computed != nullptr || host_checked_fields_.contains(&field) || host_derived_fields_.contains(&field))
          continue;
        if (!lint_category(field) && has_addends) lint_total(field);
        if (!has_subject_ref && !is_selection_name(field.key.text())) lint_missing_rows(*field.type, field.span);
      }
    }
    for (const lang::GuardDeclaration* guard : context_.unit.guards) {
      if (!is_selection_name(guard->name)) lint_missing_rows(*guard->output.type, guard->span);
    }
  }

 private:
  void collect_host_keys(const lang::Declaration& given) {
    host_keys_.emplace(given.name, "");
    const lang::Record* row = get_content_type(*given.type).record;
    if (row == nullptr) return;
    const bool is_list = lang::strip_nullable(*given.type).is(lang::TypeKind::list);
    for (const lang::Field& field : row->fields) host_keys_.emplace(field.key.text(), is_list ? given.name : "");
  }

  bool reads_host_data(const lang::Expr& expr) const {
    return lang::any_subexpression(expr, [&](const lang::Expr& part) {
      const auto owner = part.is(lang::ExprKind::variable) ? context_.fields_by_variable.find(part.variable)
                                                           : context_.fields_by_variable.end();
      const bool is_row = owner != context_.fields_by_variable.end() && owner->second->binding == part.variable;
      return is_row || part.is(lang::ExprKind::given) ||
             (part.is(lang::ExprKind::call) && lang::is_impure(*part.builtin) && part.builtin->context != nullptr) ||
             (part.is(lang::ExprKind::call_function) && !part.function->is_constant) ||
             host_derived_fields_.contains(context_.resolve_field(part));
    });
  }

  /// Rules with `else warn` are skipped, because they do not reject or change the value.
  void collect_checked_fields(const lang::Record& record) {
    for (const lang::Rule& rule : record.rules) {
      if (!rule.warns) collect_condition_fields(*rule.test);
    }
    for (const lang::Field& field : record.fields) {
      for (const lang::Type* type : {field.type, &get_content_type(*field.type)}) {
        for (const lang::Condition& condition : type->conditions) {
          if (reads_host_data(*condition.test)) host_checked_fields_.insert(context_.get_original(&field));
          if (lang::collect_free_variables(*condition.test).size() > 1)
            compared_fields_.insert(context_.get_original(&field));
        }
      }
    }
  }

  void collect_condition_fields(const lang::Expr& test) {
    if (test.is(lang::ExprKind::logical_and)) {
      for (const lang::Expr* part : test.operands) collect_condition_fields(*part);
      return;
    }
    std::unordered_set<const lang::Field*> fields_read;
    std::vector<const lang::Expr*> pending{&test};
    const auto collect_field = [&](const lang::Expr& part) {
      const lang::Field* field = context_.resolve_field(part);
      if (field != nullptr && fields_read.insert(field).second && field->is_hidden) pending.push_back(field->computed);
      const bool restricts_value =
          part.is(lang::ExprKind::in_set) || part.is(lang::ExprKind::in_collection) || part.is(lang::ExprKind::matches);
      if (restricts_value) restricted_fields_.insert(context_.resolve_field(part[0]));
      return false;
    };
    for (std::size_t index = 0; index < pending.size(); ++index)
      lang::any_subexpression(*pending[index], collect_field);
    // A `let` stands for the fields that it reads.
    std::erase_if(fields_read, [](const lang::Field* field) { return field->is_hidden; });
    if (reads_host_data(test)) host_checked_fields_.insert(fields_read.begin(), fields_read.end());
    if (fields_read.size() > 1) compared_fields_.insert(fields_read.begin(), fields_read.end());
  }

  /// `one per` checks its key against the host's ids. `unique by` indicates ids that the model is meant to generate.
  void collect_list_keys(const lang::Type& list) {
    const lang::Record* record =
        list.is(lang::TypeKind::list) ? lang::strip_nullable(*list.element->type).record : nullptr;
    if (record == nullptr) return;
    const auto find_key_field = [&](runtime::Value key) {
      return context_.get_original(record->find_field(key.text()));
    };
    if (list.one_per != nullptr) host_checked_fields_.insert(find_key_field(list.one_per->table->spec.key));
    for (const lang::UniqueConstraint& unique : list.unique) {
      if (unique.key.is(runtime::Kind::string)) restricted_fields_.insert(find_key_field(unique.key));
    }
  }

  /// Returns true if it reports `field`. A constrained value, such as a `url` or a number, is reported only if the
  /// given data has a field of the same name.
  bool lint_category(const lang::Field& field) {
    const lang::Type& content = get_content_type(*field.type);
    const bool is_string = content.is(lang::TypeKind::string);
    const bool is_unconstrained =
        is_string && content.patterns.empty() && content.conditions.empty() && !restricted_fields_.contains(&field);
    const FieldCategory category = classify_field_name(field.key.text());
    const auto host = host_keys_.find(field.key.text());
    const bool is_copy =
        host != host_keys_.end() && (is_string || is_numeric(content)) && !compared_fields_.contains(&field);
    if (category == FieldCategory::other || has_free_text_check(content, category) ||
        !(is_unconstrained || (is_copy && category != FieldCategory::choice)))
      return false;
    report_category(field, category, host == host_keys_.end() ? "" : host->second);
    return true;
  }

  void report_category(const lang::Field& field, FieldCategory category, std::string_view host_list) {
    const std::string_view key = field.key.text();
    const auto report_unchecked = [&](std::string_view check, std::string_view category_name, std::string hint) {
      context_.report(
          check, field.span,
          fmt::format("{} looks like {}, and the model can invent one", lang::quote_code(key), category_name),
          std::move(hint));
    };
    const std::string compute_hint = fmt::format("let the model choose a row with `ref … as row`, and compute {}",
                                                 lang::quote_code(fmt::format("{0} = row.{0}", key)));
    switch (category) {
      case FieldCategory::id:
        return report_unchecked(lints::free_id, "an id",
                                host_list.empty()
                                    ? "pass the real ids as `given` data, and write `ref LIST by KEY`"
                                    : "write " + lang::quote_code(fmt::format("ref {} by {}", host_list, key)));
      case FieldCategory::quote:
        return report_unchecked(lints::free_quote, "a quotation",
                                "pass the source text as `given` data, and write `quote from SOURCE`");
      case FieldCategory::url: return report_unchecked(lints::free_url, "a URL", compute_hint);
      case FieldCategory::price: return report_unchecked(lints::free_price, "a price", compute_hint);
      default:
        return context_.report(
            lints::free_enum, field.span,
            fmt::format("{} looks like an enumeration, but accepts any string", lang::quote_code(key)),
            "declare the choices as a `set`, and use that as the type");
    }
  }

  void lint_total(const lang::Field& field) {
    if (!is_numeric(lang::strip_nullable(*field.type)) || !is_total_name(field.key.text()) ||
        compared_fields_.contains(&field))
      return;
    context_.report(
        lints::model_total, field.span,
        fmt::format("the model computes {}, and no rule checks the result", lang::quote_code(field.key.text())),
        fmt::format("compute it with {}, or add a rule that compares it with its operands",
                    lang::quote_code(fmt::format("{} = …", field.key.text()))));
  }

  /// A list is treated as a selection, and not reported, if it has a maximum size or its records contain only ids.
  void lint_missing_rows(const lang::Type& type, lang::Span span) {
    const lang::Type& list = lang::strip_nullable(type);
    if (!list.is(lang::TypeKind::list) || list.one_per != nullptr ||
        (list.size && !list.size->high.is(runtime::Kind::absent)))
      return;
    const lang::Record* record = lang::strip_nullable(*list.element->type).record;
    const lang::Field* subject = record == nullptr ? nullptr : find_subject_ref(*record);
    const auto is_model_written = [](const lang::Field& field) {
      return field.computed == nullptr && !field.type->is(lang::TypeKind::ref);
    };
    if (subject == nullptr || std::ranges::none_of(record->fields, is_model_written)) return;
    const runtime::TableSpec& table = subject->type->table->spec;
    if (table.key.is(runtime::Kind::absent)) return;
    const bool has_same_key = table.key.text() == subject->key.text();
    context_.report(
        lints::missing_rows, span,
        fmt::format("this list passes even if the model omits a row of {}", lang::quote_code(table.source)),
        fmt::format("{}add {}, with a `fill` if a missing row has a safe default",
                    has_same_key ? "" : fmt::format("name the id {}, and ", lang::quote_code(table.key.text())),
                    lang::quote_code(fmt::format("one per {} by {}", table.source, table.key.text()))));
  }

  LintContext& context_;
  /// Maps each name in the given data to the name of the list whose rows have that field, or to an empty string.
  std::unordered_map<std::string_view, std::string_view> host_keys_;
  /// The quotes, and the computed fields that depend on the host's data.
  std::unordered_set<const lang::Field*> host_derived_fields_;
  // The fields that are checked against the host's data, compared with another field, or restricted to certain values.
  std::unordered_set<const lang::Field*> host_checked_fields_;
  std::unordered_set<const lang::Field*> compared_fields_;
  std::unordered_set<const lang::Field*> restricted_fields_;
};

}  // namespace

void lint_fields(LintContext& context) { FieldLinter(context).run(); }

}  // namespace gatelang::tooling
