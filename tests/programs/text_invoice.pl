% An invoice in columns.
line('Widget', 3, 1999).
line('Very long gadget name', 12, 250000).
line('Café crème', 1, 350).

rule :- format("+~`-t~26|+~`-t~8+~`-t~15++~n").

main :-
    format("~t~w~t~50|~n", ['INVOICE']),
    rule,
    format("| ~w~26||~t~w~7+~t~w ~16+|~n", [item, qty, amount]),
    rule,
    forall(line(Name, Qty, Cents),
           ( Amount is Qty * Cents, format("| ~a~26||~t~d~7+~t~2D ~16+|~n", [Name, Qty, Amount]) )),
    rule,
    aggregate_all(sum(Q * C), line(_, Q, C), Total),
    Tax is Total * 0.175 / 100,
    format("Total~`.t ~2d~50|~nTax~`.t ~2f~50|~n", [Total, Tax]),
    format("~e ~3e ~g ~0f ~4f~n", [Tax, Tax, Tax, Tax, 2]),
    format("~8r ~16r ~16R ~2r ~c~c ~i~q ~~~n", [64, 255, 255, 5, 104, 105, skipped, 'A b']).
:- initialization(main).
