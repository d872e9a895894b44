#pragma once

// The IR of types. A Type defines both how a value is validated and which operations an expression may apply to it.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "junk/scanner.hpp"
#include "source/source.hpp"
#include "values/value.hpp"
#include "vm/builtin.hpp"
#include "vm/program.hpp"

namespace gatelang::lang {

using runtime::Kind;
using runtime::Value;

struct Expr;
struct FreeTextRules;
struct FunctionDeclaration;
struct Record;
struct Subschema;
struct Type;

/// A field, a `ref`'s record, a lambda's parameter or a formula's input.
struct Variable {
  std::string_view name;
  const Type* type = nullptr;
  Span span = {};
  /// Unique within its IrContext.
  std::uint32_t id = 0;
};

/// A list of given rows in which a `ref` or a `one per` looks up ids.
struct Table {
  const Expr* rows = nullptr;
  const Type* row_type = nullptr;
  const Type* key_type = nullptr;
  runtime::TableSpec spec;
};

struct JunkPattern {
  runtime::JunkRule rule;
  Span span;
  struct Example {
    Value text;
    Span span;
  };
  std::vector<Example> catches;
  std::vector<Example> spares;
};

using JunkPatterns = std::vector<const JunkPattern*>;

/// `junk default + Mine - Theirs`; `junk off` has no changes.
struct JunkSelection {
  struct Change {
    bool adds = true;
    JunkPatterns patterns;
  };
  /// The selection starts with `+` or `-`, so it modifies the inherited patterns instead of replacing them.
  bool relative = false;
  std::vector<Change> changes;

  JunkPatterns apply_to(JunkPatterns active_patterns) const;
};

/// One `else` clause.
struct Fallback {
  enum class Kind : std::uint8_t { value, drop, clamp, redact };
  Kind kind = Kind::value;
  Span span;
  const Expr* value = nullptr;
  /// The value after the checks of its type, if they could run at compile time; otherwise absent.
  Value folded_value = {};
  /// The variable `it`, which holds the value that the model wrote. It is null unless `value` reads it.
  const Variable* it = nullptr;
};

/// A type with its `else` clauses: that of a field, a list element, a map value or a guard's output.
struct Slot {
  const Type* type = nullptr;
  std::vector<Fallback> fallbacks = {};

  bool has_fallback(Fallback::Kind kind) const;
};

/// `where EXPR message TEXT`
struct Condition {
  const Variable* it = nullptr;
  const Expr* test = nullptr;
  /// The name of the type that declares the condition, such as `uuid`. It is the code of a failure.
  std::string_view type_name = {};
  const Expr* message = nullptr;
};

/// `unique`, or `unique by KEY`
struct UniqueConstraint {
  Value key;
  runtime::Register key_slot = 0;
  Span span;
};

/// `one per LIST by KEY fill { … }`
struct OnePer {
  const Table* table = nullptr;
  runtime::Register key_slot = 0;
  Span span;
  /// The record to insert for a missing id, or null. Its key field reads the variable `missing_key`.
  const Expr* fill = nullptr;
  const Variable* missing_key = nullptr;
};

/// `formula over …`
struct FormulaType {
  /// The inputs are either the elements of `input_list`, with their names and types under `name_key` and `type_key`,
  /// or the fields of `input_record`.
  const Expr* input_list = nullptr;
  Value name_key;
  Value type_key;
  const Record* input_record = nullptr;
  std::vector<const runtime::Builtin*> functions;
  /// The `fn` and `extern fn` declarations that `calls` names.
  std::vector<const FunctionDeclaration*> declared_functions;
  /// The allowed functions that the compiler provides, such as `all`.
  std::vector<std::string_view> special_forms;
  /// There is no `calls` clause, so every standard function is allowed.
  bool allows_all_functions = false;
  const Type* result_type = nullptr;
  /// A list of records of inputs, on each of which the formula must succeed.
  Value samples;
  /// The model's list of `{ inputs, expected }`.
  const Expr* examples = nullptr;
  /// The sibling field of `defines`, whose value names the formula.
  const Expr* name = nullptr;
  std::shared_ptr<const runtime::FormulaValidator> validator;
};

/// A check of a string against the host's data, which a StringValidator performs.
struct StringConstraint {
  enum class Kind : std::uint8_t {
    quote,      ///< `quote from SOURCE`; the argument is SOURCE
    free_text,  ///< all the `without`, `links in` and `cites` modifiers of one type
    sql,        ///< `sql over TABLES`; the argument is TABLES
  };
  Kind kind;
  Span span;
  std::vector<const Expr*> arguments;
  std::shared_ptr<const runtime::StringValidator> validator;
  /// If it is set, it validates the first argument when the given data is prepared, so a failure is the caller's error.
  std::shared_ptr<const runtime::StringValidator> argument_validator = {};
  const FreeTextRules* free_text = nullptr;
};

/// The order matters: see `Type::is_dynamic`, `is_primitive` and `is_scalar`.
enum class TypeKind : std::uint8_t {
  /// The type of an error node, or the element type of `[]`. It is compatible with every type.
  unknown,
  any,
  null,
  blank,
  boolean,
  integer,
  number,
  string,
  date,
  /// A closed set; a literal type is a set of one.
  set,
  list,
  map,
  record,
  union_type,
  ref,
  formula,
  /// A reference to a declared type from inside its own definition.
  recursion,
};

struct Type {
  TypeKind kind = TypeKind::unknown;
  /// The name that it was declared with, if any.
  std::string_view name = {};
  Span span = {};
  /// The nesting depth of lists, maps and unions.
  std::uint32_t depth = 0;

