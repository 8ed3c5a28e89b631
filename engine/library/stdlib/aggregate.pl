%! aggregate_all(+Spec, :Goal, -Result): Sums up all solutions: Spec is count, sum(X), max(X), min(X), max(X, Witness), min(X, Witness), bag(X), set(X), or a compound of these.
:- meta_predicate(aggregate_all(?, 0, ?)).
aggregate_all(Spec, Goal, Result) :-
    (   var(Spec) -> instantiation_error(Spec) ; aggregate_solutions(Spec, Goal, Result) ).

:- '$expanded'(aggregate_all/3).
:- '$expanded'(aggregate_solutions/3).

:- '$expanded'(aggregate_numbers/4).
:- '$expanded'(aggregate_sum/4).

% The bag holds only the running value, so these take constant space.
aggregate_numbers(Function, X, Goal, Total) :-
    '$choice'(Newest),
    '$bag_open'([], Newest),
    (   call(Goal), Value is X, '$bag_fold'(Function, Value), fail
    ;   '$bag_total'(Function, Total)
    ).

aggregate_sum(Function, X, Goal, Sum) :-
    '$choice'(Newest),
    '$bag_open'([], Newest),
    '$bag_add'(0),
    (   call(Goal), Value is X, '$bag_fold'(Function, Value), fail
    ;   '$bag_total'(Function, Sum)
    ).

aggregate_solutions(count, Goal, Count) :- !, aggregate_sum([], 1, Goal, Count).
aggregate_solutions(sum(X), Goal, Sum) :- !, aggregate_sum(+, X, Goal, Sum).
aggregate_solutions(max(X), Goal, Max) :- !, aggregate_numbers(max, X, Goal, Max).
aggregate_solutions(min(X), Goal, Min) :- !, aggregate_numbers(min, X, Goal, Min).
aggregate_solutions(bag(X), Goal, Bag) :-
    !,
    (   nonvar(Goal), Goal = _^_ -> findall_quantified(X, Goal, Bag) ; findall(X, Goal, Bag) ).
aggregate_solutions(set(X), Goal, Set) :-
    !,
    aggregate_solutions(bag(X), Goal, Bag),
    sort(Bag, Set).
aggregate_solutions(Spec, Goal, Result) :-
    aggregate_template(Spec, Template),
    findall_quantified(Template, Goal, Items),
    aggregate_items(Spec, Items, Result).

findall_quantified(Template, Quantified, List) :-
    '$free_variables'(Template, Quantified, Goal, _),
    findall(Template, Goal, List).

%! aggregate_all(+Spec, +Discriminator, :Goal, -Result): aggregate_all/3 on the solutions that are distinct in Discriminator and Spec.
:- meta_predicate(aggregate_all(?, ?, ^, ?)).
aggregate_all(Spec, Discriminator, Goal, Result) :-
    aggregate_template(Spec, Template),
    findall_quantified(Discriminator-Template, Goal, Pairs),
    sort(Pairs, Distinct),
    pairs_values(Distinct, Items),
    aggregate_items(Spec, Items, Result).

%! aggregate(+Spec, :Goal, -Result): aggregate_all/3 for each binding of the free variables, as in bagof/3.
:- meta_predicate(aggregate(?, ^, ?)).
aggregate(Spec, Goal, Result) :-
    aggregate_template(Spec, Template),
    bagof(Template, Goal, Items),
    aggregate_items(Spec, Items, Result).

%! aggregate(+Spec, +Discriminator, :Goal, -Result): aggregate/3 on the solutions that are distinct in Discriminator and Spec.
:- meta_predicate(aggregate(?, ?, ^, ?)).
aggregate(Spec, Discriminator, Goal, Result) :-
    aggregate_template(Spec, Template),
    setof(Discriminator-Template, Goal, Pairs),
    pairs_values(Pairs, Items),
    aggregate_items(Spec, Items, Result).

% What to collect from each solution.
aggregate_template(Spec, Template) :-
    (   var(Spec) -> instantiation_error(Spec)
    ;   aggregate_operand(Spec, Operand) -> Template = Operand
    ;   cyclic_term(Spec) -> domain_error(acyclic_term, Spec)
    ;   compound(Spec) -> Spec =.. [_|Specs], maplist(system:aggregate_template, Specs, Template)
    ;   atom(Spec) -> domain_error(aggregate_template, Spec)
    ;   type_error(aggregate_template, Spec)
    ).

