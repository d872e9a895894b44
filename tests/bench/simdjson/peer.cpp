// The example guards by hand, on simdjson On-Demand and RE2, with the junk patterns of node/rules.js. It reads an
// answer into typed records and detects every fault that the other peers do, but repairs none, so it is timed on clean
// answers.

#include <re2/re2.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <stdexcept>

#include "../native/job.hpp"

namespace bench {
namespace {

namespace json = boost::json;
namespace ondemand = simdjson::ondemand;
using namespace std::string_view_literals;
using Text = std::string_view;

void require(bool condition) {
  if (!condition) throw std::runtime_error("the simdjson peer is timed on clean answers only");
}

/// Calls `read_member(index, value)` for each member. The first `required_count` of `keys` must be present.
template <std::size_t KeyCount>
void read_record(ondemand::object record, const std::array<Text, KeyCount>& keys, std::size_t required_count,
                 auto read_member) {
  unsigned present = 0;
  std::size_t index = 0;
  for (ondemand::field member : record) {
    if (index >= KeyCount || !member.key().unsafe_is_equal(keys[index])) {
      index = std::ranges::find(keys, Text(member.unescaped_key())) - keys.begin();
      require(index < KeyCount);
    }
    present |= 1U << index;
    read_member(index++, member.value());
  }
  require((~present & ((1U << required_count) - 1)) == 0);
}

Text read_set_member(ondemand::value& value, const auto& members) {
  const Text text = value.get_string();
  require(std::ranges::contains(members, text));
  return text;
}

const RE2 bad_opening(R"((?i)^\s*(?:$|[,;:]|(?:wait|hmm+)\s*[,—…]|I(?:'m| am) sorry, but|buy now\b))");
const RE2 format_talk(R"(\b(?:output|response) (?:must|should) be (?:\w+ )?JSON\b)");
const RE2 disclaimer(R"(\b[Aa]s an AI\b)");
const RE2 order_id_pattern("ord_[0-9a-f]{8}");

Text read_prose(ondemand::value value) {
  const Text text = value.get_string();
  require(!RE2::PartialMatch(text, bad_opening) && !(text.contains("JSON") && RE2::PartialMatch(text, format_talk)) &&
          !(text.contains("AI") && RE2::PartialMatch(text, disclaimer)));
  return text;
}

constexpr std::array citable_fields{"invoice_number"sv, "vendor"sv, "total"sv, "issue_date"sv,
                                    "currency"sv,       "notes"sv,  "ledger"sv};

struct Document {
  std::string id;
  /// In the order of `citable_fields`.
  std::array<std::optional<std::string>, citable_fields.size()> fields;
};

/// Typed, but not indexed.
struct Given {
  std::vector<Document> invoices;
  std::vector<Document> history;
};

Given parse_given(const std::string& text) {
  if (text.empty()) return {};
  const json::value given = json::parse(text);
  const auto read_documents = [&](Text name) {
    std::vector<Document> documents;
    for (const json::value& record : given.at(name).as_array()) {
      Document& document = documents.emplace_back();
      document.id = record.at("doc_id").as_string();
      for (const auto [field, key] : std::views::zip(document.fields, citable_fields))
        if (const json::value* value = record.as_object().if_contains(key)) field = value->as_string();
    }
    return documents;
  };
  return {read_documents("invoices"), read_documents("history")};
}

struct Order {
  static constexpr std::array keys{"order_id"sv, "quantity"sv, "unit_cents"sv, "total_cents"sv, "status"sv};
  Text id, status;
  std::array<std::int64_t, 3> amounts{};

  Order(ondemand::object answer, const Given&) {
    read_record(answer, keys, keys.size(), [&](std::size_t index, ondemand::value& value) {
      if (index == 0)
        id = value.get_string();
      else if (index == 4)
        status = read_set_member(value, std::array{"new"sv, "paid"sv, "shipped"sv});
      else
        amounts[index - 1] = value.get_int64();
    });
    const auto [quantity, unit_cents, total_cents] = amounts;
    std::int64_t product = 0;
    require(RE2::FullMatch(id, order_id_pattern) && quantity >= 1 && quantity <= 999 && unit_cents >= 0 &&
            !__builtin_mul_overflow(quantity, unit_cents, &product) && total_cents == product);
  }

  std::size_t get_size() const { return id.size(); }

  json::value to_json() const {
    return {{keys[0], id}, {keys[1], amounts[0]}, {keys[2], amounts[1]}, {keys[3], amounts[2]}, {keys[4], status}};
  }
};

struct Recipe {
  static constexpr std::array keys{"title"sv, "summary"sv, "difficulty"sv, "steps"sv, "tips"sv};
  Text title, summary, difficulty;
  std::vector<std::array<Text, 2>> steps;
  std::optional<std::vector<Text>> tips;

  Recipe(ondemand::object answer, const Given&) {
    read_record(answer, keys, 4, [&](std::size_t index, ondemand::value& value) {
      if (index < 2)
        (index == 0 ? title : summary) = read_prose(value);
      else if (index == 2)
        difficulty = read_set_member(value, std::array{"easy"sv, "moderate"sv, "hard"sv});
      else if (index == 3)
        read_steps(value);
      else
        read_tips(value);
    });
  }

  void read_steps(ondemand::array array) {
    steps.reserve(16);
    for (ondemand::object record : array) {
      auto& step = steps.emplace_back();
      read_record(record, std::array{"heading"sv, "body"sv}, 2,
                  [&](std::size_t index, ondemand::value& value) { step[index] = read_prose(value); });
    }
  }

  void read_tips(ondemand::array array) {
    tips.emplace().reserve(8);
    for (ondemand::value tip : array) tips->push_back(read_prose(tip));
  }

