#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "emit/constants.hpp"
#include "expressions/expression_checker.hpp"
#include "ir/compilation_unit.hpp"
#include "ir/compile_options.hpp"

namespace gatelang::lang {

/// Checks rule files and builds their CompilationUnit. Declarations may appear in any order, because each is resolved
/// on first use. The comments among the private methods name the file that defines each group.
class Checker final : GlobalScope {
 public:
  Checker(const CompileOptions& options, CompilationUnit& unit, DiagnosticSink& diagnostics);

  void check_file(std::string_view name, std::string_view text);
  /// Translates a JSON Schema to one guard that is named after the file.
  void check_schema_file(std::string_view name, std::string_view text);

 private:
  struct Symbol : Declaration {
    enum class ResolutionState : std::uint8_t { unresolved, resolving, resolved };
    ResolutionState state = ResolutionState::unresolved;
    /// `container_depth_` when resolution began. A self-reference is valid only at a greater depth.
    std::size_t container_depth_at_start = 0;
  };
  /// A user's symbol shadows a standard one, except inside the standard modules.
  struct SymbolTable {
    std::unordered_map<std::string_view, Symbol*> user;
    std::unordered_map<std::string_view, Symbol*> standard;
  };
  /// The record and the field whose type is being checked.
  struct FieldContext {
    const Record* record = nullptr;
    Field* field = nullptr;
    /// The number of lists and maps between the field and the type.
    std::size_t collection_depth = 0;
    /// The variables that are out of scope while an expression may read only given data; otherwise null.
    const std::vector<const Variable*>* hidden_variables = nullptr;
    /// The record in whose field `record` is written inline, or null.
    const Record* enclosing_record = nullptr;
    /// The number of variables in scope that belong to enclosing records.
    std::size_t outer_variable_count = 0;
  };
  /// Switches to the top level of `source`, with no variables and no field context, until it is destroyed.
  class TopLevelScope {
   public:
    TopLevelScope(Checker& checker, const Source* source);
    ~TopLevelScope();
    const std::vector<const Variable*>& saved_scope() const { return scope_; }

   private:
    Checker& checker_;
    const Source* source_;
    std::vector<const Variable*> scope_;
    FieldContext context_;
  };

  Span get_span(const Node& node) const { return expressions_.get_span(node); }

  // files.cpp
  void add_file(std::string_view name, std::string_view text, bool is_standard);
  void add_prelude();
  void import_file(const ParsedFile& importer, const Node& path);
  /// Reports an error at `span` if the file cannot be read.
  std::optional<std::string> read_file(const std::string& path, Span span);
  /// Returns the normalised form of `path`, which is relative to the directory of `importer`.
  static std::string resolve_path(const Source& importer, std::string_view path);
  void declare_symbols();
  void declare_symbol(const ParsedFile& file, const Node& node);

  // declarations.cpp
  /// Finds and resolves a symbol. If `skips_resolving` is true, a standard symbol takes priority over a user's symbol
  /// that is still being resolved.
  Symbol* find_symbol(SymbolTable& table, Span name, bool skips_resolving = false);
  void suggest_symbols(const SymbolTable& table, NameSuggester& suggester) const;
  void resolve_symbol(Symbol& symbol);
  void check_declaration(Symbol& symbol);
  const Type& check_set(const Node& node);
  void check_type_declaration(Symbol& symbol);
  void check_given(Symbol& symbol);
  /// Returns an absent value after an error.
  Value evaluate_constant(const Expr& expr, std::string_view role);
  const Expr* find_value(Span name) override;
  const Type* find_set(Span name) override;
  void suggest_values(NameSuggester& suggester) override { suggest_symbols(values_, suggester); }
  std::string explain_unusable(std::string_view name) override;
  void record_reference(const Reference& reference) override { unit_.references.push_back(reference); }

