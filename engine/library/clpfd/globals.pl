%! all_different(+Vars): No two are equal. It acts when one is bound.
all_different(Vars) :- '$fd_global'(all_different, all_different(Vars), 0, Vars).

%! all_distinct(+Vars): No two are equal. It removes every value that is in no solution.
all_distinct(Vars) :- fd_distinct(all_distinct(Vars), Vars).

fd_distinct(Goal, Vars) :-
    '$fd_global'(all_different, Goal, 0, Vars),
    '$fd_global'(all_distinct, [], [], Vars).

%! element(?Index, +Vars, ?Value): The item at the index, from 1, is the value.
element(Index, Vars, Value) :-
    must_be(list, Vars),
    '$fd_global'(element, element(Index, Vars, Value), [], [Index, Value|Vars]).

%! circuit(+Successors): Going from each position to its successor visits all of them, in one round.
circuit(Vars) :-
    must_be(list, Vars),
    length(Vars, Count),
    Vars ins 1..Count,
    (   Count =< 1
    ->  true
    ;   foldl(system:fd_moves_on, Vars, 1, _),
        fd_distinct([], Vars),
        '$fd_global'(circuit, circuit(Vars), [], Vars)
    ).

fd_moves_on(Successor, Position, Next) :- Successor #\= Position, Next is Position + 1.

%! tuples_in(+Tuples, +Relation): Each list of variables is one of the relation's lists of integers.
tuples_in(Tuples, Relation) :-
    must_be(list(list), Tuples),
    must_be(list(list(integer)), Relation),
    foldl(system:fd_tuple_in(Relation), Tuples, none, _).

% Tuples of one width share their rows.
fd_tuple_in(Relation, Tuple, Known, Width-Rows) :-
    length(Tuple, Width),
    (   Known = Width-Rows
    ->  true
    ;   findall(Row, ( member(List, Relation), length(List, Width), Row =.. [row|List] ), Rows)
    ),
    '$fd_global'(table, tuples_in([Tuple], Relation), Rows, Tuple).

%! lex_chain(+Lists): The lists, of one length, are in lexicographic order, with repeats allowed.
lex_chain(Lists) :-
    must_be(list(list), Lists),
    ( Lists = [First|Rest] -> First ins inf..sup, foldl(system:fd_not_before, Rest, First, _) ; true ).

fd_not_before(List, Previous, List) :-
    same_length(Previous, List),
    append(Previous, List, Items),
    '$fd_global'(lexicographic, lex_chain([Previous, List]), [], Items).

%! global_cardinality(+Vars, +Pairs): Each variable is a key of the Key-Count pairs, and Count of them are that key.
global_cardinality(Vars, Pairs) :- global_cardinality(Vars, Pairs, []).

