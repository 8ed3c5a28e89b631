% Who owns the fish?
right_of(A, B, L) :- nextto(B, A, L).
beside(A, B, L) :- nextto(A, B, L) ; nextto(B, A, L).

houses(Hs) :-
    Hs = [h(norwegian,_,_,_,_), _, h(_,_,milk,_,_), _, _],
    member(h(brit,red,_,_,_), Hs),
    member(h(swede,_,_,_,dog), Hs),
    member(h(dane,_,tea,_,_), Hs),
    right_of(h(_,white,_,_,_), h(_,green,coffee,_,_), Hs),
    member(h(_,_,_,chess,bird), Hs),
    member(h(_,yellow,_,golf,_), Hs),
    beside(h(_,_,_,tennis,_), h(_,_,_,_,cat), Hs),
    beside(h(_,_,_,_,horse), h(_,_,_,golf,_), Hs),
    member(h(_,_,beer,rugby,_), Hs),
    member(h(german,_,_,polo,_), Hs),
    beside(h(norwegian,_,_,_,_), h(_,blue,_,_,_), Hs),
    beside(h(_,_,_,tennis,_), h(_,_,water,_,_), Hs),
    member(h(_,_,_,_,fish), Hs).

:- houses(Hs),
   forall((member(H, Hs), H =.. [_|Row]), format("~w~t~12|~w~t~8+~w~t~8+~w~t~8+~w~n", Row)).
