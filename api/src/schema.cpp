#include "gatelang/schema.hpp"

#include "internal/compiled_rules.hpp"

namespace gatelang {

struct Schema::Data {
  Guard validator;
};

namespace {

Options make_validator_options(const SchemaOptions& schemas, const Limits& limits) {
  Options options;
  options.limits = limits;
  options.schemas = schemas;
  return options;
}

}  // namespace

Schema Schema::compile(std::string_view json, const SchemaOptions& options, const Limits& limits,
                       std::string_view name) {
  const Rules rules = compile_rules_with(lang::compile_validator, json, name, make_validator_options(options, limits));
  return Schema(std::make_shared<const Data>(Data{rules.guard()}));
}

Schema Schema::load(const std::filesystem::path& path, const SchemaOptions& options, const Limits& limits) {
  const Rules rules = load_rules_with(lang::compile_validator, path, make_validator_options(options, limits));
  return Schema(std::make_shared<const Data>(Data{rules.guard()}));
}

Result Schema::validate(std::string_view json) const { return data_->validator.check(json); }

}  // namespace gatelang
