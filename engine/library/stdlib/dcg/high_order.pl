%! sequence(:Element, ?List, ?S0, ?S): One Element for each item of List, the longest list first.
sequence(Element, [Item|Items], S0, S) :- call(Element, Item, S0, S1), sequence(Element, Items, S1, S).
sequence(_, [], S, S).

%! sequence(:Element, :Separator, ?List, ?S0, ?S): sequence//2 with Separator between the elements.
sequence(Element, Separator, List, S0, S) :-
    (   List = [Item|Items], call(Element, Item, S0, S1)
    *-> (   Items = [_|_], phrase(Separator, S1, S2)
        ->  !, sequence(Element, Separator, Items, S2, S)
        ;   Items = [], S = S1
        )
    ;   List = [], S = S0
    ).

%! sequence(:Start, :Element, :Separator, :End, ?List, ?S0, ?S): The first sequence//3 between Start and End.
sequence(Start, Element, Separator, End, List, S0, S) :-
    phrase(Start, S0, S1),
    sequence(Element, Separator, List, S1, S2),
    phrase(End, S2, S),
    !.

%! optional(:Match, :Default, ?S0, ?S): Match if it can, and otherwise Default.
optional(Match, Default, S0, S) :- ( phrase(Match, S0, S1) -> true ; once(phrase(Default, S0, S1)) ), S = S1.

%! foreach(:Generator, :Element, ?S0, ?S): Element for each solution of Generator.
foreach(Generator, Element, S0, S) :- foreach(Generator, Element, [], S0, S).

%! foreach(:Generator, :Element, :Separator, ?S0, ?S): foreach//2 with Separator between the elements.
foreach(Generator, Element, Separator, S0, S) :-
    instances_by(Generator, Element, Elements),
    (   Elements = [First|Others]
    ->  phrase(First, S0, S1),
        foldl(system:after_separator(Separator), Others, S1, S)
    ;   S = S0
    ).

after_separator(Separator, Element, S0, S) :- phrase(Separator, S0, S1), phrase(Element, S1, S).