  // functions.cpp
  void check_function(Symbol& symbol);
  const Type& check_signature_type(const Node& node);
  void add_parameter(FunctionDeclaration& function, const Node& name, const Type& type);
  void link_extern_function(FunctionDeclaration& function, Span declaration);
  /// Both return null if no `fn` or `extern fn` has the name.
  const FunctionDeclaration* find_function(Span name) override;
  const FunctionDeclaration* find_function_by_name(std::string_view name, Span use);
  /// Returns null if the declaration has an error, or after reporting that `use` is recursive.
  const FunctionDeclaration* resolve_function(Symbol& symbol, Span use);
  void suggest_functions(NameSuggester& suggester) override { suggest_symbols(functions_, suggester); }
  void check_stub(TestDeclaration& test, const Node& node);

  // junk.cpp
  JunkPatterns check_junk_list(const Symbol& symbol);
  const JunkPattern* check_junk_pattern(std::string_view list, const Node& node);
  const JunkSelection& check_junk_selection(const Node& node);
  JunkPatterns find_junk(const Node& node);
  JunkPatterns get_default_junk();

  // types.cpp
  const Type& check_type(const Node& node);
  const Type& check_type_name(const Node& node);
  const Type* find_type(const Node& name) override { return &check_type_name(name); }
  const Type& make_set_type(const std::vector<Value>& members, Span span);
  const Type& check_collection(const Node& node);
  const Type& check_union(const Node& node);
  /// Flattens nested unions and merges literal types into one set. Returns the alternative itself if only one remains.
  const Type& make_union_type(const std::vector<const Type*>& terms, Span span);
  void check_union_is_decidable(const Type& union_type);
  const Type& make_blank_allowed(const Type& type);

  // modifiers.cpp
  /// If `base` is not null, the modifiers apply to it instead of the type in `node`.
  const Type& check_refined(const Node& node, const Type* base = nullptr);
  void apply_modifier(Type& type, const Node& node);
  bool require_kind(const Type& type, std::initializer_list<TypeKind> kinds, const Node& node,
                    std::string_view expected);
  void narrow_range(std::optional<runtime::Range>& range, const Node& node, bool is_integer);
  Value check_bound(const Node& node, bool is_integer);
  void add_condition(Type& type, const Node& node);
  void add_unique_constraint(Type& list, const Node& node);

  // refs.cpp
  const Type& check_ref(const Node& node);
  /// Declares the NAME of `as NAME` for the current field. Returns null after an error.
  const Variable* declare_binding(const Node& binding, const Type& type);
  const Table* check_table(const Node& list, const Node* key);
  /// Returns the type of the field `key` of `row` and sets `slot`, or reports an error and returns null.
  const Type* check_key(const Type& row, const Node& key, runtime::Register& slot);
  void add_one_per(Type& list, const Node& node);
  void add_fill(OnePer& one_per, const Type& element, const Node& node);

  // records.cpp
  /// Creates a record and its type, with named but unchecked fields. `check_members` completes it.
  std::pair<Type&, Record&> begin_record(const Node& node, std::string_view name);
  /// The first `inherited_count` fields come from a schema, and are already checked.
  void check_members(Record& record, const Node& node, std::size_t inherited_count = 0);
  void check_field(Record& record, Field& field, const Node& node);
  void check_rule(Record& record, const Node& node, std::uint32_t preceding_field_count);
  void check_assignment(Record& record, Rule& rule, const Node& node);
  void check_fallbacks(Slot& slot, const Node& owner, bool may_drop);
  /// Checks the expression of an `else`, in which `it` is the value that the model wrote.
  void check_conversion(Fallback& fallback, const Node& node);
  /// Whether a constant, a given or a user's type has the name. Such a name takes priority over an implicit variable.
  bool is_global_name(std::string_view name) const;
  /// Whether a field, a `let` or an `as` binding of the current record has the name.
  bool is_declared_in_record(std::string_view name) const;