%! global_cardinality(+Vars, +Pairs, +Options): With cost(Cost, Matrix), Cost sums each variable's row of the matrix at its key's column.
global_cardinality(Vars, Pairs, Options) :-
    Vars ins inf..sup,
    must_be(list, Pairs),
    must_be(list, Options),
    maplist(system:fd_check_cardinality_option, Options),
    maplist(system:fd_key_count, Pairs, Keys, Counts),
    sort(1, @<, Pairs, Sorted),
    ( same_length(Pairs, Sorted) -> true ; domain_error(gcc_unique_key_pairs, Pairs) ),
    list_to_fdset(Keys, Domain),
    Vars ins Domain,
    length(Vars, Length),
    Counts ins 0..Length,
    sum(Counts, #=, Length),
    foldl(system:fd_flat_pair, Sorted, Flat, []),
    append(Vars, Flat, Items),
    '$fd_global'(cardinality, global_cardinality(Vars, Pairs), Length, Items),
    (   memberchk(cost(Cost, Matrix), Options)
    ->  must_be(list(list(integer)), Matrix),
        maplist(system:fd_key_cost(Keys), Vars, Matrix, Costs),
        sum(Costs, #=, Cost)
    ;   true
    ).

% consistency(value) allows weaker propagation, and changes no solution.
fd_check_cardinality_option(Option) :-
    must_be(callable, Option),
    ( memberchk(Option, [cost(_, _), consistency(value)]) -> true ; domain_error(gcc_option, Option) ).

fd_key_count(Pair, Key, Count) :-
    ( Pair = Key-Count -> must_be(integer, Key) ; domain_error(gcc_pair, Pair) ).

fd_flat_pair(Key-Count, [Key, Count|Tail], Tail).

fd_key_cost(Keys, Var, Row, Cost) :- element(Column, Keys, Var), element(Column, Row, Cost).

%! serialized(+Starts, +Durations): No two of the tasks overlap. The durations are integers.
serialized(Starts, Durations) :-
    Starts ins inf..sup,
    must_be(list(integer), Durations),
    pairs_keys_values(Tasks, Starts, Durations),
    fd_each_pair(Tasks, system:fd_apart).

fd_apart(S-D, T-E) :- '$fd_global'(disjunctive, serialized([S, T], [D, E]), [], [S, D, T, E]).

fd_each_pair([], _).
fd_each_pair([Item|Items], Goal) :- maplist(call(Goal, Item), Items), fd_each_pair(Items, Goal).

%! cumulative(+Tasks): As cumulative/2 with a limit of 1.
cumulative(Tasks) :- cumulative(Tasks, [limit(1)]).

%! cumulative(+Tasks, +Options): At no time do the task(Start, Duration, End, Amount, Id) terms use more than limit(Limit).
cumulative(Tasks, Options) :-
    must_be(list, Tasks),
    must_be(list, Options),
    (   Options == [] -> Limit = 1
    ;   Options = [limit(Limit)] -> must_be(integer, Limit)
    ;   domain_error(cumulative_options_empty_or_limit, Options)
    ),
    foldl(system:fd_task, Tasks, Items, []),
    '$fd_global'(cumulative, cumulative(Tasks, Options), Limit, Items).

fd_task(task(Start, Duration, End, Amount, _), [Start, Duration, End, Amount|Tail], Tail) :-
    ?(End) #= ?(Start) + ?(Duration).

%! disjoint2(+Rectangles): No two of the terms Name(X, Width, Y, Height) overlap.
disjoint2(Rectangles) :-
    must_be(list, Rectangles),
    fd_each_pair(Rectangles, system:fd_disjoint).

fd_disjoint(A, B) :-
    A =.. [_, X, W, Y, H],
    B =.. [_, U, V, P, Q],
    X + W #=< U #\/ U + V #=< X #\/ Y + H #=< P #\/ P + Q #=< Y.

%! automaton(+Signature, +Nodes, +Arcs): The variables spell a path along arc(From, Label, To) from a source(Node) to a sink(Node).
automaton(Signature, Nodes, Arcs) :- automaton(_, _, Signature, Nodes, Arcs, [], [], _).

%! automaton(?Sequence, ?Template, +Signature, +Nodes, +Arcs, +Counters, +Initials, ?Finals): An arc(From, Label, To, Expressions) also updates the counters, from their old values and the template of the sequence's item.
automaton(Sequence, Template, Signature, Nodes, Arcs, Counters, Initials, Finals) :-
    maplist(system:must_be(list), [Signature, Nodes, Arcs, Counters, Initials]),
    ( var(Sequence) -> Sequence = Signature ; must_be(list, Sequence) ),
    maplist(system:fd_arc(Counters), Arcs, Plain, Updates),
    findall(Node, ( member(arc(A, _, B), Plain), member(Node, [A, B]) ; member(End, Nodes), arg(1, End, Node) ), Named),
    sort(Named, Names),
    findall([From, Label, To, Number],
            ( nth1(Number, Plain, arc(A, Label, B)), fd_node(Names, A, From), fd_node(Names, B, To) ),
            Table),
    fd_nodes(source, Nodes, Names, First),
    fd_nodes(sink, Nodes, Names, Last),
    fd_steps(Signature, First, Last, Steps),
    (   Counters == []
    ->  Finals = [],
        maplist(system:fd_unnumbered, Steps, Tuples),
        maplist(system:fd_unnumbered, Table, Relation),
        tuples_in(Tuples, Relation)
    ;   tuples_in(Steps, Table),
        foldl(system:fd_count(Template-Counters-Updates), Steps, Sequence, Initials, Finals)
    ).

fd_arc(Counters, arc(From, Label, To), arc(From, Label, To), Counters) :- !.
fd_arc(_, arc(From, Label, To, Expressions), arc(From, Label, To), Expressions).

fd_node(Names, Name, Number) :- nth1(Number, Names, Name), !.

fd_nodes(Role, Nodes, Names, State) :-
    findall(Number, ( member(Node, Nodes), Node =.. [Role, Name], fd_node(Names, Name, Number) ), Numbers),
    list_to_fdset(Numbers, Domain),
    State in Domain.

fd_steps([], State, State, []).
fd_steps([Label|Labels], From, Last, [[From, Label, To, _Arc]|Steps]) :- fd_steps(Labels, To, Last, Steps).

fd_unnumbered([From, Label, To, _], [From, Label, To]).

% Each counter's new value is that of its expression on the arc taken.
fd_count(Rule, [_, _, _, Arc], Item, Values0, Values) :-
    copy_term_nat(Rule, Item-Values0-Updates),
    transpose(Updates, Choices),
    maplist(system:fd_chosen(Arc), Choices, Values).

fd_chosen(Arc, Expressions, Value) :-
    maplist(system:(#=), Results, Expressions),
    element(Arc, Results, Value).
