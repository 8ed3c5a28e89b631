%! option(?Option, +Options): The first option of that name, written Name(Value) or Name = Value, unifies with Option.
option(Option, Options) :- select_option(Option, Options, _).

%! option(?Option, +Options, +Default): option/2, with a value for when there is none of that name.
option(Option, Options, Default) :- select_option(Option, Options, _, Default).

%! select_option(?Option, +Options, -Rest): option/2; Rest is the other options.
select_option(Option, Options, Rest) :- take_option(Option, Options, Found, Rest), Option = Found.

%! select_option(?Option, +Options, -Rest, +Default): option/3; Rest is the other options.
select_option(Option, Options, Rest, Default) :-
    (   take_option(Option, Options, Found, Others)
    ->  Option = Found, Rest = Others
    ;   arg(1, Option, Default), Rest = Options
    ).

take_option(Option, Options, Found, Rest) :-
    must_be_list(Options),
    functor(Option, Name, Arity),
    functor(Found, Name, Arity),
    (   selectchk(Found, Options, Rest) -> true
    ;   Found =.. [Name, Value], selectchk(Name = Value, Options, Rest)
    ).

%! merge_options(+New, +Old, -Merged): Both lists in order of name, where New overrides Old.
merge_options(New, Old, Merged) :-
    must_be_list(New),
    must_be_list(Old),
    append(New, Old, All),
    maplist(system:named_option, All, Pairs),
    (   ( New == [] ; Old == [] ) -> Distinct = Pairs ; sort(1, @<, Pairs, Distinct) ),
    pairs_values(Distinct, Merged).

named_option(Given, Name-Option) :-
    (   Given = (Name = Value) -> Option =.. [Name, Value] ; functor(Given, Name, _), Option = Given ).

%! meta_options(+IsMeta, +Options0, -Options): The same options, as there are no modules to qualify them with.
meta_options(_, Options, Options).
