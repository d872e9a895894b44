#include "ladder/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "json/object_reader.hpp"
#include "json/stream_writer.hpp"
#include "text/utf8.hpp"

namespace gatelang {
namespace {

using runtime::JsonWriter;
using runtime::ObjectReader;

constexpr std::uint64_t tokens_per_price = 1'000'000;

bool is_exact_per_token(Money price) { return price.divided_by(tokens_per_price) * tokens_per_price == price; }

std::array<Money, 4> get_token_prices(const Price& price) {
  return {price.input, price.output, price.cache_read.value_or(price.input), price.cache_write.value_or(price.input)};
}

std::string format_repeat_error(std::string_view key, std::uint32_t count) {
  return fmt::format("`{}` is {}; the maximum is {}", key, count, Plan::most_repeats);
}

std::optional<std::string> find_step_error(const Step& step) {
  if (step.tier.empty()) return "the step's `tier` is empty";
  if (step.model.empty()) return "the step's `model` is empty";
  if (step.retry > Plan::most_repeats) return format_repeat_error("retry", *step.retry);
  if (step.correct > Plan::most_repeats) return format_repeat_error("correct", step.correct);
  for (const Money price : get_token_prices(step.price.value_or(Price()))) {
    if (!is_exact_per_token(price))
      return fmt::format("the token price {} has more than 12 decimal places", price.text());
  }
  return std::nullopt;
}

std::optional<Money> read_amount(const ObjectReader& reader, std::string_view key) {
  return reader.has_member(key) ? std::optional(reader.get_money(key)) : std::nullopt;
}

std::optional<std::uint32_t> read_repeat_count(const ObjectReader& reader, std::string_view key) {
  if (!reader.has_member(key)) return {};
  return static_cast<std::uint32_t>(reader.get_count(key, Plan::most_repeats));
}

Price read_price(const ObjectReader& reader) {
  reader.require_known_keys({"input", "output", "call", "cache_read", "cache_write"});
  const auto read_component = [&](std::string_view key) { return read_amount(reader, key).value_or(Money()); };
  return {read_component("input"), read_component("output"), read_component("call"), read_amount(reader, "cache_read"),
          read_amount(reader, "cache_write")};
}

Step read_step(const ObjectReader& reader) {
  reader.require_known_keys({"tier", "model", "price", "charge", "retry", "correct"});
  return {.tier = std::string(reader.get_string("tier")),
          .model = std::string(reader.get_string("model")),
          .price = reader.has_member("price") ? std::optional(read_price(reader.get_object("price"))) : std::nullopt,
          .charge = read_amount(reader, "charge"),
          .retry = read_repeat_count(reader, "retry"),
          .correct = read_repeat_count(reader, "correct").value_or(0)};
}

void write_step(JsonWriter& writer, const Step& step) {
  writer.write_member("tier", step.tier).write_member("model", step.model);
  if (const std::optional<Price>& price = step.price) {
    writer.write_key("price").begin_object();
    writer.write_member("input", price->input).write_member("output", price->output).write_member("call", price->call);
    if (price->cache_read) writer.write_member("cache_read", price->cache_read);
    if (price->cache_write) writer.write_member("cache_write", price->cache_write);
    writer.end_object();
  }
  if (step.charge) writer.write_member("charge", step.charge);
  if (step.retry) writer.write_member("retry", step.retry);
  writer.write_member("correct", step.correct);
}

}  // namespace

bool Price::counts_tokens() const { return get_token_prices(*this) != std::array<Money, 4>{}; }

Money Price::of(Usage usage) const {
  const auto compute_cost = [](Money price, std::uint64_t count) { return price.divided_by(tokens_per_price) * count; };
  const std::uint64_t read_count = std::min(usage.cache_read_tokens, usage.input_tokens);
  const std::uint64_t write_count = std::min(usage.cache_write_tokens, usage.input_tokens - read_count);
  Money cost = call + compute_cost(input, usage.input_tokens - read_count - write_count) +
               compute_cost(output, usage.output_tokens);
  if (read_count > 0) cost += compute_cost(cache_read.value_or(input), read_count);
  if (write_count > 0) cost += compute_cost(cache_write.value_or(input), write_count);
  return cost;
}

Plan Plan::parse(std::string_view json) {
  runtime::Arena arena;
  const ObjectReader reader = ObjectReader::parse(json, "plan", arena);
  reader.require_known_keys({"steps", "retry", "budget"});
  Plan plan;
  for (const ObjectReader& step : reader.get_objects("steps")) plan.steps.push_back(read_step(step));
  plan.retry = read_repeat_count(reader, "retry").value_or(plan.retry);
  plan.budget = read_amount(reader, "budget");
  runtime::validate_plan(plan);
  return plan;
}

std::string Plan::json() const {
  std::string out;
  JsonWriter writer(out);
  writer.begin_object().write_objects("steps", steps, write_step);
  writer.write_member("retry", retry).write_member("budget", budget).end_object();
  return out;
}

namespace runtime {

std::optional<PlanError> find_plan_error(const Plan& plan) {
  if (plan.steps.empty()) return PlanError{{}, "a ladder needs at least one step"};
  if (plan.retry > Plan::most_repeats) return PlanError{{}, format_repeat_error("retry", plan.retry)};
  std::set<std::string_view> tiers;
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    if (auto message = find_step_error(step)) return PlanError{index, std::move(*message)};
    if (!tiers.insert(step.tier).second) {
      return PlanError{index, fmt::format("there is already a step `{}`", escape_for_display(step.tier, 40))};
    }
  }
  return {};
}

void validate_plan(const Plan& plan) {
  const std::optional<PlanError> error = find_plan_error(plan);
  if (!error) return;
  const std::string path = error->step_index ? fmt::format(".steps[{}]", *error->step_index) : "";
  throw std::invalid_argument(fmt::format("plan{}: {}", path, error->message));
}

}  // namespace runtime
}  // namespace gatelang
