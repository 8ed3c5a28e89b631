% Roman numerals, both ways.
numeral(1000, 'M'). numeral(900, 'CM'). numeral(500, 'D'). numeral(400, 'CD').
numeral(100, 'C'). numeral(90, 'XC'). numeral(50, 'L'). numeral(40, 'XL').
numeral(10, 'X'). numeral(9, 'IX'). numeral(5, 'V'). numeral(4, 'IV'). numeral(1, 'I').

to_roman(0, '') :- !.
to_roman(N, Roman) :-
    numeral(V, Digit), V =< N, !,
    M is N - V, to_roman(M, Rest),
    atom_concat(Digit, Rest, Roman).

from_roman('', 0) :- !.
from_roman(Roman, N) :-
    numeral(V, Digit), atom_concat(Digit, Rest, Roman), !,
    from_roman(Rest, M), N is M + V.

main :-
    forall(member(N, [4, 14, 1987, 2024, 3999]),
           ( to_roman(N, R), from_roman(R, Back), downcase_atom(R, Lower),
             format("~d~t~6|~a~t~18|~a~t~30|~d~n", [N, R, Lower, Back]) )).
:- initialization(main).
