// One client's session: its requests in order, its state, and its events.
#pragma once

#include "server/persistence/persistent_state.hpp"
#include "server/sessions/event_log.hpp"
#include "server/sessions/session_job.hpp"
#include "server/sessions/session_state.hpp"

namespace resolvent::server {

protocol::Error make_session_gone_error();

// A session's view of its connection. Called only on the session's loop.
class SessionConnection {
 public:
  enum class CloseCode : std::uint16_t { TryAgainLater = 1013, TakenOver = 4000 };

  virtual ~SessionConnection() = default;
  // There may be frames to take, or can_receive() or is_idle() may have changed.
  virtual void on_session_changed() = 0;
  // The session has detached the connection.
  virtual void on_detached(CloseCode code, std::string_view reason) = 0;
};

// Outlives its connections and, through the store, the process. Used only on its cache's loop. The
// constructor's references outlive it.
class ServerSession final : public PersistentState {
 public:
  static constexpr std::string_view kKeyPrefix = "session/";
  using OnOpened = Done<std::shared_ptr<ServerSession>>;

  // Unless `is_new`, the session may be in the store.
  ServerSession(StateCache& cache, QueryService& service, const AdmissionController& admission,
                KeyedExecutor& parser_executor, std::string key, bool is_new);
  ~ServerSession() override;

  // Calls `on_opened`, on the loop, once a client that has the events up to `sequence` can attach.
  // It must then call attach() at once.
  void open(std::uint64_t sequence, OnOpened on_opened);
  // Detaches any other connection. This one gets `hello`, and then the events after `sequence`.
  void attach(SessionConnection& connection, std::uint64_t sequence);
  // The connection is lost: a running query ends its request with `more`, and queued requests are
  // dropped.
  void detach();
  // Ends the session, and erases it from the store.
  void close();
  // The server is stopping: every request ends soon, and queries stay open where they can.
  void stop();
  // A server that shares the store has claimed the record at `version`.
  void on_claimed(RecordVersion version);

  bool can_receive() const;
  // After these two and after stop(), the caller checks for frames; on_session_changed() is not
  // called from within them.
  void receive(std::string_view message);
  // For a message that could not be received.
  void reject_message(const protocol::Error& error) { answer("null", error); }
  void take_frames(std::string& frames);
  // Whether every request has been answered, and every frame taken.
  bool is_idle() const;

 private:
  enum class Ending : std::uint8_t { None, Closed, TakenOver };
  struct QueuedRequest {
    protocol::Request request;
    Clock::time_point arrival_time;
    std::size_t size;
  };
  // The error with which the store rejected the state, if it did. The events are then still held.
  using AwaitableRejection = Awaitable<std::optional<protocol::Error>>;
  using Backlog = std::list<QueuedRequest>;
  struct OpenRequest {
    std::uint64_t sequence;
    OnOpened on_opened;
  };
  // The fields that a record and each log entry have besides the state and the events.
  struct Header {
    void transfer(auto& codec, std::uint64_t format);

    std::uint64_t last_call_number = 0;
    // The request in progress, and the event that ends it if the server crashes.
    std::string running_id;
    std::string crash_event;
    std::string last_request_id;
    // Unless zero, the client may have events that the store lacks, of requests that changed
    // nothing. It is 1 + Store::get_restore_count(), so that it does not hold for a backup.
    std::uint64_t ahead_marker = 0;
  };

  // How far a request had got when it was saved in progress.
  struct ProgressMark {
    // The event that ends the request if `error` loses its later progress.
    std::string make_event(protocol::Error error) const;

    bool is_solving = false;
    std::string cursor;
  };

  bool has_work() const override;
  Awaitable<> serve_next() override;
  void release_memory(bool is_stored) override;
  bool is_in_use() const override { return connection_ != nullptr; }
  bool is_retained_after_eviction() const override { return connection_ != nullptr; }
  void on_removed() override;

  // server_session.cpp: connections, and requests until they start.
  void finish_open(const OpenRequest& request);
  void request_flush();
  void drop_connection(SessionConnection::CloseCode code, std::string_view reason);
  void end_session(Ending ending);
  void enqueue(QueuedRequest queued);
  void cancel_request(const protocol::Request& request);
  QueuedRequest dequeue(Backlog::iterator position);
  // These answer at once, even while another request runs.
  void answer(std::string_view id, const protocol::Error& error);
  void answer(std::string_view id, const protocol::Ending& trailer);
  void queue_answer(std::string_view id, std::string event);
  void notify_connection();

  // session_dispatcher.cpp: the operations. Those after the first throw to refuse the request.
  Awaitable<> serve_request(QueuedRequest queued);
  AwaitableRejection dispatch(QueuedRequest& queued, protocol::EventWriter& events);
  Awaitable<> select_theory(const protocol::Request& request);
  AwaitableRejection start_query(QueuedRequest& queued);
  AwaitableRejection continue_query(QueuedRequest& queued);
  AwaitableRejection run_job(SessionState::SessionQuery* query);
  void reset_state();

  // session_persistence.cpp.
  // Sends the held events, after a commit if they acknowledge a change or if `is_forced`.
  AwaitableRejection flush_events(bool is_forced);
  Awaitable<> roll_back(std::string_view id, protocol::Error error,
                        std::optional<ProgressMark> committed_progress);
  Awaitable<StateWrite> encode(bool needs_record) override;
  Awaitable<> decode(const LoadedRecord& loaded) override;
  void on_committed() override;
  void update_header(const QueryExecution* running);
  void append_queued_answers();
  void release_events();
  bool must_store_every_event() const;
  std::uint64_t get_ahead_marker() const;

  QueryService& service_;
  const AdmissionController& admission_;
  KeyedExecutor& parser_executor_;
  SessionConnection* connection_ = nullptr;
  // Incremented by each detach, to recognise messages from an earlier connection.
  std::uint64_t connection_number_ = 0;
  std::string hello_event_;
  std::vector<OpenRequest> open_requests_;
  EventLog events_;
  // Answers that wait for the held events to be released: pairs of id and event.
  std::vector<std::pair<std::string, std::string>> queued_answers_;
  std::size_t unread_answer_count_ = 0;
  Backlog backlog_;
  std::size_t backlog_bytes_ = 0;
  Charge backlog_charge_;
  // Outlives a reset, so that a late reply cannot match a new call.
  const std::shared_ptr<PendingCalls> calls_ = std::make_shared<PendingCalls>();
  // Null while the session is empty or evicted.
  std::unique_ptr<SessionState> state_;
  std::shared_ptr<SessionJob> job_;
  Header header_;
  // Of the running request: in the commit in progress, and in the store.
  std::optional<ProgressMark> encoded_progress_;
  std::optional<ProgressMark> committed_progress_;
  Ending ending_ = Ending::None;
  // False until the events and the header have been loaded.
  bool has_events_;
  // Whether they were loaded since the last attach().
  bool is_newly_loaded_ = false;
  bool is_parsing_ = false;
  bool is_serving_ = false;
  // Set while the load of the request that named the stored theory may still fail and undo `use`.
  bool is_provisional_ = false;
  // Whether the last request ran long enough to have made many changes.
  bool may_have_many_changes_ = false;
  // Whether the coroutine must call flush_events(true).
  bool needs_flush_ = false;
  // Whether the connection may take no frames until a commit has recorded that it is attached.
  bool is_attach_pending_ = false;
  // Whether encode() may skip a commit that has only events.
  bool may_skip_commit_ = false;
  bool is_committing_ = false;
};

}  // namespace resolvent::server
