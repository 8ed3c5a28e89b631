// GET /metrics, in Prometheus's text format.
#include "server/api/admin_handlers.hpp"

#include <ctime>
#include <utility>

#include "protocol/json_writer.hpp"
#include "server/util/system_resources.hpp"

namespace resolvent::server {
namespace {

enum class MetricType : std::uint8_t { Counter, Gauge, Histogram };

// Label names and values are server constants, and need no escaping.
using Labels = std::vector<std::pair<std::string_view, std::string>>;
using Seconds = std::chrono::duration<double>;
using Shard = MetricsRegistry::Shard;

// Uses no exponent, so that a count is formatted as an integer.
std::string format_decimal(double value) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr};
}

// A page in Prometheus's text format.
class ExpositionWriter {
 public:
  explicit ExpositionWriter(const MetricsRegistry& metrics) : metrics_(metrics) {}

  void begin(std::string name, MetricType type, const std::string& help) {
    const char* type_name =
        std::array{"counter", "gauge", "histogram"}.at(std::to_underlying(type));
    family_ = std::move(name);
    text_ += "# HELP " + family_ + " " + help + "\n# TYPE " + family_ + " " + type_name + "\n";
  }
  void add(const Labels& labels, double value, std::string_view suffix = "") {
    text_.append(family_).append(suffix).append(labels.empty() ? "" : "{");
    protocol::append_joined(text_, labels, [&](const auto& label) {
      text_.append(label.first).append("=\"").append(label.second).append("\"");
    });
    text_.append(labels.empty() ? " " : "} ").append(format_decimal(value)).append("\n");
  }
  void add_gauge(std::string name, const std::string& help, double value) {
    begin(std::move(name), MetricType::Gauge, help);
    add({}, value);
  }
  void add_counter(std::string name, const std::string& help, double value) {
    begin(std::move(name), MetricType::Counter, help);
    add({}, value);
  }

  void add_histogram(const Labels& labels,
                     const std::function<const Histogram&(const Shard&)>& select_histogram) {
    std::uint64_t count = 0;
    for (std::size_t index = 0; index <= Histogram::kBoundsUs.size(); ++index) {
      count +=
          metrics_.sum([&](const Shard& shard) { return &select_histogram(shard).buckets[index]; });
      Labels bucket = labels;
      bucket.emplace_back(
          "le", index == Histogram::kBoundsUs.size()
                    ? "+Inf"
                    : format_decimal(
                          Seconds(std::chrono::microseconds(Histogram::kBoundsUs[index])).count()));
      add(bucket, count, "_bucket");
    }
    const std::chrono::nanoseconds total(
        metrics_.sum([&](const Shard& shard) { return &select_histogram(shard).nanoseconds; }));
    add(labels, Seconds(total).count(), "_sum");
    add(labels, count, "_count");
  }

  const std::string& get_text() const { return text_; }

 private:
  const MetricsRegistry& metrics_;
  std::string family_;
  std::string text_;
};

void add_request_metrics(ExpositionWriter& out, const MetricsRegistry& metrics) {
  out.begin("resolvent_http_requests_total", MetricType::Counter, "HTTP requests answered.");
  for (std::size_t row = 0; row < kEndpointNames.size(); ++row) {
    for (unsigned column = 0; column < MetricsRegistry::kStatusCount; ++column) {
      const unsigned status = MetricsRegistry::kFirstStatus + column;
      const auto count =
          metrics.sum([&](const Shard& shard) { return &shard.requests[row][column]; });
      if (count == 0) continue;
      out.add({{"endpoint", std::string(kEndpointNames[row])}, {"status", std::to_string(status)}},
              count);
    }
  }
  out.begin("resolvent_http_request_duration_seconds", MetricType::Histogram,
            "From the first byte of a request until its response is ready.");
  for (std::size_t row = 0; row < kEndpointNames.size(); ++row) {
    out.add_histogram({{"endpoint", std::string(kEndpointNames[row])}},
                      [&](const Shard& shard) -> auto& { return shard.request_times[row]; });
  }
}

