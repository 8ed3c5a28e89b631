%! call_nth(:Goal, ?Nth): The Nth solution of Goal, counted from 1.
:- meta_predicate(call_nth(^, ?)).
call_nth(Goal, Nth) :-
    (   var(Nth) -> count_solutions(Goal, Nth)
    ;   \+ integer(Nth) -> type_error(integer, Nth)
    ;   Nth < 1 -> domain_error(not_less_than_one, Nth)
    ;   count_solutions(Goal, Count), Count =:= Nth -> true
    ).

count_solutions(Goal, Count) :-
    State = count(0),
    call(Goal),
    arg(1, State, Before),
    Now is Before + 1,
    nb_setarg(1, State, Now),
    Count = Now.

%! limit(+Count, :Goal): The first Count solutions of Goal; Count may be `infinite`.
:- meta_predicate(limit(?, ^)).
limit(Count, Goal) :-
    (   Count == infinite
    ->  call(Goal)
    ;   Count > 0,
        count_solutions(Goal, Nth),
        ( Nth >= Count -> ! ; true )
    ).

%! offset(+Count, :Goal): The solutions of Goal after the first Count.
:- meta_predicate(offset(?, ^)).
offset(Count, Goal) :-
    (   Count < 0 -> domain_error(not_less_than_zero, Count)
    ;   count_solutions(Goal, Nth), Nth > Count
    ).

%! distinct(:Goal): The solutions of Goal that are not variants of an earlier one.
:- meta_predicate(distinct(^)).
distinct(Goal) :- term_variables(Goal, Witness), distinct(Witness, Goal).

%! distinct(?Witness, :Goal): The solutions of Goal that give Witness a new value.
:- meta_predicate(distinct(?, ^)).
distinct(Witness, Goal) :- empty_nb_set(Seen), call(Goal), add_nb_set(Witness, Seen, true).

%! reduced(:Goal): distinct/1 in bounded memory, and so with some duplicates.
:- meta_predicate(reduced(^)).
reduced(Goal) :- term_variables(Goal, Witness), reduced(Witness, Goal, []).

%! reduced(?Witness, :Goal, +Options): distinct/2 that forgets after size_limit(Count) values.
reduced(Witness, Goal, Options) :-
    option(size_limit(Most), Options, 10000),
    empty_nb_set(Empty),
    State = seen(_),
    nb_setarg(1, State, Empty),
    call(Goal),
    arg(1, State, Seen),
    add_nb_set(Witness, Seen, true),
    size_nb_set(Seen, Size),
    (   Size > Most -> nb_setarg(1, State, Empty) ; true ).

%! order_by(+Specs, :Goal): The solutions of Goal, ordered by a list of asc(Term) and desc(Term).
:- meta_predicate(order_by(?, ^)).
order_by(Specs, Goal) :-
    must_be_list(Specs),
    (   Specs == [] -> domain_error(non_empty_list, Specs) ; true ),
    maplist(system:order_and_key, Specs, Orders, Keys),
    term_variables(Goal, Variables),
    Row =.. [row, Variables|Keys],
    findall(Row, Goal, Rows),
    sort_columns(Orders, 2, Rows, Sorted),
    member(Row, Sorted).

order_and_key(Spec, Order, Key) :-
    (   var(Spec) -> instantiation_error(Spec)
    ;   Spec = asc(Key) -> Order = (@=<)
    ;   Spec = desc(Key) -> Order = (@>=)
    ;   domain_error(order_specifier, Spec)
    ).

% The sort is stable, so the last column goes first.
sort_columns([], _, Rows, Rows).
sort_columns([Order|Orders], Column, Rows, Sorted) :-
    Next is Column + 1,
    sort_columns(Orders, Next, Rows, Rows1),
    sort(Column, Order, Rows1, Sorted).

%! group_by(+By, +Template, :Goal, -Bag): bagof/3 in which only the variables of By are free.
group_by(By, Template, Goal, Bag) :-
    free_variables(Goal, By, [], Others),
    bagof(Template, Others^Goal, Bag).

%! findnsols(+Count, @Template, :Goal, -List): findall/3 in chunks of Count solutions, one for each answer.
:- meta_predicate(findnsols(?, ?, ^, ?)).
findnsols(Count, Template, Goal, List) :- findnsols(Count, Template, Goal, List, []).

%! findnsols(+Count, @Template, :Goal, -List, ?Tail): findnsols/4 as a difference list. With count(Count), nb_setarg/3 sets the next chunk's size.
findnsols(Given, Template, Goal, List, Tail) :-
    ( nonvar(Given), Given = count(Count) -> Size = Given ; Count = Given, Size = count(Count) ),
    must_be(nonneg, Count),
    copy_term(Template-Goal, Item-Generator),
    (   Count =:= 0 -> Chunk = [] ; next_chunk(Size, Item, Generator, Chunk) ),
    append(Chunk, Tail, List).

% The chunk so far fills the first arguments of Items, which doubles when it is full.
next_chunk(Size, Item, Generator, Chunk) :-
    State = chunk(0, items([])),
    (   call_cleanup(Generator, Last = true),
        arg(1, State, Before),
        Filled is Before + 1,
        store_in_chunk(State, Filled, Item),
        ( Last == true -> ! ; arg(1, Size, Count), Filled >= Count )
    ;   arg(1, State, Filled)
    ),
    nb_setarg(1, State, 0),
    arg(2, State, Items),
    findall(Found, ( between(1, Filled, Slot), arg(Slot, Items, Found) ), Chunk).

store_in_chunk(State, Slot, Item) :-
    arg(2, State, Items),
    (   nb_setarg(Slot, Items, Item)
    ->  nb_setarg(1, State, Slot)
    ;   Items =.. [Name|Old],
        append(Old, Old, Doubled),
        Larger =.. [Name|Doubled],
        nb_setarg(2, State, Larger),
        store_in_chunk(State, Slot, Item)
    ).
