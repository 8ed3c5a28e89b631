% A menu driven by read/1, which ends in halt.
:- dynamic task/2.

command(add(Text)) :-
    aggregate_all(count, task(_, _), N), Id is N + 1,
    assertz(task(Id, Text)), format("added #~d~n", Id).
command(done(Id)) :-
    ( retract(task(Id, Text)) -> format("finished ~q~n", [Text]) ; writeln('no such task') ).
command(list) :- forall(task(Id, Text), format("~t~d~3|. ~w~n", [Id, Text])).
command(quit) :- writeln(bye), halt.

loop :-
    write('todo> '), flush_output,
    read(Command),
    ( command(Command) -> true ; format("what is ~q?~n", [Command]) ),
    loop.

:- initialization((prompt(_, ''), loop)).
:- writeln('loaded; the menu starts afterwards').
:- initialization(writeln('never reached')).
