% The search is made of plain choice points, which the concurrent engine can share.

%! indomain(?Var): Each value of a finite domain, from the least.
indomain(Var) :- label([Var]).

%! label(+Vars): As labeling/2 with no options.
label(Vars) :- labeling([], Vars).

%! labeling(+Options, +Vars): Tries values for the variables. Options: leftmost, ff, ffc, min, max or random_variable(Seed); up, down or random_value(Seed); step, enum or bisect; any number of min(Expr) and max(Expr).
labeling(Options, Vars) :-
    must_be(list, Options),
    must_be(list, Vars),
    fd_all_finite(Vars),
    Strategy = strategy(Selection, Order, Branching, _),
    fd_options(Options, Options, Strategy, Objectives),
    fd_default(Selection, leftmost),
    fd_default(Order, up),
    fd_default(Branching, step),
    fd_option(Selection, _, Number),
    ( Selection = random_variable(Seed) -> fd_shuffled(Seed, Vars, Ordered) ; Ordered = Vars ),
    fd_optimise(Objectives, search(Branching, Number, Order, Ordered)).

fd_shuffled(Seed, Vars, Shuffled) :-
    must_be(integer, Seed),
    foldl(system:fd_hashed(Seed), Vars, Pairs, 0, _),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Shuffled).

fd_hashed(Seed, Var, Hash-Var, Position, Next) :- term_hash(Seed-Position, Hash), Next is Position + 1.

%! contracting(+Vars): Removes each value that propagation alone refutes, until none is left.
contracting(Vars) :-
    must_be(list, Vars),
    fd_all_finite(Vars),
    maplist(system:fd_size, Vars, Before),
    maplist(system:fd_contract, Vars),
    ( maplist(system:fd_size, Vars, Before) -> true ; contracting(Vars) ).

fd_contract(Var) :- findall(Var, indomain(Var), Values), list_to_fdset(Values, Set), Var in Set.

fd_all_finite([]).
fd_all_finite([Var|Vars]) :-
    fd_size(Var, Size),
    ( integer(Size) -> fd_all_finite(Vars) ; instantiation_error(Var) ).

fd_default(Option, Default) :- ( var(Option) -> Option = Default ; true ).

fd_options([], _, _, []).
fd_options([Option|Options], All, Strategy, Objectives) :-
    (   var(Option) -> instantiation_error(Option)
    ;   Option = min(Cost) -> Objectives = [Cost|Others]
    ;   Option = max(Gain) -> Objectives = [-Gain|Others]
    ;   fd_option(Option, Position, _)
    ->  arg(Position, Strategy, Chosen),
        (   var(Chosen) -> Chosen = Option, Objectives = Others
        ;   Chosen == Option -> domain_error(nonrepeating_labeling_options, All)
        ;   domain_error(consistent_labeling_options, All)
        )
    ;   domain_error(labeling_option, Option)
    ),
    fd_options(Options, All, Strategy, Others).

% Its place in the strategy, and a selection's number in clpfd.cpp.
fd_option(leftmost, 1, 0).
fd_option(ff, 1, 1).
fd_option(ffc, 1, 2).
fd_option(min, 1, 3).
fd_option(max, 1, 4).
fd_option(random_variable(_), 1, 0).
fd_option(up, 2, _).
fd_option(down, 2, _).
fd_option(random_value(_), 2, _).
fd_option(step, 3, _).
fd_option(enum, 3, _).
fd_option(bisect, 3, _).
fd_option(upto_ground, 4, _).

fd_search(search(Branching, Selection, Order, Vars)) :- fd_label(Branching, Selection, Order, Vars).

fd_label(Branching, Selection, Order, Vars) :-
    (   '$fd_select'(Selection, Vars, Var, Low, High, Rest)
    ->  fd_branch(Branching, Order, Var, Low, High),
        fd_label(Branching, Selection, Order, Rest)
    ;   true
    ).

fd_branch(step, Order, Var, Low, High) :-
    (   Order == up -> fd_split(up, Var, Low, Low, High)
    ;   Order == down -> Point is High - 1, fd_split(down, Var, Low, Point, High)
    ;   fd_random_value(Order, Var, Low, High, Value),
        ( Var = Value ; Var #\= Value )
    ).
fd_branch(bisect, Order, Var, Low, High) :-
    Point is min((Low + High) // 2, High - 1),
    (   Order = random_value(_)
    ->  fd_random_value(Order, Var, Low, High, Value),
        ( Value > Point -> Direction = down ; Direction = up )
    ;   Direction = Order
    ),
    fd_split(Direction, Var, Low, Point, High).
fd_branch(enum, Order, Var, Low, High) :-
    fd_dom(Var, Domain),
    (   Order = random_value(_)
    ->  fd_random_value(Order, Var, Low, High, First),
        (   fd_member(up, Domain, Value), Value >= First
        ;   fd_member(up, Domain, Value), Value < First
        )
    ;   fd_member(Order, Domain, Value)
    ),
    '$fd_narrow'(Var, Value, Value).

fd_split(Order, Var, Low, Point, High) :-
    Above is Point + 1,
    (   Order == down
    ->  ( '$fd_narrow'(Var, Above, High) ; '$fd_narrow'(Var, Low, Point) )
    ;   ( '$fd_narrow'(Var, Low, Point) ; '$fd_narrow'(Var, Above, High) )
    ).

fd_member(Order, Domain, Value) :-
    '$fd_ranges'(Domain, Ranges),
    (   Order == down
    ->  reverse(Ranges, Falling),
        member(Low-High, Falling),
        between(Low, High, Mirrored),
        Value is Low + High - Mirrored
    ;   member(Low-High, Ranges),
        between(Low, High, Value)
    ).

% It depends on the seed and the variable's state alone, so that branches need share no generator.
fd_random_value(random_value(Seed), Var, Low, High, Value) :-
    must_be(integer, Seed),
    fd_dom(Var, Domain),
    fd_degree(Var, Degree),
    term_hash(Seed-Degree-Domain, Hash),
    From is Low + Hash mod (High - Low + 1),
    Probe in Domain,
    Probe #>= From,
    fd_inf(Probe, Value).

% Gives all the solutions, by rising cost.
fd_optimise([], Search) :- fd_search(Search).
fd_optimise([Expression|Objectives], Search) :-
    Cost #= Expression,
    fd_by_cost(Cost, Objectives, Search).

fd_by_cost(Cost, Objectives, Search) :-
    fd_first_cost(Search, Cost, sup, [First]),
    fd_least_cost(Search, Cost, First, 0, Least),
    (   Cost = Least,
        fd_optimise(Objectives, Search)
    ;   Cost #> Least,
        fd_by_cost(Cost, Objectives, Search)
    ).

fd_first_cost(Search, Cost, Most, Found) :-
    findall(Cost, once(( Cost in inf..Most, fd_search(Search), must_be(integer, Cost) )), Found).

% Each search must beat the best so far; after a long run of gains, by a margin that doubles.
fd_least_cost(Search, Cost, Best, Gains, Least) :-
    Most is Best - (1 << max(0, Gains - 8)),
    fd_first_cost(Search, Cost, Most, Found),
    (   Found = [Better]
    ->  More is Gains + 1,
        fd_least_cost(Search, Cost, Better, More, Least)
    ;   Most =:= Best - 1
    ->  Least = Best
    ;   Cost #> Most,
        fd_least_cost(Search, Cost, Best, 0, Least)
    ).
