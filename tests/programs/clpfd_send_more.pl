% SEND + MORE = MONEY, with what propagation alone finds out.
:- use_module(library(clpfd)).

puzzle([S,E,N,D] + [M,O,R,E] = [M,O,N,E,Y], Vars) :-
    Vars = [S,E,N,D,M,O,R,Y], Vars ins 0..9, all_different(Vars),
    S*1000 + E*100 + N*10 + D + M*1000 + O*100 + R*10 + E #= M*10000 + O*1000 + N*100 + E*10 + Y,
    M #\= 0, S #\= 0.

main :- puzzle(P, Vars), maplist(fd_dom, Vars, Domains), print(Domains), nl, label(Vars), print(P), nl.

:- initialization(main).
