% Who owns the zebra?
:- use_module(library(clpfd)).

next_to(A, B) :- abs(A - B) #= 1.

main :-
    Groups = [[English,Spaniard,Ukrainian,Norwegian,Japanese], [Red,Green,Ivory,Yellow,Blue],
              [Dog,Snails,Fox,Horse,_Zebra], [Coffee,Tea,Milk,Juice,_Water], [Gold,Kools,Chesterfield,Lucky,Parliament]],
    append(Groups, Vars), Vars ins 1..5, maplist(all_different, Groups),
    English #= Red, Spaniard #= Dog, Coffee #= Green, Ukrainian #= Tea, Green #= Ivory + 1,
    Gold #= Snails, Kools #= Yellow, Milk #= 3, Norwegian #= 1, Lucky #= Juice, Japanese #= Parliament,
    next_to(Chesterfield, Fox), next_to(Kools, Horse), next_to(Norwegian, Blue),
    forall(label(Vars), writeln(Groups)).

:- initialization(main).
