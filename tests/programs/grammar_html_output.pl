% Generating markup from terms.
:- use_module(library(dcg/basics)).

html([]) --> !.
html([X|Xs]) --> !, html(X), html(Xs).
html(X) --> { atomic(X), !, format(codes(Cs), "~w", [X]) }, escaped(Cs).
html(X) --> { X =.. [Tag, Body] }, !, element(Tag, [], Body).
html(X) --> { X =.. [Tag, Attributes, Body] }, element(Tag, Attributes, Body).

element(Tag, As, Body) --> "<", atom(Tag), attributes(As), ">", html(Body), "</", atom(Tag), ">".

attributes([]) --> [].
attributes([K=V|As]) --> " ", atom(K), "=\"", html(V), "\"", attributes(As).

escaped([]) --> [].
escaped([C|Cs]) --> ( { C == 0'< } -> "&lt;" ; { C == 0'& } -> "&amp;" ; [C] ), escaped(Cs).

main :-
    findall(li([N, " < ", M]), (between(1, 3, N), M is N * 1.5), Items),
    phrase(html(div([class=box, id=7], [h1('Q & A'), ul(Items)])), Codes),
    format("~s~n", [Codes]).
:- initialization(main).
