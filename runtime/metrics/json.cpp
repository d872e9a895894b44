// Serialises and parses a CounterSet as JSON.

#include <fmt/format.h>

#include <vector>

#include "json/object_reader.hpp"
#include "json/stream_writer.hpp"
#include "metrics/counter_set.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::uint64_t counters_format = 1;

/// Writes an object that maps the name of each enumerator to its count.
template <class Enum, std::size_t size>
void write_enum_counts(JsonWriter& writer, const std::array<std::uint64_t, size>& counts) {
  writer.begin_object();
  for (std::size_t index = 0; index < size; ++index) {
    if (const std::string_view enum_name = name(static_cast<Enum>(index)); !enum_name.empty())
      writer.write_member(enum_name, counts[index]);
  }
  writer.end_object();
}

template <class Enum, std::size_t size>
void add_enum_counts(std::array<std::uint64_t, size>& counts, const ObjectReader& reader) {
  for (std::size_t index = 0; index < size; ++index) {
    const std::string_view enum_name = name(static_cast<Enum>(index));
    // `escalated` is optional in format 1.
    if (static_cast<Enum>(index) == Enum::escalated && !reader.has_member(enum_name)) continue;
    if (!enum_name.empty()) add_count(counts[index], reader.get_count(enum_name));
  }
}

template <class Enum>
Enum read_enum(const ObjectReader& reader, std::string_view key, Enum last) {
  const std::string_view enum_name = reader.get_string(key);
  for (std::size_t index = 0; index <= static_cast<std::size_t>(last); ++index) {
    if (name(static_cast<Enum>(index)) == enum_name) return static_cast<Enum>(index);
  }
  reader.throw_invalid_member(key, fmt::format("unknown {} `{}`", key, escape_for_display(enum_name, 40)));
}

void write_field_counts(JsonWriter& writer, const std::pair<const std::string, FieldCounts>& field) {
  writer.write_member("field", field.first)
      .write_objects("findings", field.second, [](JsonWriter& finding, const auto& entry) {
        const auto& [key, counts] = entry;
        finding.write_member("action", name(key.action))
            .write_member("gate", name(key.gate))
            .write_member("code", key.code);
        finding.write_member("count", counts.count).write_member("answers", counts.answer_count);
      });
}

void write_model_counts(JsonWriter& writer, const std::pair<const ModelLabels, ModelCounts>& model) {
  const ModelCounts& counts = model.second;
  writer.write_member("tier", model.first.tier).write_member("model", model.first.model);
  write_enum_counts<Outcome>(writer.write_key("outcomes"), counts.outcomes);
  writer.write_member("input_tokens", counts.usage.input_tokens)
      .write_member("output_tokens", counts.usage.output_tokens);
  writer.write_member("priced", counts.priced_count).write_member("spent", counts.spent);
  writer.write_objects("failures", counts.failures, [](JsonWriter& failure, const auto& entry) {
    failure.write_member("gate", name(entry.first.gate))
        .write_member("code", entry.first.code)
        .write_member("count", entry.second);
  });
  writer.write_objects("fields", counts.fields, write_field_counts)
      .write_member("findings_omitted", counts.findings_omitted);
}

ModelCounts read_model_counts(const ObjectReader& reader) {
  ModelCounts counts;
  add_enum_counts<Outcome>(counts.outcomes, reader.get_object("outcomes"));
  counts.usage = {reader.get_count("input_tokens"), reader.get_count("output_tokens")};
  counts.priced_count = reader.get_count("priced");
  counts.spent = reader.get_money("spent");
  counts.findings_omitted = reader.get_count("findings_omitted");
  for (const ObjectReader& failure : reader.get_objects("failures")) {
    const FailureKey key{read_enum(failure, "gate", Gate::limit), std::string(failure.get_string("code"))};
    add_count(counts.failures[key], failure.get_count("count"));
  }
  for (const ObjectReader& field : reader.get_objects("fields")) {
    FieldCounts& total = get_or_add_counts(counts, field.get_string("field"));
    for (const ObjectReader& finding : field.get_objects("findings")) {
      const FindingKey key{read_enum(finding, "action", Action::escalated), read_enum(finding, "gate", Gate::limit),
                           std::string(finding.get_string("code"))};
      add_counts(total[key], {finding.get_count("count"), finding.get_count("answers")});
    }
  }
  return counts;
}

}  // namespace

std::string CounterSet::to_json() const {
  std::vector<std::pair<std::string_view, const Versions::value_type*>> rows;
  for (const auto& [guard, versions] : guards_) {
    for (const auto& version : versions) rows.emplace_back(guard, &version);
  }
  std::string out;
  JsonWriter document(out);
  document.begin_object()
      .write_member("format", counters_format)
      .write_objects("guards", rows, [](JsonWriter& writer, const auto& row) {
        const auto& [version, counts] = *row.second;
        writer.write_member("guard", row.first).write_member("version", version);
        write_enum_counts<Stop>(writer.write_key("climbs"), counts.climbs);
        writer.write_member("charged", counts.charged).write_objects("models", counts.models, write_model_counts);
      });
  document.end_object();
  return out;
}

CounterSet CounterSet::parse(std::string_view json) {
  Arena arena;
  const ObjectReader document = ObjectReader::parse(json, "counters", arena);
  if (const std::uint64_t format = document.get_count("format"); format != counters_format) {
    document.throw_invalid_member(
        "format",
        fmt::format("this release reads only format {}, but the counters have format {}", counters_format, format));
  }
  CounterSet counters;
  for (const ObjectReader& guard : document.get_objects("guards")) {
    const auto version = static_cast<std::uint32_t>(guard.get_count("version", UINT32_MAX));
    GuardCounts& total = counters.get_guard_counts(guard.get_string("guard"), version);
    add_enum_counts<Stop>(total.climbs, guard.get_object("climbs"));
    total.charged += guard.get_money("charged");
    for (const ObjectReader& model : guard.get_objects("models")) {
      add_counts(get_or_add_counts(total, {model.get_string("tier"), model.get_string("model")}),
                 read_model_counts(model));
    }
  }
  return counters;
}

}  // namespace gatelang::runtime