  // These three also apply to all nested values.
  bool exact = false;
  bool strict = false;
  const JunkSelection* junk = nullptr;

  std::vector<Condition> conditions = {};
  /// Numbers.
  std::optional<runtime::Range> range = {};
  /// A rule file's `int` or `number`: at an open end of `range`, it must fit 64 bits or a finite double.
  bool has_native_range = false;
  /// Strings, lists and maps.
  std::optional<runtime::Range> size = {};
  /// Strings.
  bool allow_blank = false;
  /// A string that holds an RFC 3339 date-time. Use is_datetime_type(), which also inspects conditions.
  bool is_datetime = false;
  std::vector<std::shared_ptr<const runtime::Pattern>> patterns = {};
  std::vector<StringConstraint> constraints = {};
  /// Sets.
  std::span<const Value> members = {};
  /// Lists and maps. Refined copies of a type share it.
  const Slot* element = nullptr;
  /// Maps.
  const Type* key = nullptr;
  /// Lists.
  std::vector<UniqueConstraint> unique = {};
  const OnePer* one_per = nullptr;
  const Record* record = nullptr;
  std::vector<const Type*> alternatives = {};
  /// Refs.
  const Table* table = nullptr;
  /// Refs and quotes: the NAME of `as NAME`.
  const Variable* binding = nullptr;
  const FormulaType* formula = nullptr;
  /// Recursion: points to the declaration's type, which is null until the declaration has been checked.
  const Type* const* target = nullptr;

  /// The JSON Schema that it was translated from. The type accepts a superset of what the schema accepts.
  const Subschema* schema = nullptr;
  /// After its repairs, the value must be valid against `schema`.
  bool validates = false;
  /// That validation is also part of the enclosing record's. It runs early so that the field's `else` can handle it.
  bool validates_early = false;

  bool is(TypeKind expected) const { return kind == expected; }
  /// Whether the kind of the value is known only at run time: `any` or `unknown`.
  bool is_dynamic() const { return kind <= TypeKind::any; }
  /// Whether the kind has no operands such as members or an element type. It includes the dynamic kinds.
  bool is_primitive() const { return kind <= TypeKind::date; }
  /// Whether the kind is primitive or a set.
  bool is_scalar() const { return kind <= TypeKind::set; }
};

struct Field : Slot {
  Value key;
  Span span;
  bool optional = false;
  const Variable* variable = nullptr;
  /// The NAME of `ref … as NAME` or `quote … as NAME`.
  const Variable* binding = nullptr;
  /// Set for `name = EXPR`.
  const Expr* computed = nullptr;
  /// `let name = EXPR`: a computed field that is neither a key of the answer nor released.
  bool is_hidden = false;
};

struct Rule {
  /// `else field = VALUE`
  struct Assignment {
    std::uint32_t field = 0;
    Fallback replacement;
  };
  std::string_view name;
  Span span;
  const Expr* test = nullptr;
  const Expr* message = nullptr;
  bool warns = false;
  bool escalates = false;
  std::vector<Assignment> assignments = {};
  /// The rule runs after this many fields of its record.
  std::uint32_t preceding_field_count = 0;
};

struct Record {
  std::string_view name = {};
  Span span = {};
  std::vector<Field> fields = {};
  std::vector<Rule> rules = {};
  /// The index in `fields` of each key.
  std::unordered_map<std::string_view, std::uint32_t> slots = {};
  /// If a JSON Schema allows undeclared keys, the map type that checks them. Such keys are retained.
  const Type* additional_properties = nullptr;
  /// The variables of enclosing records that this inline record, or one nested in it, reads.
  std::vector<const Variable*> captures = {};
  /// It has captures or a `defines` formula, so it is emitted in the procedure of its parent.
  bool is_inlined = false;

  /// Appends `field`. Returns false if its key is a duplicate, in which case `find_field` finds the earlier field.
  bool add_field(Field field);
  /// Returns null for a `let`, which only the members of its own record can read.
  const Field* find_field(std::string_view key) const;
  const Field* find_field_or_let(std::string_view key) const;
  runtime::Register get_slot(const Field& field) const {
    return static_cast<runtime::Register>(&field - fields.data());
  }
};

/// Returns the shared, unrefined type of a primitive `kind`.
const Type& get_primitive_type(TypeKind kind);

}  // namespace gatelang::lang