void add_query_metrics(ExpositionWriter& out, const MetricsRegistry& metrics) {
  out.begin("resolvent_queries_total", MetricType::Counter,
            "Solve, next, step and consult requests that were admitted, by outcome.");
  for (std::size_t row = 0; row < kTransportNames.size(); ++row) {
    for (std::size_t column = 0; column < kOutcomeNames.size(); ++column) {
      out.add({{"transport", std::string(kTransportNames[row])},
               {"outcome", std::string(kOutcomeNames[column])}},
              metrics.sum([&](const Shard& shard) { return &shard.queries[row][column]; }));
    }
  }
  out.begin("resolvent_query_duration_seconds", MetricType::Histogram,
            "Duration of admitted query requests, including queueing.");
  for (std::size_t row = 0; row < kTransportNames.size(); ++row) {
    out.add_histogram({{"transport", std::string(kTransportNames[row])}},
                      [&](const Shard& shard) -> auto& { return shard.query_times[row]; });
  }
  out.add_counter("resolvent_solutions_total", "Solutions sent.",
                  metrics.sum([](const Shard& shard) { return &shard.solutions; }));
  out.add_counter("resolvent_inferences_total", "Inferences made.",
                  metrics.sum([](const Shard& shard) { return &shard.inferences; }));
}

void add_scheduler_metrics(ExpositionWriter& out, const Scheduler& scheduler) {
  const Scheduler::Stats stats = scheduler.get_stats();
  out.begin("resolvent_tasks", MetricType::Gauge, "Tasks on the pool.");
  out.add({{"state", "running"}}, stats.running_count);
  out.add({{"state", "queued"}}, stats.queued_count);
  out.add({{"state", "waiting"}}, stats.waiting_count);
  out.add_gauge("resolvent_workers", "Threads in the pool.", stats.worker_count);
  out.add_counter("resolvent_worker_busy_seconds_total",
                  "Time that worker threads have spent on tasks.",
                  Seconds(stats.busy_time).count());
  out.add_gauge("resolvent_shedding", "1 while the queue is too long for new work.",
                scheduler.is_shedding() ? 1 : 0);
}

void add_storage_metrics(ExpositionWriter& out, const TheoryCache& theory_cache,
                         const Store& store) {
  const TheoryCache::Stats cache_stats = theory_cache.get_stats();
  out.add_gauge("resolvent_cache_theories", "Compiled inline theories in the cache.",
                cache_stats.theory_count);
  out.add_gauge("resolvent_cache_bytes", "Size of the cached theories.", cache_stats.bytes);
  out.add_counter("resolvent_cache_hits_total", "Theories found in the cache.",
                  cache_stats.hit_count);
  out.add_counter("resolvent_cache_misses_total", "Theories compiled and added to the cache.",
                  cache_stats.insertion_count);
  out.add_gauge("resolvent_store_up", "0 while the store is failing.", store.failure() ? 0 : 1);
  out.add_gauge("resolvent_store_bytes", "The size of the store's tables.", store.size());
  out.add_gauge("resolvent_store_backlog", "Reads and writes that wait for the store.",
                store.backlog());
}

}  // namespace

RequestHandlePtr AdminHandlers::get_metrics(HttpRequest& /*request*/, const ResponseSinkPtr& sink) {
  ExpositionWriter out(service_.get_metrics());
  out.begin("resolvent_build_info", MetricType::Gauge, "The release, as a label.");
  out.add({{"version", RESOLVENT_VERSION}}, 1);
  add_request_metrics(out, service_.get_metrics());
  add_query_metrics(out, service_.get_metrics());
  add_scheduler_metrics(out, service_.get_scheduler());
  out.add_gauge("resolvent_connections", "Open connections.", counts_.connection_count);
  out.add_gauge("resolvent_sessions", "Sessions with a connection.", counts_.session_count);
  out.add_gauge("resolvent_cursors", "Open REST cursors registered on this server.",
                cursors_.get_open_count());
  out.add_gauge("resolvent_memory_used_bytes", "Memory charged to the budget.",
                service_.get_budget().get_account().used());
  out.add_gauge("resolvent_memory_limit_bytes", "Size of the memory budget.",
                service_.get_budget().get_account().limit());
  add_storage_metrics(out, service_.get_cache(), store_);
  out.add_gauge("process_resident_memory_bytes", "Resident memory size in bytes.",
                resident_memory());
  out.add_counter("process_cpu_seconds_total", "Total user and system CPU time spent in seconds.",
                  static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  sink->respond(
      Response{.body = out.get_text(), .content_type = "text/plain; version=0.0.4; charset=utf-8"});
  return nullptr;
}

}  // namespace resolvent::server
