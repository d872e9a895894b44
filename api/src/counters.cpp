#include "internal/counters.hpp"

#include "internal/handles.hpp"

namespace gatelang {
namespace {

void merge_atomically(Counters::Data& data, runtime::CounterSet merged) {
  const std::scoped_lock lock(data.mutex);
  merged.merge(data.counter_set);
  data.counter_set = std::move(merged);
}

}  // namespace

Counters::Counters() : data_(std::make_shared<Data>()) {}

void Counters::record(const Result& result, std::string_view tier, std::string_view model, const Bill& bill) {
  const std::scoped_lock lock(data_->mutex);
  translate_exceptions(
      [&] { data_->counter_set.record_result(HandleAccess::get_data(result)->check_result, {tier, model}, bill); });
}

void Counters::merge(const Counters& other) {
  translate_exceptions([&] { merge_atomically(*data_, other.data_->snapshot()); });
}

void Counters::merge_json(std::string_view json) {
  translate_exceptions([&] { merge_atomically(*data_, runtime::CounterSet::parse(json)); });
}

std::string Counters::json() const { return data_->snapshot().to_json(); }

std::string Counters::prometheus() const { return data_->snapshot().to_prometheus(); }

}  // namespace gatelang
