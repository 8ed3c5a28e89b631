% SQL's questions, asked with aggregate.
employee(ann, sales, 52000, 2015). employee(bob, sales, 48000, 2019).
employee(cy, tech, 71000, 2012).   employee(di, tech, 69500, 2019).
employee(ed, tech, 58000, 2021).   employee(flo, admin, 39000, 2015).

main :-
    forall(aggregate(r(count, sum(S), max(S, N)), Y^employee(N, D, S, Y), r(C, Sum, max(_, Top))),
           ( Mean is Sum / C, format("~w~t~8|~d ~t~D~18| ~t~2f~28| ~w~n", [D, C, Sum, Mean, Top]) )),
    aggregate_all(set(Y), employee(_, _, _, Y), Years), writeln(Years),
    aggregate_all(bag(N), (employee(N, _, S, _), S > 55000), Rich), writeln(Rich),
    aggregate_all(count, D, employee(_, D, _, _), Departments), writeln(Departments),
    findall(N-Y, limit(3, order_by([desc(Y), asc(N)], employee(N, _, _, Y))), Newest), writeln(Newest),
    findall(D, distinct(D, employee(_, D, _, _)), Ds), writeln(Ds),
    (   aggregate_all(max(S), employee(_, legal, S, _), Max)
    ->  writeln(Max)
    ;   writeln('nobody in legal')
    ),
    aggregate_all(sum(S), employee(_, legal, S, _), Zero), writeln(Zero),
    ( foreach(employee(_, tech, S, _), S > 50000) -> writeln(well_paid) ; true ).
:- initialization(main).
