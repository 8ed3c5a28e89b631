%! assertion(:Goal): Raises an error unless Goal succeeds; binds nothing.
:- meta_predicate(assertion(^)).
assertion(Goal) :-
    (   \+ \+ catch(Goal, Error, system:assertion_failed(Error, Goal)) -> true
    ;   assertion_failed(fail, Goal)
    ).

assertion_failed(Reason, Goal) :-
    format(user_error, "Assertion failed: ~q~n", [user:Goal]),
    throw(error(assertion_error(Reason, user:Goal), _)).

%! debug(+Topic): Turns on the messages of debug/3 whose topic unifies with Topic. With `Topic > Output`, they go to a stream or the end of a file.
debug(Given) :-
    ( subsumes_term(_ > _, Given) -> Given = (Topic > Output) ; Topic = Given, Output = user_error ),
    set_debug_topic(Topic, to(Output)).

%! nodebug(+Topic): Turns them off.
nodebug(Given) :-
    ( subsumes_term(_ > _, Given) -> Given = (Topic > _) ; Topic = Given ),
    set_debug_topic(Topic, false).

debug_topics(Topics) :- ( nb_current('$debug_topics', Known) -> Topics = Known ; Topics = [] ).

set_debug_topic(Topic, State) :-
    debug_topics(Topics),
    delete(Topics, Topic-_, Others),
    append(Others, [Topic-State], Changed),
    nb_setval('$debug_topics', Changed).

%! debugging(?Topic, ?State): State is true or false for each topic that has been named.
debugging(Topic, State) :-
    debug_topics(Topics),
    member(Topic-Setting, Topics),
    ( Setting == false -> State = false ; State = true ).

%! debugging(?Topic): The topic is turned on.
debugging(Topic) :- debugging(Topic, true).

%! debug(+Topic, +Format, +Arguments): Writes a line, by default to user_error, if the topic is turned on.
debug(Topic, Format, Arguments) :-
    debug_topics(Topics),
    (   findall(Setting, once(( member(Topic-Setting, Topics), Setting \== false )), [Found])
    ->  ( Found = to(Output) -> true ; Output = user_error ),
        format(string(Text), Format, Arguments),
        (   is_stream(Output)
        ->  write_debug_line(Output, Text)
        ;   setup_call_cleanup(open(Output, append, Stream), system:write_debug_line(Stream, Text), close(Stream))
        )
    ;   true
    ).

write_debug_line(Stream, Text) :- format(Stream, "% ~w~n", [Text]).

%! list_debug_topics: Writes each topic and its state to user_error.
list_debug_topics :-
    forall(debugging(Topic, State), format(user_error, "% ~q: ~w~n", [Topic, State])).

%! trace: Accepted; the request's `trace` field does the tracing.
trace.
%! notrace: Accepted.
notrace.
%! notrace(:Goal): once/1.
notrace(Goal) :- once(Goal).
%! tracing: Fails.
tracing :- fail.
%! debug: Accepted.
debug.
%! nodebug: Accepted.
nodebug.
%! spy(+Indicators): Accepted.
spy(_).
%! nospy(+Indicators): Accepted.
nospy(_).
%! leash(+Ports): Accepted.
leash(_).
%! visible(+Ports): Accepted.
visible(_).
