// Serialises a CounterSet in Prometheus's text format.

#include <fmt/format.h>

#include "metrics/counter_set.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

/// Comma-separated `name="value"` pairs.
struct MetricLabels {
  std::string text;

  MetricLabels with_label(std::string_view name, std::string_view value) const {
    std::string out = fmt::format("{}{}{}=\"", text, text.empty() ? "" : ",", name);
    for (const char byte : escape_for_display(value)) {
      if (byte == '\\' || byte == '"') out += '\\';
      out += byte;
    }
    return {out + '"'};
  }
};

/// The format requires the samples of a metric to be contiguous, so each metric buffers them.
struct Metric {
  std::string_view name;
  std::string_view help;
  std::string samples = {};

  void add_sample(const MetricLabels& labels, std::string_view value) {
    samples += fmt::format("gatelang_{}_total{{{}}} {}\n", name, labels.text, value);
  }
  void add_sample(const MetricLabels& labels, std::uint64_t count) { add_sample(labels, std::to_string(count)); }
};

class PrometheusWriter {
 public:
  void add_guard(const MetricLabels& labels, const GuardCounts& counts) {
    for (const auto& [model, model_counts] : counts.models) {
      add_model(labels.with_label("tier", model.tier).with_label("model", model.model), model_counts);
    }
    if (counts.climbs == decltype(counts.climbs){}) return;
    for (std::size_t index = 1; index < counts.climbs.size(); ++index) {
      climbs_.add_sample(labels.with_label("stop", name(static_cast<Stop>(index))), counts.climbs[index]);
    }
    charged_.add_sample(labels, counts.charged.text());
  }

  std::string to_text() const {
    std::string out;
    for (const Metric* metric :
         {&answers_, &failures_, &findings_, &omitted_, &tokens_, &priced_, &spent_, &climbs_, &charged_}) {
      if (metric->samples.empty()) continue;
      out += fmt::format("# HELP gatelang_{0}_total {1}\n# TYPE gatelang_{0}_total counter\n{2}", metric->name,
                         metric->help, metric->samples);
    }
    return out;
  }

 private:
  void add_model(const MetricLabels& labels, const ModelCounts& counts) {
    for (std::size_t index = 0; index < counts.outcomes.size(); ++index) {
      answers_.add_sample(labels.with_label("outcome", name(static_cast<Outcome>(index))), counts.outcomes[index]);
    }
    for (const auto& [key, count] : counts.failures) {
      failures_.add_sample(labels.with_label("gate", name(key.gate)).with_label("code", key.code), count);
    }
    for (const auto& [field, findings] : counts.fields) {
      for (const auto& [key, finding_counts] : findings) {
        const MetricLabels action = labels.with_label("field", field).with_label("action", name(key.action));
        findings_.add_sample(action.with_label("gate", name(key.gate)).with_label("code", key.code),
                             finding_counts.count);
      }
    }
    omitted_.add_sample(labels, counts.findings_omitted);
    tokens_.add_sample(labels.with_label("direction", "input"), counts.usage.input_tokens);
    tokens_.add_sample(labels.with_label("direction", "output"), counts.usage.output_tokens);
    priced_.add_sample(labels, counts.priced_count);
    spent_.add_sample(labels, counts.spent.text());
  }

  Metric answers_{"answers", "Answers and failed calls, by outcome."};
  Metric failures_{"failures", "Refused answers and failed calls, by the first unhandled failure."};
  Metric findings_{"findings", "Repairs, warnings and failures, by field."};
  Metric omitted_{"findings_omitted", "Findings past the limit for one answer."};
  Metric tokens_{"tokens", "Tokens, where they were reported."};
  Metric priced_{"priced_answers", "Answers and failed calls whose cost is known."};
  Metric spent_{"spent", "Money spent on calls, failed or not."};
  Metric climbs_{"climbs", "Climbs of a ladder, by why they stopped."};
  Metric charged_{"charged", "Money charged for answers received."};
};

}  // namespace

std::string CounterSet::to_prometheus() const {
  PrometheusWriter writer;
  for (const auto& [guard, versions] : guards_) {
    for (const auto& [version, counts] : versions) {
      writer.add_guard(MetricLabels().with_label("guard", guard).with_label("version", std::to_string(version)),
                       counts);
    }
  }
  return writer.to_text();
}

}  // namespace gatelang::runtime
