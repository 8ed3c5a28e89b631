% awkward(?Name, +Size, -Term): terms that a careless primitive would never get through.
awkward(long_list, N, T) :- numlist(1, N, T).
awkward(long_pairs, N, T) :- findall(K-_, (between(1, N, I), K is I * 7919 mod N), T).
awkward(deep, N, T) :- nest(N, X, f(X, a), a, T).
awkward(deep_sum, N, T) :- nest(N, X, X+1, _, T).
awkward(deep_body, N, T) :- nest(N, X, (X, true ; fail), true, T).
awkward(deep_list, N, T) :- nest(N, X, [X], [], T).
awkward(cyclic_sum, _, T) :- T = T+1.
awkward(cyclic_body, _, T) :- T = (T, true).
awkward(cyclic_list, _, T) :- T = [a|T].
awkward(cyclic_module, _, T) :- T = m:T.
awkward(shared_sum, _, T) :- nest(100, X, X+X, 1, T).
awkward(shared_body, _, T) :- nest(100, X, (X, X), true, T).
awkward(shared_list, _, T) :- nest(100, X, [X, X], _, T).
awkward(wide, N, T) :- functor(T, f, N).
awkward(long_atom, N, T) :- Length is 8 * N, format(atom(T), '~*c', [Length, 1]).
awkward(long_string, N, T) :- Length is 8 * N, format(string(T), '~*c', [Length, 0'é]).
awkward(big_integer, N, T) :- T is 3 ** min(8 * N, 5_000_000).
awkward(largest_small, _, T) :- T is max_tagged_integer.
awkward(largest_word, _, T) :- T is max_integer.
awkward(least_word, _, T) :- T is min_integer.

% nest(+Depth, ?Hole, +Template, +Innermost, -Term)
nest(0, _, _, T, T) :- !.
nest(N, Hole, Template, Inner, T) :-
    copy_term(Hole-Template, Inner-Outer),
    M is N - 1,
    nest(M, Hole, Template, Outer, T).

% A closure that takes any arguments.
ok.
ok(_).
ok(_, _).
ok(_, _, _).
ok(_, _, _, _).
ok(_, _, _, _, _).
