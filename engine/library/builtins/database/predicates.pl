%! current_predicate(?Name, ?Head): Head is a goal of the program's own predicate Name.
current_predicate(Name, Qualified) :-
    '$unqualified'(Qualified, Head),
    (   var(Head)
    ->  current_predicate(Name/Arity),
        functor(Head, Name, Arity)
    ;   callable(Head),
        functor(Head, Name, _),
        '$head_property'(Head, interpreted)
    ).

%! predicate_property(?Head, ?Property): Such as dynamic, built_in, defined or number_of_clauses(N).
predicate_property(Qualified, Property) :-
    '$unqualified'(Qualified, Head),
    (   var(Head)
    ->  '$visible_head'(Head)
    ;   true
    ),
    '$head_property'(Head, Property).

%! dynamic(+Indicators, +Options): As dynamic/1, with multifile(Bool) and discontiguous(Bool). incremental(Bool), thread(How), volatile(Bool) and abstract(0) always hold.
dynamic(Indicators, Options) :-
    must_be(list, Options),
    foldl(system:'$add_dynamic_option', Options, Indicators, Declared),
    dynamic(Declared).

'$add_dynamic_option'(Option, Indicators, Declared) :-
    must_be(callable, Option),
    (   Option =.. [Name, Value], memberchk(Name, [multifile, discontiguous, incremental, volatile])
    ->  must_be(boolean, Value),
        ( Value == true -> Declared = (Indicators as Name) ; Declared = Indicators )
    ;   Option = thread(How)
    ->  must_be(oneof([local, shared]), How),
        Declared = Indicators
    ;   Declared = (Indicators as Option)
    ).

%! compile_predicates(+Indicators): Makes dynamic predicates static, so that they are compiled.
compile_predicates(Indicators) :-
    '$static'(Indicators).

%! strip_module(+Qualified, -Module, -Plain): Plain is the term less any modules before it.
strip_module(Qualified, Module, Plain) :-
    '$strip_module'(Qualified, user, 0, Module, Plain).

'$strip_module'(Term, Outer, Depth, Module, Plain) :-
    (   nonvar(Term), Term = Inner:Rest, atom(Inner)
    ->  ( Depth =:= 100, cyclic_term(Term) -> type_error(acyclic_term, Term) ; true ),
        Deeper is Depth + 1,
        '$strip_module'(Rest, Inner, Deeper, Module, Plain)
    ;   Module = Outer,
        Plain = Term
    ).

% These predicates are primitives.
:- meta_predicate(assert(clause)).
:- meta_predicate(asserta(clause)).
:- meta_predicate(assertz(clause)).
:- meta_predicate(retractall(clause)).
:- meta_predicate(dynamic(indicators)).
