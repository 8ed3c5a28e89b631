% Parses regular expressions, builds their automata by derivatives, and scans a text with them.
% Exercises rewriting with cuts, ordering of terms, and table-driven loops.

top :-
    text(4000, 11, Text),
    findall(States-Hits, (pattern(Source), hits(Source, Text, States, Hits)), Results),
    Results == [20-408, 11-126, 20-3993].

pattern('(a|b|c)*a(a|b)(a|b|c)(a|c)(b|c)').
pattern('((ab|ba)*c|(a|c)*b(a|b)*)*abc').
pattern('(a|b|c)*(aab|bbc|cca)(a*b*c*)*(ab)*').

text(0, _, []) :- !.
text(N, S0, [C|Cs]) :- S is S0 * 48271 mod 2147483647, C is 0'a + S mod 3, M is N - 1, text(M, S, Cs).

hits(Source, Text, States, Hits) :-
    atom_codes(Source, Codes),
    phrase(alternatives(R), Codes), !,
    Known = [R-Start|_],
    expand(Known, Known, 0, States),
    scan(Text, Start, 0, Hits).

alternatives(R) --> sequence(A), ( [0'|] -> alternatives(B), { either(A, B, R) } ; { R = A } ).
sequence(R) --> repeated(A), !, sequence(B), { then(A, B, R) }.
sequence(empty) --> [].
repeated(R) --> primary(A), ( [0'*] -> { R = star(A) } ; { R = A } ).
primary(R) --> [0'(], !, alternatives(R), [0')].
primary(char(C)) --> [C], { C >= 0'a, C =< 0'z }.

either(none, R, R) :- !.
either(R, none, R) :- !.
either(or(A, B), C, R) :- !, either(B, C, D), either(A, D, R).
either(A, or(B, C), R) :- !, compare(Order, A, B), insert_choice(Order, A, B, C, R).
either(A, B, R) :- ( A == B -> R = A ; A @< B -> R = or(A, B) ; R = or(B, A) ).

insert_choice(=, _, B, C, or(B, C)).
insert_choice(<, A, B, C, or(A, or(B, C))).
insert_choice(>, A, B, C, or(B, D)) :- either(A, C, D).

then(none, _, none) :- !.
then(_, none, none) :- !.
then(empty, R, R) :- !.
then(R, empty, R) :- !.
then(seq(A, B), C, seq(A, D)) :- !, then(B, C, D).
then(or(A, B), C, R) :- !, then(A, C, AC), then(B, C, BC), either(AC, BC, R).
then(A, B, seq(A, B)).

nullable(empty).
nullable(star(_)).
nullable(or(A, B)) :- ( nullable(A) -> true ; nullable(B) ).
nullable(seq(A, B)) :- nullable(A), nullable(B).

derive(none, _, none).
derive(empty, _, none).
derive(char(D), C, R) :- ( C =:= D -> R = empty ; R = none ).
derive(or(A, B), C, R) :- derive(A, C, DA), derive(B, C, DB), either(DA, DB, R).
derive(star(A), C, R) :- derive(A, C, D), then(D, star(A), R).
derive(seq(A, B), C, R) :-
    derive(A, C, DA), then(DA, B, First),
    ( nullable(A) -> derive(B, C, DB), either(First, DB, R) ; R = First ).

% The queue is the open list of known states, each an expression with its row of successors.
expand(Queue, _, N, N) :- var(Queue), !.
expand([R-state(Final, A, B, C)|Queue], Known, N0, N) :-
    ( nullable(R) -> Final = 1 ; Final = 0 ),
    successor(R, 0'a, Known, A), successor(R, 0'b, Known, B), successor(R, 0'c, Known, C),
    N1 is N0 + 1,
    expand(Queue, Known, N1, N).

successor(R, C, Known, State) :- derive(R, C, D), intern(Known, D, State).

intern([R-S|Known], D, State) :- ( R = D -> State = S ; intern(Known, D, State) ).

scan([], _, Hits, Hits).
scan([C|Cs], State, Hits0, Hits) :-
    I is C - 0'a + 2, arg(I, State, Next), arg(1, Next, Final),
    Hits1 is Hits0 + Final,
    scan(Cs, Next, Hits1, Hits).
