% Regular expressions, parsed and then matched by backtracking.
alt(R) --> cat(A), ( "|" -> alt(B), { R = (A ; B) } ; { R = A } ).
cat((A, B)) --> repeat(A), !, cat(B).
cat(empty) --> [].
repeat(R) --> unit(A), ( "*" -> { R = star(A) } ; "+" -> { R = (A, star(A)) } ; { R = A } ).
unit(R) --> "(", !, alt(R), ")".
unit(any) --> ".", !.
unit(char(C)) --> [C], { \+ memberchk(C, `|)*+`) }.

match(empty) --> [].
match(any) --> [_].
match(char(C)) --> [C].
match((A, B)) --> match(A), match(B).
match((A ; B)) --> match(A) ; match(B).
match(star(A)) --> match(A), match(star(A)) ; [].

grep(Pattern, Words) :-
    atom_codes(Pattern, Cs), phrase(alt(R), Cs),
    include([W]>>(atom_codes(W, Ws), phrase(match(R), Ws)), Words, Hits),
    format("~w: ~w~n", [Pattern, Hits]).

:- phrase(alt(R), `a|b*`), print(R), nl.
:- forall(member(P, ['(a|b)+c', '.a.*', 'ab*']), grep(P, [abac, c, abbb, cat, a])).
