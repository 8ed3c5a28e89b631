% A query has one thread, so these run their goals in turn.

%! concurrent_maplist(:Goal, +As): maplist/2, with one solution for each item.
concurrent_maplist(Goal, As) :- must_be(list, As), maplist(system:call_once(Goal), As).

%! concurrent_maplist(:Goal, ?As, ?Bs): The same on two lists.
concurrent_maplist(Goal, As, Bs) :- maplist(system:call_once(Goal), As, Bs).

%! concurrent_maplist(:Goal, ?As, ?Bs, ?Cs): The same on three lists.
concurrent_maplist(Goal, As, Bs, Cs) :- maplist(system:call_once(Goal), As, Bs, Cs).

call_once(Goal, A) :- call(Goal, A), !.
call_once(Goal, A, B) :- call(Goal, A, B), !.
call_once(Goal, A, B, C) :- call(Goal, A, B, C), !.

%! concurrent_forall(:Condition, :Action): forall/2.
concurrent_forall(Condition, Action) :- forall(Condition, Action).

%! concurrent_forall(:Condition, :Action, +Options): forall/2.
concurrent_forall(Condition, Action, Options) :- must_be(list, Options), forall(Condition, Action).

%! concurrent(+Workers, :Goals, +Options): Runs each goal once.
concurrent(Workers, Goals, Options) :-
    must_be(positive_integer, Workers),
    must_be(list, Goals),
    must_be(list, Options),
    maplist(once, Goals).

%! with_mutex(+Mutex, :Goal): once/1.
with_mutex(Mutex, Goal) :- must_be(nonvar, Mutex), once(Goal).

%! thread_self(?Thread): It is `main`.
thread_self(main).
