%! variant(@X, @Y): X =@= Y.
variant(X, Y) :- X =@= Y.

%! subsumes_chk(@General, @Specific): subsumes_term/2.
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).

%! subsumes(+General, @Specific): subsumes_term/2, and then unifies them.
subsumes(General, Specific) :- subsumes_term(General, Specific), General = Specific.

%! nonground(@Term, -Variable): The first variable of Term.
nonground(Term, Variable) :- term_variables(Term, [Variable|_]).

%! term_singletons(@Term, -Variables): The variables that occur once.
term_singletons(Term, Singletons) :-
    ( acyclic_term(Term) -> true ; representation_error(acyclic_term) ),
    term_variables(Term, Variables),
    findall(Flags, singleton_flags(Term, Variables, Flags), [Flags]),
    pairs_keys_values(Pairs, Flags, Variables),
    convlist(system:flagged_once, Pairs, Singletons).

% Binds each variable to a counter, and counts in one walk.
singleton_flags(Term0, Variables0, Counters) :-
    copy_term_nat(Term0-Variables0, Term-Counters),
    maplist(system:new_counter(Mark), Counters),
    count_variables(Mark, Term).

new_counter(Mark, counter(Mark, 0)).

count_variables(Mark, Term) :-
    (   atomic(Term) -> true
    ;   Term = counter(Its, Count0), Its == Mark -> Count is Count0 + 1, setarg(2, Term, Count)
    ;   Term =.. [_|Arguments], maplist(system:count_variables(Mark), Arguments)
    ).

flagged_once(counter(_, 1)-Variable, Variable).

%! numbervars(?Term): Binds the variables to '$VAR'(0) and onward.
numbervars(Term) :- numbervars(Term, 0, _).

%! numbervars(?Term, +Start, -End, +Options): numbervars/3 with singletons(true), which makes those '$VAR'('_'), functor_name(Name), and attvar(error), attvar(skip) or attvar(bind).
numbervars(Term, Start, End, Options) :-
    must_be(integer, Start),
    must_be_list(Options),
    foldl(system:numbervars_option, Options, settings('$VAR', false, error), Settings),
    Settings = settings(Name, NamesSingletons, OnAttvar),
    term_variables(Term, All),
    (   OnAttvar == bind -> Numbered = All
    ;   exclude(system:attvar, All, Numbered),
        ( OnAttvar == error, Numbered \== All -> type_error(free_of_attvar, Term) ; true )
    ),
    copy_term_nat(Numbered-Term, Values-Plain),
    (   NamesSingletons == true, acyclic_term(Plain)
    ->  term_singletons(Plain, Singletons),
        Anonymous =.. [Name, '_'],
        maplist(system:(=(Anonymous)), Singletons)
    ;   true
    ),
    include(system:var, Values, Variables),
    foldl(system:number_variable(Name), Variables, Start, End),
    Numbered = Values.

numbervars_option(Given, settings(Name0, Singletons0, OnAttvar0), settings(Name, Singletons, OnAttvar)) :-
    must_be(callable, Given),
    (   Given == singletons -> Option = singletons(true)
    ;   atom(Given) -> type_error(option, Given)
    ;   named_option(Given, _-Option)
    ),
    ( Option = functor_name(Name) -> must_be(atom, Name) ; Name = Name0 ),
    ( Option = singletons(Singletons) -> must_be(boolean, Singletons) ; Singletons = Singletons0 ),
    (   Option = attvar(OnAttvar)
    ->  ( is_one_of([bind, skip, error], OnAttvar) -> true ; domain_error(numbervar_option, Given) )
    ;   OnAttvar = OnAttvar0
    ).

number_variable(Name, Variable, Number, Next) :- Variable =.. [Name, Number], Next is Number + 1.

%! var_number(@Term, -Number): Term is '$VAR'(Number).
var_number(Term, Number) :- nonvar(Term), Term = '$VAR'(Number).

%! variant_hash(@Term, -Hash): An integer that is the same for variants.
variant_hash(Term, Hash) :-
    term_hash(Term, Ground),
    (   nonvar(Ground) -> Hash = Ground
    ;   copy_term_nat(Term, Copy), numbervars(Copy), term_hash(Copy, Hash)
    ).

%! term_hash(@Term, +Depth, +Range, -Hash): A hash below Range of the term's top Depth levels.
term_hash(Term, Depth, Range, Hash) :-
    term_top(Depth, Term, Top),
    term_hash(Top, Whole),
    (   var(Whole) -> true ; Hash is Whole mod Range ).

term_top(Depth, Term, Top) :-
    (   Depth =:= 0 -> Top = []
    ;   compound(Term) -> Below is Depth - 1, mapargs(system:term_top(Below), Term, Top)
    ;   Top = Term
    ).

%! same_functor(?X, ?Y): The terms have the same name and arity.
same_functor(X, Y) :- same_functor(X, Y, _, _).

%! same_functor(?X, ?Y, -Arity): same_functor/2, with the arity.
same_functor(X, Y, Arity) :- same_functor(X, Y, _, Arity).

%! same_functor(?X, ?Y, ?Name, ?Arity): same_functor/2, with the name and arity.
same_functor(X, Y, Name, Arity) :-
    (   nonvar(X) -> functor(X, Name, Arity), functor(Y, Name, Arity)
    ;   functor(Y, Name, Arity), functor(X, Name, Arity)
    ).

