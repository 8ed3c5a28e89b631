// A query job whose reply is one HTTP response.
#pragma once

#include "server/query/query_job.hpp"

namespace resolvent::server {

class PageJob : public QueryJob {
 public:
  // Call once, after the reply.
  ResponsePtr take_page() {
    Response page{page_writer_.status(), std::move(page_writer_.text())};
    if (page.body.size() > kUncountedBytes) {
      page.charge.emplace(get_service().get_budget().get_buffer_account()).set(page.body.size());
      std::exchange(page_writer_, {});  // frees its copy of the output and the trace
    }
    return std::make_shared<const Response>(std::move(page));
  }

 protected:
  PageJob(QueryService& service, std::uint64_t request_id, Clock::time_point arrival_time)
      : QueryJob(service, page_writer_, request_id, TransportKind::Rest, arrival_time) {}

 private:
  protocol::PageWriter page_writer_;
};

}  // namespace resolvent::server
