#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "gatelang/outcome.hpp"
#include "gatelang/plan.hpp"
#include "ir/context.hpp"
#include "syntax/tree.hpp"

namespace gatelang::runtime {
class Masker;
struct StreamPlan;
}  // namespace gatelang::runtime

namespace gatelang::lang {

struct GivenDeclaration {
  Value key;
  Span span;
  bool optional = false;
  const Type* type = nullptr;
};

struct GuardDeclaration {
  std::string_view name;
  Span span;
  std::uint32_t version = 0;
  /// `output text`
  bool takes_text = false;
  /// The answer is the text of a query, possibly in a code fence.
  bool takes_query = false;
  bool exact = false;
  JunkPatterns junk = {};
  Slot output = {};
  Posture posture = Posture::none;
  /// `on_failure.value` is null if the guard has no `on failure` clause.
  Fallback on_failure = {};
  std::optional<Plan> ladder = {};
  /// Hides the matches of the guard's `without` lists in findings. It is null if there are none.
  std::shared_ptr<const runtime::Masker> masker = {};
  /// The answer is the arguments of a tool call. See `EmitOptions::tool_arguments`.
  bool takes_tool_arguments = false;
  /// Null until the first stream. Only `get_stream_plan` accesses it, under a lock.
  mutable std::shared_ptr<const runtime::StreamPlan> stream_plan = {};
};

/// `stub NAME(PARAMETERS) = EXPR` in a test.
struct Stub {
  const FunctionDeclaration* target = nullptr;
  const FunctionDeclaration* replacement = nullptr;
};

struct TestDeclaration {
  std::string_view name;
  Span span;
  const GuardDeclaration* guard = nullptr;
  /// The model's text, or a value to serialise as JSON. A test has either `answer` or a provider's `response`.
  Value answer = {};
  Value response = {};
  Value given = {};
  /// The fields of the result that expectations can read.
  const Record* result = nullptr;
  std::vector<const Expr*> expectations = {};
  std::vector<Stub> stubs = {};
};

/// A named top-level declaration: a set, a type, a constant, a given, a function or a junk list.
struct Declaration {
  std::string_view name;
  /// The span of the name.
  Span span;
  const Node* syntax = nullptr;
  /// The declared type, the type of the constant or given, or the result type of the function.
  const Type* type = nullptr;
  Value constant = {};
  const GivenDeclaration* given = nullptr;
  JunkPatterns junk = {};
  const FunctionDeclaration* function = nullptr;
};

/// A use of a name, recorded for the language server and the linter.
struct Reference {
  Span use;
  /// `definition.source` is null for a built-in.
  Span definition;
  const Type* type = nullptr;
  const runtime::Builtin* builtin = nullptr;
};

struct ParsedFile {
  const Source* source = nullptr;
  const Node* syntax = nullptr;
};

/// The IR of a rule file and its imports. After a compile error it is incomplete, and must not be emitted.
struct CompilationUnit {
  IrContext ir;
  /// The main file is first. A JSON Schema is a file with no declarations.
  std::vector<ParsedFile> files;
  /// The guards of the main file are first.
  std::vector<const GuardDeclaration*> guards;
  /// Only the tests of the main file.
  std::vector<const TestDeclaration*> tests;
  /// The declarations of all files. A declaration in a standard module is checked only if it is used.
  std::vector<const Declaration*> declarations;
  std::vector<const Record*> records;
  std::vector<Reference> references;
};

}  // namespace gatelang::lang