%! mapargs(:Goal, ?Term0, ?Term): maplist/3 on the arguments of two terms with the same functor.
mapargs(Goal, Term0, Term) :-
    same_functor(Term0, Term),
    Term0 =.. [_|Arguments0],
    Term =.. [_|Arguments],
    maplist(Goal, Arguments0, Arguments).

%! mapsubterms(:Goal, +Term0, -Term): Replaces each outermost subterm, other than a variable, on which call(Goal, Old, New) succeeds.
mapsubterms(Goal, Term0, Term) :- foldsubterms(system:map_only(Goal), Term0, Term, [], _).

%! mapsubterms_var(:Goal, +Term0, -Term): mapsubterms/3 that tries variables too.
mapsubterms_var(Goal, Term0, Term) :-
    (   call(Goal, Term0, Term) -> true
    ;   compound(Term0) -> mapargs(system:mapsubterms_var(Goal), Term0, Term)
    ;   Term = Term0
    ).

map_only(Goal, Old, New, State, State) :- call(Goal, Old, New).

%! foldsubterms(:Goal, +Term, +State0, -State): Folds over the outermost subterms on which call(Goal, Part, S0, S) succeeds.
foldsubterms(Goal, Term, State0, State) :- foldsubterms(system:fold_only(Goal), Term, _, State0, State).

fold_only(Goal, Part, Part, State0, State) :- call(Goal, Part, State0, State).

%! foldsubterms(:Goal, +Term0, -Term, +State0, -State): mapsubterms/3 and foldsubterms/4 at once.
foldsubterms(Goal, Term0, Term, State0, State) :-
    (   nonvar(Term0), call(Goal, Term0, Term, State0, State) -> true
    ;   compound(Term0)
    ->  Term0 =.. [Name|Arguments0],
        foldl(system:foldsubterms(Goal), Arguments0, Arguments, State0, State),
        Term =.. [Name|Arguments]
    ;   Term = Term0, State = State0
    ).

%! term_subsumer(+X, +Y, -General): The most specific term of which both are instances.
term_subsumer(X, Y, General) :- generalise(X, Y, General, t, _).

generalise(X, Y, General, Known0, Known) :-
    (   X == Y -> General = X, Known = Known0
    ;   compound(X), compound(Y), same_functor(X, Y)
    ->  X =.. [Name|Xs],
        Y =.. [Name|Ys],
        foldl(system:generalise, Xs, Ys, Generals, Known0, Known),
        General =.. [Name|Generals]
    ;   get_assoc(X-Y, Known0, Variable) -> General = Variable, Known = Known0
    ;   put_assoc(X-Y, Known0, General, Known)
    ).

%! term_factorized(+Term, -Skeleton, -Bindings): Replaces each compound that occurs twice with a variable, given in a list of Var = Value.
term_factorized(Term, Skeleton, Bindings) :-
    count_compounds(Term, t, Counts),
    assoc_to_list(Counts, Pairs),
    convlist(system:repeated_compound, Pairs, Repeated),
    ord_list_to_assoc(Repeated, Names),
    name_compounds(Names, Term, Skeleton),
    maplist(system:compound_binding(Names), Repeated, Bindings).

count_compounds(Term, Counts0, Counts) :-
    (   \+ compound(Term) -> Counts = Counts0
    ;   get_assoc(Term, Counts0, _) -> put_assoc(Term, Counts0, many, Counts)
    ;   put_assoc(Term, Counts0, one, Counts1),
        Term =.. [_|Arguments],
        foldl(system:count_compounds, Arguments, Counts1, Counts)
    ).

repeated_compound(Term-many, Term-_).

name_compounds(Names, Term, Named) :-
    (   \+ compound(Term) -> Named = Term
    ;   get_assoc(Term, Names, Variable) -> Named = Variable
    ;   mapargs(system:name_compounds(Names), Term, Named)
    ).

compound_binding(Names, Term-Variable, Variable = Value) :-
    mapargs(system:name_compounds(Names), Term, Value).

%! functor(?Term, ?Name, ?Arity, ?Type): functor/3; Type is compound, atom or atomic, and may be given as callable.
functor(Term, Name, Arity, Type) :-
    ( var(Term), Type == compound, Arity == 0 -> domain_error(not_less_than_one, Arity) ; true ),
    functor(Term, Name, Arity),
    (   Type == callable -> callable(Term)
    ;   compound(Term) -> Type = compound
    ;   atom(Term), Type \== atomic -> Type = atom
    ;   Type = atomic
    ).

%! copy_term(+Variables, +Term, -NewVariables, -Copy): A copy in which only those variables are new.
copy_term(Variables, Term, NewVariables, Copy) :-
    term_variables(Variables, Renamed),
    term_pattern(Renamed, Variables-Term, Used, Pattern),
    copy_term(Used, Values),
    pattern_instance(Pattern, Values, NewVariables-Copy).

%! rational(@Term): The term is an integer: there are no other rationals.
rational(Term) :- integer(Term).

%! rational(@Term, -Numerator, -Denominator): The term is an integer, and so itself over 1.
rational(Term, Numerator, 1) :- integer(Term), Numerator = Term.

%! blob(@Term, ?Type): The term is an atom, whose type is `text`.
blob(Term, text) :- atom(Term).