  std::size_t get_size() const { return steps.size(); }

  json::value to_json() const {
    json::array records;
    for (const auto& [heading, body] : steps) records.push_back({{"heading", heading}, {"body", body}});
    json::object value{{keys[0], title}, {keys[1], summary}, {keys[2], difficulty}, {keys[3], records}};
    if (tips) value[keys[4]] = json::value_from(*tips);
    return value;
  }
};

struct Invoices {
  static constexpr std::array keys{"doc_id"sv, "risk"sv, "reasons"sv, "explanation"sv, "evidence"sv, "confidence"sv};
  static constexpr std::array known_reasons{
      "already_paid"sv,  "duplicate_invoice"sv,   "vendor_alias"sv,     "overpaid"sv,         "unallocated_payment"sv,
      "instalment_ok"sv, "credit_note_offsets"sv, "restated_invoice"sv, "currency_mismatch"sv};
  struct Evidence {
    Text id, field;
    std::string quote;
  };
  struct Verdict {
    Text id, risk, explanation;
    std::vector<Text> reasons;
    std::vector<Evidence> evidence;
    double confidence = 0;
  };

  boost::unordered_flat_map<Text, const Document*, std::hash<Text>> documents;
  std::vector<Verdict> verdicts;

  Invoices(ondemand::object answer, const Given& given) {
    documents.reserve(given.invoices.size() + given.history.size());
    for (const auto* table : {&given.invoices, &given.history})
      for (const Document& document : *table) documents.emplace(document.id, &document);
    verdicts.reserve(given.invoices.size());
    read_record(answer, std::array{"verdicts"sv}, 1, [&](std::size_t, ondemand::value& value) {
      for (ondemand::object record : value.get_array()) read_verdict(record, verdicts.emplace_back());
    });
    require(std::ranges::equal(verdicts, given.invoices, {}, &Verdict::id, &Document::id));
  }

  void read_verdict(ondemand::object record, Verdict& verdict) const {
    read_record(record, keys, keys.size(), [&](std::size_t index, ondemand::value& value) {
      if (index == 0) {
        verdict.id = value.get_string();
      } else if (index == 1) {
        verdict.risk = read_set_member(value, std::array{"block"sv, "review"sv, "clear"sv});
      } else if (index == 2) {
        for (ondemand::value reason : value.get_array())
          verdict.reasons.push_back(read_set_member(reason, known_reasons));
      } else if (index == 3) {
        verdict.explanation = read_prose(value);
      } else if (index == 4) {
        for (ondemand::object cited : value.get_array()) verdict.evidence.push_back(read_evidence(cited));
      } else {
        verdict.confidence = value.get_double();
      }
    });
    require(verdict.confidence >= 0 && verdict.confidence <= 1 &&
            (verdict.risk != "block" || !verdict.evidence.empty()));
  }

  Evidence read_evidence(ondemand::object record) const {
    Evidence evidence;
    read_record(record, std::array{"doc_id"sv, "field"sv}, 2, [&](std::size_t index, ondemand::value& value) {
      (index == 0 ? evidence.id : evidence.field) = value.get_string();
    });
    const auto entry = documents.find(evidence.id);
    const auto key = std::ranges::find(citable_fields, evidence.field);
    require(entry != documents.end() && key != citable_fields.end());
    const auto& [id, fields] = *entry->second;
    const std::optional<std::string>& text = fields[key - citable_fields.begin()];
    require(text && text->find_first_not_of(" \t\r\n") != Text::npos);
    const std::string& label = fields[0] ? *fields[0] : fields[1] ? *fields[1] : id;
    evidence.quote.reserve(label.size() + text->size() + 4);
    evidence.quote.append(label).append(" · ").append(*text);
    return evidence;
  }

  std::size_t get_size() const { return verdicts.size(); }

  json::value to_json() const {
    json::array records;
    for (const Verdict& verdict : verdicts) {
      json::array evidence;
      for (const auto& [id, field, quote] : verdict.evidence)
        evidence.push_back({{"doc_id", id}, {"field", field}, {"quote", Text(quote)}});
      records.push_back({{keys[0], verdict.id},
                         {keys[1], verdict.risk},
                         {keys[2], json::value_from(verdict.reasons)},
                         {keys[3], verdict.explanation},
                         {keys[4], evidence},
                         {keys[5], verdict.confidence}});
    }
    return json::object{{"verdicts", records}};
  }
};

struct Sample {
  /// Padded beforehand, so the peer does not copy it.
  std::shared_ptr<simdjson::padded_string> text;
  Given given;
};

template <class Output>
Job make_simdjson_job(const Input& input) {
  std::vector<Sample> samples;
  for (const Line& line : input.lines)
    samples.push_back({std::make_shared<simdjson::padded_string>(line.content), parse_given(line.given)});
  const auto check = [parser = std::make_shared<ondemand::parser>()](const Sample& sample) {
    ondemand::document document = parser->iterate(*sample.text);
    return Output(document.get_object(), sample.given);
  };
  return {make_pass(samples, [check](const Sample& sample) { return check(sample).get_size(); }),
          [samples, check](std::size_t line) {
            return json::serialize(json::object{{"outcome", "accepted"}, {"value", check(samples[line]).to_json()}});
          }};
}

Job select_simdjson_job(const Input& input) {
  const std::string& guard = input.lines.front().guard;
  if (guard == "order") return make_simdjson_job<Order>(input);
  return guard == "recipe" ? make_simdjson_job<Recipe>(input) : make_simdjson_job<Invoices>(input);
}

const JobRegistration simdjson_jobs{{"simdjson", select_simdjson_job}};

}  // namespace
}  // namespace bench
