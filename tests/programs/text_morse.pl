% Morse code there and back.
code(a, '.-').   code(d, '-..').  code(e, '.').    code(g, '--.').  code(h, '....').
code(l, '.-..'). code(o, '---').  code(p, '.--.'). code(r, '.-.').  code(s, '...').
code(t, '-').    code(w, '.--').  code(' ', /).

encode(Text, Morse) :-
    atom_chars(Text, Cs), maplist(code, Cs, Ms), atomic_list_concat(Ms, ' ', Morse).

decode(Morse, Text) :-
    atomic_list_concat(Ms, ' ', Morse), maplist(code, Cs, Ms), atom_chars(Text, Cs).

% Without gaps, a message has many readings.
reading('', []).
reading(Morse, [C|Cs]) :- code(C, M), atom_concat(M, Rest, Morse), reading(Rest, Cs).

main :-
    encode('hello prolog world', M), writeln(M),
    decode(M, T), writeln(T),
    findall(W, (reading('.--.', Cs), atomic_list_concat(Cs, W)), Ws), writeln(Ws),
    findall(X, code(_, X), Xs), writeq(Xs), nl.
:- initialization(main).
