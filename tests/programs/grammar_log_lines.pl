% Picking a web server's log apart.
:- use_module(library(dcg/basics)).

entry(hit(ip(A,B,C,D), Verb, Path, Status, Bytes)) -->
    integer(A), ".", integer(B), ".", integer(C), ".", integer(D), whites,
    "[", string(_), "] \"", nonblanks(V), white, string(P), "\"", whites,
    integer(Status), whites, ( "-" -> { Bytes = 0 } ; "0x" -> xinteger(Bytes) ; integer(Bytes) ),
    remainder(_),
    { atom_codes(Verb, V), string_codes(Path, P) }.

log("192.0.2.1 [01/Feb:10:00] \"GET /index.html\" 200 5120 extra
192.0.2.7 [01/Feb:10:01] \"POST /login\" 403 -
garbage
192.0.2.1 [01/Feb:10:02] \"GET /a b.png\" 200 0xff").

parse(Line, Hit) :- string_codes(Line, Cs), phrase(entry(Hit), Cs), !.

main :-
    log(Text), split_string(Text, "\n", "", Lines),
    convlist(parse, Lines, Hits), forall(member(H, Hits), (print(H), nl)),
    forall(aggregate(sum(B), I^V^P^member(hit(I, V, P, S, B), Hits), Sum),
           format("~d: ~D bytes~n", [S, Sum])).
:- initialization(main).