aggregate_operand(count, 1).
aggregate_operand(sum(X), X).
aggregate_operand(max(X), X).
aggregate_operand(min(X), X).
aggregate_operand(max(X, Witness), X-Witness).
aggregate_operand(min(X, Witness), X-Witness).
aggregate_operand(bag(X), X).
aggregate_operand(set(X), X).

aggregate_items(count, Items, Count) :- !, length(Items, Count).
aggregate_items(sum(_), Items, Sum) :- !, sum_from(Items, 0, Sum).
aggregate_items(max(_), Items, Max) :- !, max_list(Items, Found), Max is Found.
aggregate_items(min(_), Items, Min) :- !, min_list(Items, Found), Min is Found.
aggregate_items(max(_, _), Pairs, Result) :- !, best_witness(Pairs, 1, X-Witness), Result = max(X, Witness).
aggregate_items(min(_, _), Pairs, Result) :- !, best_witness(Pairs, -1, X-Witness), Result = min(X, Witness).
aggregate_items(bag(_), Items, Bag) :- !, Bag = Items.
aggregate_items(set(_), Items, Set) :- !, sort(Items, Set).
aggregate_items(Spec, Rows, Result) :-
    Spec =.. [Name|Specs],
    aggregate_columns(Specs, Rows, Results),
    Result =.. [Name|Results].

aggregate_columns([], _, []).
aggregate_columns([Spec|Specs], Rows, [Result|Results]) :-
    maplist(system:first_and_rest, Rows, Column, Rests),
    aggregate_items(Spec, Column, Result),
    aggregate_columns(Specs, Rests, Results).

first_and_rest([First|Rest], First, Rest).

% The first pair whose key, times Sign, is the greatest.
best_witness([Key-Witness|Pairs], Sign, Best) :-
    X is Key,
    best_witness(Pairs, Sign, X, Witness, Best).

best_witness([], _, X, Witness, X-Witness).
best_witness([Key-Its|Pairs], Sign, X0, Witness, Best) :-
    X is Key,
    (   Sign * X > Sign * X0
    ->  best_witness(Pairs, Sign, X, Its, Best)
    ;   best_witness(Pairs, Sign, X0, Witness, Best)
    ).

%! foreach(:Generator, :Goal): Proves Goal for every solution of Generator, and keeps the bindings of its other variables.
foreach(Generator, Goal) :-
    instances_by(Generator, Goal, Goals),
    maplist(call, Goals).

% An instance of Term for each solution of Generator. The parts that have none of Generator's
% variables are not copied, so their constraints and their changes by setarg/3 stay in one place.
instances_by(Generator, Term, Instances) :-
    term_variables(Generator, Variables),
    term_pattern(Variables, Term, Used, Pattern),
    findall(Used, Generator, Rows),
    maplist(system:pattern_instance(Pattern), Rows, Instances).

% Used is those of the variables that Term has.
term_pattern(Variables, Term, Used, pattern(Used-Skeleton-Holes, Parts)) :-
    term_skeleton(Variables, Term, Skeleton, Pairs, []),
    pairs_keys_values(Pairs, Holes, Parts),
    term_variables(Holes-Skeleton, All),
    same_length(Holes, Front),
    append(Front, Used, All).

term_skeleton(Variables, Term, Skeleton, Pairs, Tail) :-
    (   \+ shares_variable(Variables, Term) -> Pairs = [Skeleton-Term|Tail]
    ;   var(Term) -> Skeleton = Term, Pairs = Tail
    ;   Term =.. [Name|Arguments],
        foldl(system:term_skeleton(Variables), Arguments, Skeletons, Pairs, Tail),
        Skeleton =.. [Name|Skeletons]
    ).

shares_variable(Variables, Term) :-
    term_variables(Term, Own),
    Own \== [],
    append(Own, Variables, Both),
    term_variables(Both, Distinct),
    \+ same_length(Both, Distinct).

pattern_instance(pattern(Template, Parts), Values, Instance) :- copy_term_nat(Template, Values-Instance-Parts).

%! free_variables(:Goal, +Template, +Known, -Variables): The variables of Goal that are neither in Template nor bound by `^`, then Known.
free_variables(Goal, Template, Known, Variables) :-
    '$free_variables'(Template-Known, Goal, _, Witness),
    Witness =.. [_|Free],
    append(Free, Known, Variables).