  // spreads.cpp
  /// Returns null after an error.
  const Record* find_base_record(const Node& name);
  /// Adds the names of the fields of `...Base` to `record`. `copy_spread_members` completes them.
  void declare_spread(Record& record, const Node& node);
  /// Advances `field_count`, the number of checked fields, past the copied fields.
  void copy_spread_members(Record& record, const Node& node, std::uint32_t& field_count);
  /// Returns the type `name` if it cannot be resolved yet, because it spreads a record that is being checked.
  const Symbol* find_blocked_type(std::string_view name) const;

  // schemas.cpp
  const Type& check_schema_type(const Node& node);
  const Type& find_schema(const Node& path);
  const Type& read_schema(std::string_view name, std::string_view text, std::string_view fragment);
  void amend_record(Record& record, const Record& original, const Node& node);
  void register_schema_files();

  // formulas.cpp
  const Type& check_formula_type(const Node& node);
  void check_formula_inputs(FormulaType& formula, const Node& node);
  void check_samples(const Expr& samples, const Record& inputs);
  void check_formula_calls(FormulaType& formula, const Node& name);
  void check_formula_examples(FormulaType& formula, const Node& name);

  // quotes.cpp
  const Type& check_quote_type(const Node& node);

  // free_text.cpp
  std::shared_ptr<const runtime::Masker> make_masker(const GuardDeclaration& guard) const;
  void add_free_text_rule(Type& type, const Node& node);
  /// Whether the `else` of `slot` is the keyword `redact`, and not a value of that name. Reports a misplaced `redact`.
  bool check_redact_clause(const Slot& slot, const Node& action);

  // sql.cpp
  const Type& check_sql_type(const Node& node);

  // guards.cpp
  void check_guard(const ParsedFile& file, const Node& node);
  void check_on_failure(GuardDeclaration& guard, const Node& node);
  void check_output(GuardDeclaration& guard, const Node& node);
  void check_test(const Node& node);
  const Record& make_result_record(const GuardDeclaration& guard);

  // fallbacks.cpp
  void fold_fallback(Fallback& fallback, const Type& type);
  /// Whether `value` is valid for `type`. If it is constant, stores its checked value in `folded_value`.
  bool check_value(const Expr& value, const Type& type, Value* folded_value = nullptr);
  bool check_record_value(const Expr& literal, const Type& type);

  const CompileOptions& options_;
  CompilationUnit& unit_;
  IrContext& ir_;
  DiagnosticSink& diagnostics_;
  ExpressionChecker expressions_;
  ConstantEvaluator constants_;

  std::unordered_set<std::string> imported_;
  std::vector<Symbol*> symbols_;
  SymbolTable types_;
  SymbolTable values_;
  SymbolTable junk_lists_;
  SymbolTable functions_;
  /// The functions whose bodies are being checked, outermost first.
  std::vector<const FunctionDeclaration*> function_stack_;
  /// The records between `begin_record` and the end of `check_members`.
  std::unordered_set<const Record*> incomplete_records_;
  /// The record that each valid `...Base` names.
  std::unordered_map<const Node*, const Record*> spread_records_;
  std::size_t spread_member_count_ = 0;
  std::unordered_map<std::string, const Table*> tables_;
  /// Keyed by path and fragment.
  std::unordered_map<std::string, const Type*> schemas_;
  std::vector<const Source*> schema_sources_;
  FieldContext context_;
  /// The number of nested types and declarations that are being checked.
  std::size_t nesting_depth_ = 0;
  /// The number of those that are lists, maps or records.
  std::size_t container_depth_ = 0;
  /// These two are checked last, when every type is complete.
  std::vector<const Type*> unions_;
  std::vector<std::function<void()>> deferred_checks_;
  /// The index of each guard in `unit_.guards`, by name.
  std::unordered_map<std::string_view, std::size_t> guard_indexes_;
};

}  // namespace gatelang::lang
