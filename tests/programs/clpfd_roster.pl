% Three nurses over four days, with no day shift after a night.
:- use_module(library(clpfd)).

covered(Day) :- global_cardinality(Day, [0-1, 1-1, 2-1]).
fair(Shifts) :- [Off,Nights] ins 1..2, global_cardinality(Shifts, [0-Off, 1-_, 2-Nights]), rested(Shifts).
rested([_]).
rested([A,B|Shifts]) :- A #= 2 #==> B #\= 1, rested([B|Shifts]).

main :-
    length(Nurses, 3), maplist([Row]>>length(Row, 4), Nurses), transpose(Nurses, Days),
    maplist(covered, Days), maplist(fair, Nurses), lex_chain(Nurses), append(Nurses, Vars),
    forall(label(Vars), writeln(Nurses)).

:- initialization(main).
