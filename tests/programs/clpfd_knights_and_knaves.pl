% Who tells the truth?
:- use_module(library(clpfd)).

case(1, [A,B]) :- A #<==> (#\ A #/\ #\ B).
case(2, [A,B]) :- A #<==> (#\ A #\/ B).
case(3, [A,B,C]) :- A #<==> (#\ A #/\ #\ B #/\ #\ C), B #<==> (A + B + C #= 1).
case(4, [A,B,C]) :- A #<==> #\ B, B #<==> (A #<==> C).

main :- forall(case(N, People), (findall(People, label(People), All), writeln(N-All))).

:- initialization(main).
