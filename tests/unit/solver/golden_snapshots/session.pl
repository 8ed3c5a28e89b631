replaced(new).
:- retract(row(7)), assertz(row(last)), abolish(gone/0).
:- forall(between(1, 3000, N), assertz(many(N))), retract(many(2)).
:- assertz(named(this), Reference), nb_setval(reference, Reference).
:- atom_string(é, S), set_persistent(text, S), nb_delete(dropped), flag(counter, _, 41).
:- recordz(key, second), recorda(key, first), gensym(name, _), debug(topic).
:- X = f(X), nb_setval(cyclic, X).
:- dif(X, a), freeze(Y, fail), Z in 1..3, Z #\= W, nb_setval(constrained, t(X, Y, Z, W)).
:- term_hash(f(a, 1, 0.5), H), variant_hash(f(_), V), assertz(hashes(H, V)).
:- set_random(seed(1)), _ is random(9).
:- open(log, write, S, [alias(log)]), write(S, 'one. ').
:- open('helper.pl', read, S, [eof_action(error)]), read(S, _), assertz(reading(S)).
:- char_conversion(x, y), set_prolog_flag(unknown, fail), set_prolog_flag(occurs_check, error).
:- write(unread).
